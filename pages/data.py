"""The Data page: the steps that prepare the table, its columns’ roles and statistics, and a preview."""

import streamlit as st

from pages.ui import bindings, chart, column_table, display, session, sidebar, step_list
from pca_core.analysis import Analysis
from pca_core.exploration import columns
from pca_core.plotting import column_figures
from pca_core.recipe import Stage
from pca_core.reporting.glossary import explain_terms
from pca_core.utils.text import format_count

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 60


def format_shape(row_count: int, column_count: int) -> str:
    return f"{format_count(row_count, 'row')} and {format_count(column_count, 'column')}"


def render_preview(result: Analysis) -> None:
    preview = result.table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(preview.set_axis(range(1, len(preview) + 1)), height=520, placeholder="", alt="preview")
    st.caption(f"The first {format_shape(*preview.shape)}, as read from the file.")


def render_histogram(result: Analysis) -> None:
    binding = bindings.bind_view("histogram_column", result.columns[0], result.columns.__contains__)
    name = st.selectbox("Column", result.columns, width=400, **binding)
    edges, counts, title = session.get_or_compute(
        "histogram", (result.get_cache_key(Stage.FIT), name), lambda: columns.compute_histogram(result, name)
    )
    chart.render_chart(column_figures.plot_histogram(edges, counts, title), "histogram")


def render_correlations(result: Analysis) -> None:
    with st.spinner("Correlating the columns…"):
        key = result.get_cache_key(Stage.FIT)
        matrix = session.get_or_compute("correlations", key, lambda: columns.compute_correlations(result))
    caption = f"{explain_terms('correlation')} Related columns sit together, and PCA sums up such blocks."
    if len(matrix) < len(result.columns):
        caption += f" Showing the {len(matrix)} columns that matter most to the first components."
    st.caption(caption)
    chart.render_chart(column_figures.plot_heatmap(matrix, "Correlation", limit=1), "correlations")
    display.render_learn_link("correlation", "How PCA uses correlations")


RENDERERS = {
    "Prepare": step_list.render_steps,
    "Columns": column_table.render_columns,
    "Preview": render_preview,
    "Histogram": render_histogram,
    "Correlations": render_correlations,
}


def render_page() -> None:
    result = sidebar.open_page()
    display.render_title("Data")
    title, table_shape = session.get_workspace().file.title, format_shape(*result.table.frame.shape)
    used_shape = format_shape(result.used_rows.row_count, len(result.components.pipeline.variable_indices))
    display.render_text(f"{title} has {table_shape}. The analysis uses {used_shape}.", "lead")
    display.render_views(result, "data_view", RENDERERS)


render_page()
