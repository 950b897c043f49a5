"""The panels beside the scatter: how the selected rows differ from the rest, and the terms of one row's scores."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import streamlit as st

from pages.ui import chart, controls, curve_panels, display, downloads, selection, session
from pca_core.analysis import Analysis
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration import rows as explore_rows
from pca_core.exploration.labels import get_row_names
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.plotting import column_figures
from pca_core.recipe import Stage
from pca_core.reporting import tables
from pca_core.reporting.datasets import cast_integer_columns, write_frames
from pca_core.reporting.groups import describe_contrast
from pca_core.utils.text import format_count

MAX_BARS, MAX_LISTED_ROWS, MAX_LISTED_COLUMNS = 10, 500, 30
RANKED_COLUMN_WIDTHS = {"Name": 132, "Verdict": 68, "Why": 170, "T²": 58, "Q": 58, "Row": 50}


def render_differences(
    result: Analysis, subject: str, contrast: Any, chart_name: str, chance_difference: float = 0
) -> None:
    ordered = find_ordered_columns(result)
    display.render_text(describe_contrast(subject, contrast, chance_difference, ordered), "lead")
    title = "Difference from the rest, in standard deviations"
    if not (contrast.empty or curve_panels.render_contrast_curve(result, contrast, title, chart_name)):
        chart.render_chart(column_figures.plot_bars(contrast.iloc[:MAX_BARS], title), chart_name)


def render_ranked_rows(report: OutlierReport, **options: Any) -> None:
    """List the rows with the largest outlier distances."""
    table = tables.format_ranked_rows(report)
    config = {name: st.column_config.Column(width=width) for name, width in RANKED_COLUMN_WIDTHS.items()}
    st.dataframe(table, hide_index=True, height=430, column_config=config, alt="ranked rows", **options)


def render_selection(result: Analysis, rows: Any, axes: Sequence[int]) -> None:
    """Render the panel for `rows`, which are indices among the used rows."""

    def write_rows(file: BinaryIO) -> None:
        table = explore_rows.tabulate_rows(result, rows, result.components.kept_numbers)
        write_frames([cast_integer_columns(table)], file, "csv")

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        display.render_heading(f"{format_count(len(rows), 'row')} selected")
        st.button("Clear", type="tertiary", on_click=selection.clear_selection)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        downloads.render_button("Download rows", f"{session.get_workspace().file.stem}_selection.csv", write_rows)
        controls.render_exclusion_button("Exclude and refit", result, rows)
        if len(rows) > 1:
            controls.render_exclusion_button("Keep only these", result, rows, True, selection.clear_selection)
    if len(rows) == 1:
        render_score_terms(result, int(rows[0]), axes)
    else:
        key = (result.get_cache_key(Stage.FIT), hash(rows.tobytes()))
        contrast = session.get_or_compute("contrast", key, lambda: explore_rows.compute_contrast(result, rows))
        render_differences(result, "These rows", contrast, "selection")


def render_row_list(result: Analysis, rows: Any, axes: Sequence[int]) -> None:
    table = explore_rows.tabulate_rows(result, rows[:MAX_LISTED_ROWS], axes, MAX_LISTED_COLUMNS)
    st.dataframe(table, hide_index=True, placeholder="", alt="selected rows")
    if len(rows) > MAX_LISTED_ROWS:
        st.caption(f"The first {MAX_LISTED_ROWS} rows. The download has all.")


def render_score_terms(result: Analysis, row: int, axes: Sequence[int]) -> None:
    """Explain one row's score on each of `axes`."""
    (name,) = get_row_names(result, [row])
    display.render_text(f"Why {name} sits there", "lead")
    for number, component in zip(axes, result.components.get_names(axes), strict=True):
        figure = column_figures.plot_waterfall(explore_rows.compute_score_terms(result, row, number), component)
        chart.render_chart(figure, f"score_on_component_{number}")
    st.caption(
        "Each bar is the row’s value, centred and scaled as in the fit, times that column’s weight. "
        "The bars add up to the score."
    )
    display.render_learn_link("score", "What is a score?")
