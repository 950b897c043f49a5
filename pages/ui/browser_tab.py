"""The server's half of browser_tab.js, which keeps the tab's token, saves downloads and scrolls answers into view."""

import secrets
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _get_component() -> Any:
    return st.components.v2.component("browser_tab", js=Path(__file__).with_suffix(".js").read_text())


def request_token() -> str | None:
    """Return the browser's token on the run that its answer starts, or "" if it has none; otherwise None."""
    data = {"connectionId": st.session_state.setdefault("connection_id", secrets.token_hex(4))}
    with st.container(key="script-handshake"):
        answer = _get_component()(key="handshake", data=data, on_answer_change=lambda: None)["answer"]
    return str(answer["token"]) if answer else None


def request_scroll(container_key: str) -> None:
    """Scroll the container into view once the page has been drawn."""
    st.session_state.scroll_request = [container_key, secrets.token_hex(4)]


def send_commands(token: str, downloads: Mapping[str, str], file_event_count: int) -> None:
    """`downloads` maps the ID of each finished download to its file name."""
    data = {
        "token": token,
        "downloads": downloads,
        "scrollRequest": st.session_state.get("scroll_request"),
        "fileEventCount": file_event_count,
    }
    _get_component()(key="commands", data=data)
