"""The Loadings page's figures for ordered columns."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.ui import bindings, chart, display, results, session
from pca_core.analysis import Analysis
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.plotting.curve_figures import plot_column_curves
from pca_core.reporting import curves
from pca_core.reporting.glossary import explain_terms

type Renderers = Mapping[str, Callable[[Analysis], None]]

MEASURES = ("loadings", "weights")


def insert_renderer(result: Analysis, renderers: Renderers) -> Renderers:
    """Return `renderers`, with Curves as the second view if the columns are ordered."""
    first, *others = renderers.items()
    return dict([first, ("Curves", render_curves), *others]) if find_ordered_columns(result) else renderers


def render_loading_curve(result: Analysis, number: int, interval: Any) -> bool:
    """Return False, having rendered nothing, unless the columns are ordered."""
    if not (ordered := find_ordered_columns(result)):
        return False
    figure = plot_column_curves(ordered, result.get_measure("loadings", [number]), "Loading", interval)
    chart.render_chart(figure, "loading_curve")
    interval_notes = [] if interval is None else ["The band holds each column’s 95% bootstrap interval."]
    display.render_text(
        " ".join([explain_terms("loading"), *interval_notes, *curves.list_curve_notes(ordered)]), "small"
    )
    return True


def render_contrast_curve(result: Analysis, contrast: Any, title: str, chart_name: str) -> bool:
    """Return False, having rendered nothing, unless the columns are ordered."""
    if not (ordered := find_ordered_columns(result)):
        return False
    table = contrast.reindex(result.columns).to_frame("Difference")
    chart.render_chart(plot_column_curves(ordered, table, title), chart_name)
    display.render_text(" ".join(curves.list_curve_notes(ordered)), "small")
    return True


def render_curves(result: Analysis) -> None:
    if not (ordered := find_ordered_columns(result)):
        return
    left, right = st.columns(2, gap="medium")
    with left:
        chart_area, measure = st.container(), MEASURES[0]
        # With unit variances, both measures give curves of one shape.
        if not result.components.scaling.has_unit_variance:
            binding = bindings.bind_view("measure", measure, MEASURES.__contains__)
            measure = st.segmented_control("Show", MEASURES, format_func=str.capitalize, required=True, **binding)
        with chart_area:
            _render_section(curves.build_component_section(result, ordered, measure), "loading_curves")
    with right:
        labels = results.get_labels(result)
        section = session.get_or_compute(
            "row-curves", results.get_label_key(result), lambda: curves.build_row_section(result, ordered, labels)
        )
        _render_section(section, "row_curves")


def _render_section(section: curves.Section, name: str) -> None:
    chart.render_chart(section.figure, name)
    display.render_text(section.caption, "small")
