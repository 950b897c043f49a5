"""The controls that every analysis page shares."""

from collections.abc import Callable

import streamlit as st

from pages.ui import bindings, column_picker, messages, results, session
from pages.ui.state import load_sample
from pca_core.analysis import Analysis
from pca_core.decomposition.retention import get_retention_rule
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.reporting.glossary import explain_terms
from pca_core.samples import SAMPLES

MAX_COLOR_OPTIONS = 300
# Given the analyses before and after the threshold moved, returns the keys of the fragments that must be rerun.
type FragmentSelector = Callable[[Analysis, Analysis], list[str]]


def open_page(select_fragments: FragmentSelector | None = None) -> Analysis:
    """Every analysis page starts with this call. It draws the sidebar and the messages, and returns the analysis."""
    message_area, exclusion_area = st.container(key="messages"), st.container(key="exclusions")
    progress_message = "Reading and analysing the table…" if session.get_workspace().must_read else "Refitting…"
    with message_area, st.spinner(progress_message, show_time=True):
        result = session.get_analysis()
    with st.sidebar:
        _render_samples()
        _render_threshold(select_fragments)
        _render_color(result)
        column_picker.render_button(result)
        st.toggle(
            "Standardise",
            help=explain_terms("standardise"),
            **bindings.bind(
                "standardize",
                result.recipe.scaling == "standard",
                lambda is_on: session.change_recipe(scaling="standard" if is_on else "none"),
            ),
        )
        if result.recipe.scaling not in ("standard", "none"):
            st.caption(f"{SCALINGS[result.recipe.scaling].title} is in use instead. See the Data page.")
        _render_history()
        if session.get_workspace().history.last_upload:
            st.button(
                "Close this table",
                type="tertiary",
                icon=":material/close:",
                help="The server forgets your files, choices and downloads at once. This cannot be undone.",
                on_click=session.close_workspace,
            )
    with message_area:
        messages.render_messages()
    with exclusion_area:
        messages.render_exclusions()
        messages.render_robust_scope(result)
    return result


def _render_samples() -> None:
    workspace = session.get_workspace()
    upload = workspace.history.last_upload if workspace.file.sample_title else None
    st.selectbox(
        "Or try a sample",
        [*([f"Back to {upload.file.name}"] if upload else []), *SAMPLES],
        index=None,
        placeholder="Choose a sample",
        **bindings.bind("sample", workspace.file.sample_title, _open_sample),
    )


def _open_sample(option: str | None) -> None:
    if option in SAMPLES:
        session.get_workspace().open_file(load_sample(option))
    elif option:
        session.get_workspace().return_to_upload()


@st.fragment(key="history")
def _render_history() -> None:
    if session.get_workspace().has_pending_requests:
        st.rerun()
    with st.container(horizontal=True, wrap=False):
        for offset in messages.HISTORY_BUTTONS:
            messages.render_history_button(offset, "sidebar")


@st.fragment
def _render_threshold(select_fragments: FragmentSelector | None) -> None:
    result = session.get_analysis()
    percent = min(max(round(result.recipe.variance * 100), 1), 100)
    st.slider(
        "Variance threshold",
        min(50, percent),
        100,
        format="%d%%",
        help=explain_terms("threshold"),
        **bindings.bind("threshold", percent, lambda new: _set_threshold(new, select_fragments), is_continuous=True),
    )
    if result.recipe.keep != "variance":
        rule = get_retention_rule(result.recipe.keep).title
        st.caption(f"Not in use, as the rule is “{rule}”. Move the slider to return to the threshold.")


def _set_threshold(percent: int, select_fragments: FragmentSelector | None) -> None:
    workspace = session.get_workspace()
    has_messages = workspace.error or workspace.notice
    is_idle = not (workspace.has_pending_requests or workspace.must_read)
    keeps_map = workspace.recipe.keep == "variance" and not (
        workspace.recipe.rotation or workspace.view.color_by_cluster
    )
    workspace.change_recipe(keep="variance", variance=percent / 100)
    if select_fragments and is_idle and keeps_map and not has_messages and st.session_state.is_page_complete:
        st.rerun(["history", *select_fragments(workspace.loaded.analysis, session.get_analysis())])
    st.rerun()


def _render_color(result: Analysis) -> None:
    view, names = session.get_view(), result.table.all_names
    labels = session.get_workspace().loaded.analysis.schema.label_roles.labels
    options = list(dict.fromkeys([*labels, *names[:MAX_COLOR_OPTIONS], *filter(None, [view.label_column])]))
    is_truncated = len(names) > len(options)
    st.selectbox(
        "Colour by",
        options,
        index=None,
        placeholder="Clusters" if view.color_by_cluster else "No colour",
        accept_new_options=is_truncated,
        help="Colour never changes the analysis."
        + (" Type the name of any column that is not listed." if is_truncated else ""),
        **bindings.bind("color", None if view.color_by_cluster else view.label_column, results.color_by_column),
    )
