"""Every use of Streamlit's private API. requirements.txt caps its version for as long as this module exists."""

import logging
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

import streamlit as st

_logger = logging.getLogger(__name__)


def _log_failure[**Parameters, Value](
    fallback: Value,
) -> Callable[[Callable[Parameters, Value]], Callable[Parameters, Value]]:
    """If Streamlit's internals have changed, log it and return `fallback`, so that the dashboard keeps working."""

    def decorate(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
        @wraps(function)
        def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
            try:
                return function(*args, **kwargs)
            except AttributeError, ImportError, TypeError:
                _logger.exception("%s failed under Streamlit %s", function.__name__, st.__version__)
                return fallback

        return call

    return decorate


def _replace_attribute(owner: object, name: str, value: object) -> None:
    """Unlike `setattr`, raise AttributeError if `owner` has no attribute `name`."""
    getattr(owner, name)
    setattr(owner, name, value)


def _get_run_context() -> Any:
    return import_module("streamlit.runtime.scriptrunner").get_script_run_ctx()


@_log_failure(None)
def disable_address_lookups() -> None:
    """Streamlit asks an outside host for this machine's address whenever a page from another origin connects."""
    for name in ("get_internal_ip", "get_external_ip"):
        _replace_attribute(import_module("streamlit.net_util"), name, lambda: None)


@_log_failure(None)
def keep_uploads_in_memory() -> None:
    """Starlette spools an upload of more than 1 MB to a temporary file."""
    _replace_attribute(import_module("starlette.formparsers").MultiPartParser, "spool_max_size", sys.maxsize)


@_log_failure(None)
def announce_url() -> None:
    """Print the URL, and open it unless headless. `streamlit run` opens no browser for an `st.App`."""
    server_util = import_module("streamlit.web.server.server_util")
    url = server_util.get_url(server_util.get_display_address(st.get_option("server.address") or "localhost"))
    print(f"PCA Lens is at {url}. Press Ctrl-C to stop it.", flush=True)
    if not st.get_option("server.headless"):
        import_module("streamlit.cli_util").open_browser(url)


@_log_failure(None)
def release_upload(file_id: str) -> None:
    """Streamlit would hold the bytes of every upload for the life of the session."""
    context = _get_run_context()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def get_session_id() -> str:
    """There is no fallback: with any constant, all visitors would share one workspace."""
    return _get_run_context().session_id


@_log_failure(False)
def is_session_connected(session_id: str) -> bool:
    return import_module("streamlit.runtime").get_instance().is_active_session(session_id)
