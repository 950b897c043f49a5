"""The Outliers page: rows with a large T² or Q."""

from functools import partial

import streamlit as st

from pages.ui import browser_tab, chart, controls, display, results, row_panels, selection, session, sidebar
from pca_core.analysis import Analysis
from pca_core.diagnostics.distortion import check_distortion
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.labels import get_row_names
from pca_core.exploration.rows import find_used_indices
from pca_core.plotting import column_figures, distance_figures
from pca_core.recipe import Stage
from pca_core.reporting import sentences
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.outliers import summarize_outliers
from pca_core.utils.text import format_count

MAX_BARS = 8


def select_row(table_rows: list[int]) -> None:
    """Select the first of `table_rows` in the plot, the list and the explanation."""
    view = session.get_view()
    view.outlier_row, view.selection_revision = next(iter(table_rows), None), view.selection_revision + 1
    browser_tab.request_scroll(selection.DETAIL_PANEL_KEY)


def select_listed_row(key: str, table_rows: list[int]) -> None:
    select_row([table_rows[index] for index in st.session_state[key]["selection"]["rows"]])


def render_plot(result: Analysis, report: OutlierReport, table_row: int) -> None:
    view = session.get_view()
    key = (report, results.get_label_key(result))
    drawn = session.get_or_compute("distances", key, lambda: report.select_plotted_rows(results.get_labels(result)))
    figure = distance_figures.plot_distances(drawn, report.rule.limits)
    selected = [table_row + 1] if view.outlier_row == table_row else []
    revision = view.selection_revision
    chart.render_chart(figure, "outliers", "points", lambda clicked: select_row(clicked.rows), revision, selected)
    if result.recipe.categorical:
        st.caption(f"{explain_terms('T²')} {sentences.describe_sampling(drawn)}")
        return
    no_q_note = "Every component is kept, so every row fits and there is no Q."
    st.caption(
        f"{explain_terms('T²')} {explain_terms('Q') if report.rule.has_q else no_q_note} {explain_terms('robust fit')} "
        f"“Unusual” only marks the furthest 5% of the other rows. {sentences.describe_sampling(drawn)}"
    )


def render_list(result: Analysis, report: OutlierReport, table_row: int) -> None:
    table_rows = (report.ranked["row"] - 1).tolist()
    # The widget keeps its key only while its checked row is the selected one. Any other change recreates it.
    state = st.session_state.get(key := st.session_state.get("ranked_key", "ranked"))
    checked = [table_rows.index(table_row)] if table_row in table_rows else []
    if not (state and key.startswith(f"ranked-{id(report)}-") and state["selection"]["rows"] == checked):
        key = st.session_state.ranked_key = f"ranked-{id(report)}-{session.get_view().selection_revision}"
    row_panels.render_ranked_rows(
        report,
        # The checkboxes replace the Row column.
        column_order=["Name", "Verdict", "Why", "T²", "Q"],
        key=key,
        on_select=partial(select_listed_row, key, table_rows),
        selection_mode="single-row",
        selection_default={"selection": {"rows": checked}},
    )
    if len(outliers := report.outlier_rows):
        label = f"Exclude {format_count(len(outliers), 'outlier')} and refit"
        controls.render_exclusion_button(label, result, outliers)
    st.caption(
        "Tick a row or click a point to see why. An outlier may be a mistake, or the most interesting row you have."
    )


def render_explanation(result: Analysis, report: OutlierReport, table_row: int) -> None:
    rows = find_used_indices(result, [table_row])
    (name,) = get_row_names(result, rows, numbered=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        display.render_text(f"What puts {name} there", "lead")
        controls.render_exclusion_button("Exclude this row and refit", result, rows)
    t2_terms, q_terms = report.compute_distance_terms(int(rows[0]))
    left, right = st.columns(2, gap="medium")
    with left:
        st.caption("The columns that add most to its distance along the pattern (T²)")
        deviations = report.compute_deviations(int(rows[0]), t2_terms.index.tolist()).iloc[:MAX_BARS]
        chart.render_chart(column_figures.plot_deviations(deviations), "t2_by_column")
    if report.rule.has_q:
        with right:
            st.caption("The columns where it fits the pattern worst (Q)")
            figure = column_figures.plot_bars(q_terms.iloc[:MAX_BARS], "Below or above what the pattern predicts")
            chart.render_chart(figure, "q_by_column")


def render_page() -> None:
    result = sidebar.open_page()
    display.render_title("Outliers")
    with st.spinner("Measuring every row…"):
        key = result.get_cache_key(Stage.RETENTION)
        report = session.get_or_compute("outliers", key, lambda: OutlierReport(result))
    display.render_text(summarize_outliers(report), "lead")
    with st.container(key="robust-offer"):
        if note := check_distortion(result):
            controls.render_note(note)
    table_row = int(result.used_rows.row_indices[report.get_selected_or_first(session.get_view().outlier_row)])
    left, right = st.columns([2, 3], gap="medium")
    with left:
        render_plot(result, report, table_row)
    with right:
        render_list(result, report, table_row)
    with st.container(key=selection.DETAIL_PANEL_KEY):
        render_explanation(result, report, table_row)


render_page()
