"""Downloads, which are built from the state at the time of the click and are never reachable at a public URL.

The click on `st.download_button` bypasses the script, so it can overtake a change of setting and cannot show an error.
"""

import io
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import BinaryIO

import streamlit as st

from pages.ui import display, session
from pages.ui.workspace import Download
from pca_core.errors import DataError
from pca_core.utils.text import quote

BLOCKING_SECONDS = 0.4

_executor = ThreadPoolExecutor(4, thread_name_prefix="pca-lens-download")


def render_button(label: str, file_name: str, write: Callable[[BinaryIO], object], is_primary: bool = False) -> None:
    if st.button(
        label,
        key=f"guarded-download-{label}",
        icon=":material/download:",
        type="primary" if is_primary else "secondary",
    ):
        download = Download(file_name, _executor.submit(_build_content, write))
        session.get_workspace().downloads[secrets.token_urlsafe(16)] = download
        wait([download.content], BLOCKING_SECONDS)


def collect_finished() -> dict[str, str]:
    """Return the file name of each finished download by its ID. Show the others' progress or errors."""
    workspace, finished = session.get_workspace(), {}
    for download_id, download in list(workspace.downloads.items()):
        if not download.content.done():
            display.render_progress(download.content, f"Preparing {quote(download.file_name)}…")
        elif error := download.content.exception():
            del workspace.downloads[download_id]
            if not isinstance(error, DataError):
                logging.getLogger(__name__).error("A download failed", exc_info=error)
            cause = error if isinstance(error, DataError) else "The terminal has the details."
            workspace.error = f"{quote(download.file_name)} could not be made. {cause}"
            st.rerun()
        else:
            finished[download_id] = download.file_name
    return finished


def _build_content(write: Callable[[BinaryIO], object]) -> bytes:
    write(file := io.BytesIO())
    return file.getvalue()
