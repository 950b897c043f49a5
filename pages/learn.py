"""The Learn page: PCA in seven interactive steps."""

import streamlit as st

from pages.ui import chart, display, lesson_controls, messages, session
from pca_core.tutorial.animation import read_keyboard_script
from pca_core.tutorial.course import STEPS, parse_step_number
from pca_core.tutorial.lessons.line_fit import read_rotation_script

# Larger, higher-contrast text for projectors. `min-height` keeps the controls in position when the text changes.
# The figure shrinks in a short viewport, so that Play and the source note remain visible.
# The sidebar is hidden, not removed, so that uploads continue. Narrow viewports keep it for navigation.
STYLE = """<style>
@media (width > 768px) { [data-testid="stSidebar"], [data-testid="stExpandSidebarButton"] { display: none; } }
.st-key-lesson :is(.annotation-text, .cartesianlayer text) {
  fill: currentColor !important; fill-opacity: 1 !important;
}
.st-key-lesson .slider-rail-rect { fill: rgba(138, 146, 156, 0.5) !important; }
.st-key-lesson :is(.updatemenu-button, .slider-grip-rect):focus-visible { outline: 2px solid; outline-offset: 2px; }
.st-key-lesson .lens-lesson { height: clamp(400px, 100dvh - 175px, var(--lens-height)); }
.st-key-lesson div:has(.lens-lesson) { height: auto !important; flex-basis: auto !important; }
.st-key-lesson_1 .nsewdrag[data-subplot="xy"] { cursor: grab; touch-action: none; }
.st-key-lesson-text { min-height: 420px; }
.st-key-lesson-text .lens-lead { font-size: 1.25rem; line-height: 1.4; }
</style>"""


def render_page() -> None:
    with st.spinner("Reading the table…"):
        analysis = session.get_analysis()
    if session.get_workspace().error:
        with st.container(key="messages"):
            messages.render_messages()
    step_number = parse_step_number(st.query_params.get("step"))
    st.html(STYLE)
    display.render_script("drag-rotation", read_rotation_script())
    display.render_script("keyboard-controls", read_keyboard_script())
    with st.container(horizontal=True, vertical_alignment="center"):
        display.render_title(f"{step_number}. {STEPS[step_number].title}")
        lesson_controls.render_step_navigation(step_number)

    text_column, figure_column = st.columns([8, 17], gap="medium")
    with text_column:
        text_container = st.container(key="lesson-text")
        with text_container:
            view = lesson_controls.render_view_picker(step_number)
        inputs = lesson_controls.render_input_picker(view, analysis)
        cache_key = (view, inputs.analysis, tuple(inputs.columns), inputs.show_regression)
        lesson = session.get_or_compute("lesson", cache_key, lambda: view.build_lesson(inputs))
        show_mathematics = lesson_controls.render_reference_controls(step_number)
        with text_container:
            if show_mathematics:
                st.markdown(view.mathematics)
            else:
                for sentence in lesson.sentences:
                    display.render_text(sentence, "lead")
    with figure_column, st.container(key="lesson", gap=None):
        chart_name = f"lesson_{step_number}_{view.name}".strip("_")
        chart.render_chart(lesson.figure, chart_name, "lesson")
        display.render_text(lesson.source, "small")


render_page()
