"""Put text and tables on a page. Streamlit's own text elements read Markdown, so users' text comes here."""

import html
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, Literal, NoReturn

import pandas as pd
import streamlit as st

from pages.ui import bindings
from pca_core.analysis import Analysis
from pca_core.reporting import tables
from pca_core.reporting.glossary import GLOSSARY, explain_terms

type TextStyle = Literal["plain", "lead", "small", "strong", "heading", "story", "summary", "note", "notice", "error"]

POLL_INTERVAL_SECONDS = 0.7
SORTING_SCRIPT = Path(__file__).with_name("sorting.js").read_text()


def render_text(text: str, style: TextStyle = "plain", width: Literal["stretch", "content"] | int = "stretch") -> None:
    role = ' role="alert"' if style == "error" else ""
    st.html(f'<p class="lens-text lens-{style}"{role}>{html.escape(text)}</p>', width=width)


def render_title(text: str, width: Literal["stretch", "content"] = "stretch") -> None:
    st.html(f'<h1 class="lens-text lens-title">{html.escape(text)}</h1>', width=width)


def render_text_table(table: pd.DataFrame) -> None:
    """A small table whose cells wrap."""
    st.html(tables.format_html(table, "lens-table"))


def render_shaded_table(table: pd.DataFrame, measure: str) -> None:
    """The page must also render SORTING_SCRIPT."""
    st.html(f'<div class="lens-shaded">{tables.format_shaded_html(table, measure)}</div>')


def render_script(name: str, code: str) -> None:
    """Run our own JavaScript, in a hidden element."""
    with st.container(key=f"script-{name}"):
        st.html(f"<script>{code}</script>", unsafe_allow_javascript=True)


def render_heading(title: str, *terms: str) -> None:
    st.subheader(title, help=explain_terms(*terms) or None, anchor=False)


def render_learn_link(term: str, label: str) -> None:
    """Link to the step of the Learn page that explains `term`."""
    render_page_link("learn", label, "school", step=str(GLOSSARY[term].step))


def render_page_link(page: str, label: str, icon: str, **query: str) -> None:
    """`label` is Markdown, so it must hold no user text."""
    file = Path(__file__).parents[1] / f"{page}.py"
    st.page_link(file, label=f":small[{label}]", icon=f":material/{icon}:", query_params=query)


def render_future[Value](
    future: Future[Value], render_result: Callable[[Value], object], progress_message: str, timeout_seconds: float = 0
) -> None:
    """Call `render_result` if `future` completes within `timeout_seconds`; otherwise show `progress_message`."""
    if wait([future], timeout_seconds).done:
        render_result(future.result())
    else:
        render_progress(future, progress_message)


def render_progress(future: Future[Any], message: str) -> None:
    """Show `message` without blocking the page, and rerun the page once `future` completes."""
    _poll_future(weakref.ref(future), message)


@st.fragment(run_every=POLL_INTERVAL_SECONDS)
def _poll_future(reference: weakref.ref[Future[Any]], message: str) -> None:
    if (future := reference()) is None or future.done():
        st.rerun()
    st.html(f'<p class="lens-text lens-small lens-progress" role="status">{html.escape(message)}</p>')


def render_dialog_button(label: str, title: str, render_content: Callable[[], object], **options: Any) -> None:
    """The dialog stays open until `close_dialog` or its dismissal, even if a background result reruns the page."""
    if st.button(label, **options):
        st.session_state.open_dialog = title
    if st.session_state.get("open_dialog") == title:
        st.dialog(title, width="medium", on_dismiss=lambda: st.session_state.pop("open_dialog", None))(render_content)()


def close_dialog() -> NoReturn:
    st.session_state.pop("open_dialog", None)
    st.rerun()


def render_views(
    result: Analysis, field: str, renderers: Mapping[str, Callable[[Analysis], None]], page_title: str = ""
) -> None:
    """Like tabs, but only the open view is computed. `field` is the field of ViewState that holds it."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if page_title:
            render_title(page_title, width="content")
        titles = list(renderers)
        binding = bindings.bind_view(field, titles[0], titles.__contains__)
        open_title = st.segmented_control(
            "View", titles, required=True, label_visibility="collapsed", wrap=True, **binding
        )
    # A container for each, or the last view's figures would be drawn again in the new one until its own arrive.
    containers = {title: st.container() if title == open_title else st.empty() for title in renderers}
    with containers[open_title]:
        renderers[open_title](result)
