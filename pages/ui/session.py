"""Connect a Streamlit session to its workspace. The session holds the token, and no table.

Streamlit retains callbacks and fragments' arguments long after their run, so neither may refer to a table or a result.
"""

import json
import os
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import streamlit as st

from pages.ui import browser_tab
from pages.ui.state import InputFile, ViewState, load_sample
from pages.ui.store import STORE
from pages.ui.streamlit_internals import get_session_id
from pages.ui.workspace import Workspace
from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.readers.containers import load_bytes
from pca_core.samples import DEFAULT_SAMPLE, START_VARIABLE

LOST_MESSAGE = (
    "This tab’s earlier table and choices are gone: the server was restarted, or the tab was away for too long. "
    "Upload the table again, with its saved model if you have one."
)


def connect() -> bool:
    """Attach this tab's workspace or a new one. Return False until the browser has said whether it holds a token."""
    presented_token = browser_tab.request_token()
    token = st.session_state.get("token", presented_token)
    if token is None:
        return False
    if not (attached_token := STORE.attach(token, get_session_id())):
        workspace = _create_start_workspace()
        if token:
            workspace.apply_pending_requests()
            workspace.show_error(LOST_MESSAGE)
        attached_token = STORE.add(workspace, get_session_id())
    st.session_state.token = attached_token
    return True


def get_token() -> str:
    return st.session_state.token


def get_workspace() -> Workspace:
    """This does not read the session state, where Streamlit may abort a callback in favor of a newer run."""
    if (workspace := STORE.get_attached(get_session_id())) is None:
        # A callback or a fragment of a resumed session runs before `connect` can notice the eviction.
        st.rerun()
    return workspace


def close_workspace() -> None:
    token, workspace = get_token(), Workspace()
    workspace.open_file(load_sample(DEFAULT_SAMPLE))
    workspace.apply_pending_requests()
    workspace.notice = "The table was closed, and the server has forgotten it. This is a sample."
    STORE.remove(token)
    st.session_state.token = STORE.add(workspace, get_session_id())


def get_analysis() -> Analysis:
    """Return the current analysis, after any pending request."""
    workspace = get_workspace()
    workspace.apply_pending_requests()
    if not workspace.history.snapshots:
        # The start file was rejected: keep the message, and show a sample.
        error, rejected_file = workspace.error, workspace.rejected_file
        workspace.open_file(load_sample(DEFAULT_SAMPLE))
        workspace.apply_pending_requests()
        workspace.error, workspace.rejected_file = error, rejected_file
    return workspace.loaded.analysis


def get_view() -> ViewState:
    return get_workspace().view


def change_recipe(**fields: Any) -> None:
    get_workspace().change_recipe(**fields)


def change_reading(**options: Any) -> None:
    get_workspace().change_reading(**options)


def get_or_compute[Value](name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    return get_workspace().loaded.get_or_compute(name, key, compute)


def _create_start_workspace() -> Workspace:
    workspace = Workspace()
    if START_VARIABLE not in os.environ:
        workspace.open_file(load_sample(DEFAULT_SAMPLE))
        return workspace
    path, options, sheet_path = json.loads(os.environ[START_VARIABLE])
    try:
        sheet = InputFile(Path(sheet_path).name, load_bytes(sheet_path)) if sheet_path else None
        workspace.open_file(InputFile(Path(path).name, load_bytes(path), options, sheet=sheet))
    except DataError as error:
        workspace.error = str(error)
    return workspace
