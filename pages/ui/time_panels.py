"""The Time view of the Scores page."""

from collections.abc import Callable

import streamlit as st

from pages.ui import bindings, chart, controls, display, results, session
from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.exploration.labels import Groups
from pca_core.exploration.timeline import MAX_HIGHLIGHTED_UNITS, build_timeline, build_trajectories, has_timeline
from pca_core.plotting import time_figures
from pca_core.recipe import Stage
from pca_core.reporting import curves

MAX_UNIT_OPTIONS = 10_000


def get_renderers(result: Analysis) -> dict[str, Callable[[Analysis], None]]:
    is_offered = session.get_or_compute("has-timeline", result.get_cache_key(Stage.FIT), lambda: has_timeline(result))
    return {"Time": render_time} if is_offered else {}


def render_time(result: Analysis) -> None:
    try:
        timeline = session.get_or_compute("timeline", result.get_cache_key(Stage.FIT), lambda: build_timeline(result))
    except DataError as error:
        display.render_text(str(error), "notice")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = controls.render_component_picker("First", "axis_x", result, 1, width=130)
        axes = [first, controls.render_component_picker("Second", "axis_y", result, 2, (first,), width=130)]
        highlighted = _render_unit_picker(timeline.units) if timeline.units else []
    key = (timeline, result.get_cache_key(Stage.ORIENTATION), results.get_label_key(result), *axes, *highlighted)
    trajectories = session.get_or_compute(
        "trajectories", key, lambda: build_trajectories(result, timeline, axes, results.get_labels(result), highlighted)
    )
    columns = st.columns(2 if timeline.units else 1, gap="medium")
    with columns[0]:
        chart.render_chart(time_figures.plot_scores_over_time(trajectories), "over_time")
        display.render_text(curves.describe_series(result, trajectories), "small")
    if timeline.units:
        with columns[1]:
            chart.render_chart(time_figures.plot_paths(trajectories), "paths")
            display.render_text(curves.describe_paths(trajectories), "small")


def _render_unit_picker(units: Groups) -> list[str]:
    options = sorted(units.names[:MAX_UNIT_OPTIONS])
    shown = [name for name in session.get_view().highlighted_units if name in options]
    binding = bindings.bind(
        "highlighted_units", shown, lambda names: setattr(session.get_view(), "highlighted_units", names)
    )
    return st.multiselect(
        "Highlight",
        options,
        placeholder="Choose some by name",
        max_selections=MAX_HIGHLIGHTED_UNITS,
        select_all=False,
        **binding,
    )
