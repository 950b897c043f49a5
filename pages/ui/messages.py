"""Errors and notices, which stay at the top of the window however far the page is scrolled."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.ui import display, reading_form, session
from pca_core.analysis import Analysis
from pca_core.fitting.inliers import USE_CLASSICAL_FIT
from pca_core.reporting.robust import describe_robust_scope
from pca_core.utils.text import format_count

HISTORY_BUTTONS = {-1: ("Undo", ":material/undo:"), 1: ("Redo", ":material/redo:")}


def render_messages() -> None:
    workspace = session.get_workspace()
    if workspace.error:
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(workspace.error, "error")
            if workspace.rejected_file and workspace.suggested_pivot:
                st.button("Make it wide", type="primary", on_click=_open_pivoted_file)
            if workspace.rejected_file:
                display.render_dialog_button("Reading options", "Reading options", reading_form.render_retry_form)
            st.button("Dismiss", type="tertiary", on_click=lambda: session.get_workspace().dismiss_error())
    elif workspace.notice:
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(workspace.notice, "notice")
            if workspace.notice_offset and workspace.history.get_neighbor(workspace.notice_offset):
                render_history_button(workspace.notice_offset, "notice")
            st.button("Dismiss", type="tertiary", on_click=lambda: setattr(session.get_workspace(), "notice", ""))


def _open_pivoted_file() -> None:
    workspace = session.get_workspace()
    if file := workspace.rejected_file:
        workspace.open_file(replace(file, options={**file.options, "pivot": workspace.suggested_pivot}))


def render_exclusions() -> None:
    if row_count := len(session.get_workspace().recipe.exclude):
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(f"{format_count(row_count, 'row')} excluded from the fit.", "small", width="content")
            st.button("Restore all rows", size="small", on_click=partial(session.change_recipe, exclude=()))


def render_robust_scope(result: Analysis) -> None:
    if text := describe_robust_scope(result):
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(text, "small", width="content")
            on_click = partial(session.change_recipe, **USE_CLASSICAL_FIT.changes)
            st.button(USE_CLASSICAL_FIT.label, key="classical-fit", size="small", on_click=on_click)


def render_history_button(offset: int, location: str) -> None:
    label, icon = HISTORY_BUTTONS[offset]
    st.button(
        label,
        key=f"{location}-{label}",
        icon=icon,
        width="stretch" if location == "sidebar" else "content",
        disabled=session.get_workspace().history.get_neighbor(offset) is None,
        on_click=lambda: session.get_workspace().move_in_history(offset),
    )
