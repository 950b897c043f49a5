"""Arguments that bind a widget to a value which lives outside Streamlit."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from pages.ui import session
from pages.ui.state import InputFile
from pages.ui.streamlit_internals import release_upload

type WidgetArguments = dict[str, Any]


def bind(name: str, value: Any, on_change: Callable[[Any], object], is_continuous: bool = False) -> WidgetArguments:
    """Show `value`, and call `on_change` with the user's new one.

    A value that changed elsewhere gets a new key. The browser sends all that it shows with every click, and if it
    lags, its old value would pass for the user's choice.

    The value is sent on every run, as a widget that is drawn late misses earlier ones. That would undo the user's
    next move in a widget that is typed in or dragged, so with `is_continuous` it is only the default.
    """
    shown: dict[str, tuple[str, Any]] = st.session_state.setdefault("shown", {})
    key = shown[name][0] if name in shown and shown[name][1] == value else f"{name}-{secrets.token_hex(4)}"
    shown[name] = key, value

    def report_change() -> None:
        new_value = st.session_state.get(key, shown[name][1])
        if shown[name][0] == key and new_value != shown[name][1]:
            shown[name] = key, new_value
            on_change(new_value)

    _get_callbacks()[name] = report_change
    if is_continuous:
        return {"key": key, "on_change": report_change, "value": value}
    st.session_state[key] = value
    return {"key": key, "on_change": report_change}


def bind_view(
    field: str, default: Any = None, is_valid: Callable[[Any], bool] = lambda _: True, is_continuous: bool = False
) -> WidgetArguments:
    """Bind to a field of ViewState. `default` is shown while the field is None or fails `is_valid`."""
    value = getattr(session.get_view(), field)
    return bind(
        field,
        value if value is not None and is_valid(value) else default,
        lambda new_value: setattr(session.get_view(), field, new_value),
        is_continuous,
    )


def bind_uploader(name: str, on_upload: Callable[[list[InputFile]], object]) -> WidgetArguments:
    """Hand the files over once, and replace the widget. One that holds a file would copy it on every run."""
    keys: dict[str, str] = st.session_state.setdefault("uploader_keys", {})
    key = keys.setdefault(name, f"{name}-{secrets.token_hex(4)}")

    def submit_uploads() -> None:
        value = st.session_state.get(key)
        # A browser that lags sends the upload again, after it was taken and released.
        uploads = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, UploadedFile)]
        if uploads and keys.get(name) == key:
            del keys[name]
            on_upload([InputFile(upload.name, upload.getvalue()) for upload in uploads])
            for upload in uploads:
                release_upload(upload.file_id)

    _get_callbacks()[name] = submit_uploads
    return {"key": key, "on_change": submit_uploads}


def report_missed_changes() -> None:
    """Streamlit skips a callback for good if a newer run aborts it. These callbacks are safe to repeat."""
    for callback in list(_get_callbacks().values()):
        callback()


def _get_callbacks() -> dict[str, Callable[[], None]]:
    return st.session_state.setdefault("callbacks", {})
