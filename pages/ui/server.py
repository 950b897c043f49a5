"""The server process: start-up, the maintenance thread and the download route."""

import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pages.ui import memory, streamlit_internals
from pages.ui.store import STORE
lazy from pages.ui import navigation

SWEEP_INTERVAL_SECONDS = 3


def run_script() -> None:
    memory.request_collection()
    navigation.run_page()


@asynccontextmanager
async def manage_lifespan(_: st.App) -> AsyncIterator[None]:
    streamlit_internals.disable_address_lookups()
    streamlit_internals.keep_uploads_in_memory()
    memory.configure_allocator()
    threading.Thread(target=_run_maintenance, name="pca-lens-maintenance", daemon=True).start()
    threading.Thread(target=streamlit_internals.announce_url, daemon=True).start()
    yield


def _run_maintenance() -> None:
    # Resolves the lazy import, so that the libraries load while the browser starts.
    _ = navigation.PAGES
    while True:
        time.sleep(SWEEP_INTERVAL_SECONDS)
        try:
            if STORE.sweep():
                memory.request_collection()
        except Exception:
            # If this thread ended, no workspace would expire again.
            logging.getLogger(__name__).exception("Sweeping the workspace store failed")
        memory.collect_if_requested()


async def _send_download(request: Request) -> Response:
    """Hand a finished download, once, to the tab that holds the workspace's token."""
    workspace = STORE.get(request.headers.get("X-Workspace-Token", ""))
    download = workspace.downloads.pop(request.path_params["download_id"], None) if workspace else None
    if download is None or not download.content.done() or download.content.exception():
        return Response(status_code=404)
    return Response(
        download.content.result(), media_type="application/octet-stream", headers={"Cache-Control": "no-store"}
    )


# Streamlit does not put `server.baseUrlPath` before an app's own routes.
ROUTES = [Route("/{base_path:path}download/{download_id}", _send_download, methods=["POST"])]
