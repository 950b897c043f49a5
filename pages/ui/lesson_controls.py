"""The widgets of the Learn page. Their state keys are separate from those of the other pages."""

import streamlit as st

from pages.ui import bindings, display, session
from pca_core.analysis import Analysis
from pca_core.recipe import Stage
from pca_core.reporting.glossary import explain_terms, get_terms_up_to
from pca_core.tutorial.course import STEPS, View, parse_part_number
from pca_core.tutorial.data.cloud_columns import find_cloud_columns
from pca_core.tutorial.lesson import LessonInput

EXAMPLE, LOADED = "Example", "Loaded table"
COLUMN_LABELS = ("First column", "Second column", "Third column")
MAX_OPTIONS = 300


def render_step_navigation(step_number: int) -> None:
    """Render Back, Next and the step picker. The step and view are stored only in the URL, so each is linkable."""
    routes = [(step, index) for step in STEPS for index in range(len(STEPS[step].views))]
    route_index = routes.index((step_number, _get_view_index(step_number)))
    previous = routes[route_index - 1]
    st.button("Back", icon=":material/arrow_back:", disabled=route_index == 0, on_click=_open_step, args=previous)
    st.segmented_control(
        "Step",
        list(STEPS),
        required=True,
        label_visibility="collapsed",
        **bindings.bind("learn-step", step_number, _open_step),
    )
    st.button(
        "Next",
        icon=":material/arrow_forward:",
        icon_position="right",
        type="primary",
        disabled=route_index == len(routes) - 1,
        on_click=_open_step,
        args=routes[(route_index + 1) % len(routes)],
    )


def render_view_picker(step_number: int) -> View:
    views, selected = STEPS[step_number].views, _get_view_index(step_number)
    if len(views) > 1:
        st.segmented_control(
            "View",
            range(len(views)),
            format_func=lambda index: views[index].name,
            required=True,
            label_visibility="collapsed",
            **bindings.bind(f"learn-view-{step_number}", selected, lambda index: _open_step(step_number, index)),
        )
    return views[selected]


def render_input_picker(view: View, analysis: Analysis) -> LessonInput:
    with st.container(horizontal=True, vertical_alignment="center"):
        source = view.accepts_table and st.segmented_control(
            "Data",
            [EXAMPLE, LOADED],
            required=True,
            label_visibility="collapsed",
            **bindings.bind_view("lesson_source", EXAMPLE),
        )
        show_regression = view.supports_regression and st.toggle(
            "Regression", help=explain_terms("regression"), **bindings.bind_view("show_regression")
        )
    if source != LOADED:
        return LessonInput(show_regression=show_regression)
    if len(analysis.columns) < view.picker_count:
        display.render_text("The analysis has only two columns, so this step shows the example.", "small")
        return LessonInput()
    columns, title = _render_column_pickers(analysis, view.picker_count), session.get_workspace().file.title
    return LessonInput(analysis, columns, show_regression, title)


def render_reference_controls(step_number: int) -> bool:
    """Render the mathematics toggle and the glossary up to `step_number`. Return the toggle's value."""
    with st.container(horizontal=True, vertical_alignment="center"):
        show_mathematics = st.toggle("Show the mathematics", **bindings.bind_view("show_mathematics"))
        with st.popover("Words so far", type="tertiary"):
            for definition in get_terms_up_to(step_number).values():
                display.render_text(definition)
    return show_mathematics


def _render_column_pickers(analysis: Analysis, count: int) -> list[str]:
    if not count:
        return []
    suggested = session.get_or_compute(
        "lesson-columns", analysis.get_cache_key(Stage.FIT), lambda: find_cloud_columns(analysis, len(COLUMN_LABELS))
    )
    selected: list[str] = []
    for index, container in enumerate(st.columns(count, gap="xsmall")):
        with container:
            default = next(name for name in suggested if name not in selected)
            selected.append(_render_column_picker(index, analysis, [default, *suggested], selected))
    return selected


def _render_column_picker(index: int, analysis: Analysis, suggested: list[str], excluded: list[str]) -> str:
    """List about MAX_OPTIONS columns, because long lists are slow. Other column names can be typed."""
    available = set(analysis.columns) - set(excluded)
    current = session.get_view().lesson_columns.get(index, "")
    current = current if current in available else suggested[0]
    st.selectbox(
        COLUMN_LABELS[index],
        [name for name in dict.fromkeys([*analysis.columns[:MAX_OPTIONS], *suggested, current]) if name in available],
        accept_new_options=len(analysis.columns) > MAX_OPTIONS,
        label_visibility="collapsed",
        **bindings.bind(
            f"lesson-column-{index}", current, lambda name: session.get_view().lesson_columns.update({index: name})
        ),
    )
    return current


def _get_view_index(step_number: int) -> int:
    return parse_part_number(step_number, st.query_params.get("part")) - 1


def _open_step(step_number: int, view_index: int = 0) -> None:
    st.query_params.from_dict({"step": str(step_number)} | ({"part": str(view_index + 1)} if view_index else {}))
