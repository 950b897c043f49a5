"""The columns outside the fit: their view on the Scores page, and their arrows on the correlation circle."""

import pandas as pd
import streamlit as st

from pages.ui import bindings, chart, display, session
from pca_core.analysis import Analysis
from pca_core.diagnostics.associations import AssociationReport
from pca_core.exploration.composition import select_strongest_rows
from pca_core.plotting import column_figures
from pca_core.recipe import Stage
from pca_core.reporting.associations import describe_association_figure, describe_associations

MAX_ARROWS = 8


def get_report(result: Analysis) -> AssociationReport:
    return session.get_or_compute("associations", result.get_cache_key(Stage.ORIENTATION), lambda: result.associations)


def has_associations(result: Analysis) -> bool:
    return bool(get_report(result).columns)


def render_associations(result: Analysis) -> None:
    report = get_report(result)
    with st.spinner("Comparing the components with the columns outside the fit…"):
        sentence, figure = describe_associations(report), column_figures.plot_associations(report)
    display.render_text(sentence, "lead")
    chart.render_chart(figure, "associations")
    st.caption(describe_association_figure(report))


def render_circle_toggle(result: Analysis, axes: list[int]) -> tuple[pd.DataFrame | None, str]:
    """Return the correlations to draw, if there are any and they are asked for, and a sentence for the caption."""
    has_numbers = get_report(result).numeric_columns
    if not (has_numbers and st.toggle("Columns outside the fit", **bindings.bind_view("show_other_columns"))):
        return None, ""
    key = (result.get_cache_key(Stage.ORIENTATION), tuple(axes))
    report = session.get_or_compute("circle-associations", key, lambda: AssociationReport(result, axes))
    correlations, note = report.get_values("r"), " Orange arrows are columns outside the fit"
    if len(correlations) > MAX_ARROWS:
        note += f", the {MAX_ARROWS} strongest of {len(correlations):,}"
    if (row_count := report.table.attrs["row_count"]) < result.used_rows.row_count:
        note += f", on a sample of {row_count:,} rows"
    return select_strongest_rows(correlations, MAX_ARROWS), f"{note}."
