"""Every tab's workspace, in memory, under a token that only the tab's browser holds."""

import os
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pages.ui.streamlit_internals import is_session_connected

# `dataclass` would resolve a lazy import, and so load pandas before the server listens.
if TYPE_CHECKING:
    from pages.ui.workspace import Workspace

BUDGET_VARIABLE, DEFAULT_BUDGET_MB = "PCA_LENS_STORE_MB", 2000
RETENTION_VARIABLE, DEFAULT_RETENTION_HOURS = "PCA_LENS_RETENTION_HOURS", 24
# A reload reconnects within this time, and so need not read and fit the table again.
GRACE_SECONDS = 10


@dataclass
class _Entry:
    workspace: Workspace
    session_id: str
    last_connected: float


class WorkspaceStore:
    """A workspace is detached once its tab is disconnected. Only detached ones count towards `budget_bytes`."""

    def __init__(
        self,
        budget_bytes: float,
        retention_seconds: float,
        is_connected: Callable[[str], bool] = is_session_connected,
        get_time: Callable[[], float] = time.monotonic,
    ) -> None:
        self.budget_bytes, self.retention_seconds = budget_bytes, retention_seconds
        self._is_connected, self._get_time = is_connected, get_time
        self._entries: dict[str, _Entry] = {}
        self._tokens_by_session: dict[str, str] = {}
        self._lock = threading.RLock()

    def add(self, workspace: Workspace, session_id: str) -> str:
        """Store `workspace` under a new token, and return that."""
        token = secrets.token_urlsafe(32)
        with self._lock:
            self._entries[token] = _Entry(workspace, session_id, self._get_time())
            self._tokens_by_session[session_id] = token
        return token

    def get(self, token: str) -> Workspace | None:
        return entry.workspace if (entry := self._entries.get(token)) else None

    def get_attached(self, session_id: str) -> Workspace | None:
        return self.get(self._tokens_by_session.get(session_id, ""))

    def attach(self, token: str, session_id: str) -> str | None:
        """Return the token that the session is to use, or None if `token` is unknown.

        A duplicated tab inherits the token of a tab that is still connected, and gets a copy of its workspace.
        """
        with self._lock:
            if (entry := self._entries.get(token)) is None:
                return None
            if entry.session_id != session_id and self._is_connected(entry.session_id):
                return self.add(entry.workspace.copy(), session_id)
            self._tokens_by_session[session_id] = token
            if entry.session_id != session_id:
                self._remove_session(entry.session_id, token)
            entry.session_id, entry.last_connected = session_id, self._get_time()
            return token

    def remove(self, token: str) -> None:
        with self._lock:
            if entry := self._entries.pop(token, None):
                self._remove_session(entry.session_id, token)
                entry.workspace.clear()

    def _remove_session(self, session_id: str, token: str) -> None:
        if self._tokens_by_session.get(session_id) == token:
            del self._tokens_by_session[session_id]

    def sweep(self) -> bool:
        """Unload detached workspaces, and evict those past the retention time or the budget. True if any changed."""
        with self._lock:
            now, remaining_bytes, has_changed = self._get_time(), self.budget_bytes, False
            for token, entry in sorted(self._entries.items(), key=lambda item: -item[1].last_connected):
                if self._is_connected(entry.session_id):
                    entry.last_connected = now
                elif (age := now - entry.last_connected) > GRACE_SECONDS:
                    has_changed |= entry.workspace.unload()
                    size = entry.workspace.estimate_detached_bytes()
                    # One that could never fit does not push the older ones out.
                    if size <= self.budget_bytes:
                        remaining_bytes -= size
                    if age > self.retention_seconds or size > self.budget_bytes or remaining_bytes < 0:
                        self.remove(token)
                        has_changed = True
            return has_changed


def read_setting(variable: str, default: float) -> float:
    text = os.environ.get(variable) or str(default)
    if not text.replace(".", "", 1).isdecimal():
        raise SystemExit(f"{variable} must be a number >= 0, such as {default}; got {text!r}.")
    return float(text)


STORE = WorkspaceStore(
    read_setting(BUDGET_VARIABLE, DEFAULT_BUDGET_MB) * 1e6,
    read_setting(RETENTION_VARIABLE, DEFAULT_RETENTION_HOURS) * 3600,
)
