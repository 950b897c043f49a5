"""The Loadings page: how each column contributes to each component."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.ui import (
    association_panel,
    bindings,
    chart,
    controls,
    curve_panels,
    display,
    results,
    rotation_panels,
    session,
    sidebar,
)
from pca_core.analysis import Analysis
from pca_core.diagnostics.stability import StabilityReport
from pca_core.exploration import composition
from pca_core.plotting import column_figures
from pca_core.plotting.style import format_component_title
from pca_core.reporting import questionnaire, sentences, tables, verdicts
from pca_core.reporting.glossary import explain_terms

MAX_DESCRIBED_COMPONENTS = 4
MAX_BARS, MAX_ARROWS = 15, 16
MAX_SHADED_CELLS, MAX_LISTED_CELLS = 3000, 300_000
HEATMAP_ROWS, HEATMAP_COMPONENTS = 50, 20


def render_component(result: Analysis) -> None:
    left, right = st.columns([1, 2], gap="large")
    with left:
        number = controls.render_component_picker("Component", "described_component", result, 1)
        if number > min(result.kept, MAX_DESCRIBED_COMPONENTS):
            display.render_text(sentences.describe_component(result, number))
        render_name_and_sign(result, number)
        future = results.submit_stability(result)
        progress_message = "Checking how far it can be trusted…"
        display.render_future(future, lambda report: render_verdict(result, report, number), progress_message)
    with right:
        interval = future.result().get_loading_interval(result, number) if future.done() else None
        if curve_panels.render_loading_curve(result, number, interval):
            return
        largest = composition.rank_by_magnitude(result.get_measure("loadings", [number]).iloc[:, 0], MAX_BARS)
        figure = column_figures.plot_bars(largest, "Loading", None if interval is None else interval.loc[largest.index])
        chart.render_chart(figure, "strongest_columns")
        interval_note = "" if interval is None else " The grey lines are 95% bootstrap intervals."
        st.caption(explain_terms("loading") + interval_note)


def render_name_and_sign(result: Analysis, number: int) -> None:
    def set_name(name: str) -> None:
        workspace = session.get_workspace()
        workspace.update_recipe(lambda recipe: replace(recipe, names={**dict(recipe.names), number: name}))

    def flip_sign(_: bool) -> None:
        session.get_workspace().update_recipe(lambda recipe: replace(recipe, flip=sorted({*recipe.flip} ^ {number})))

    current_name = dict(result.recipe.names).get(number, "")
    binding = bindings.bind(f"component-name-{number}", current_name, set_name, is_continuous=True)
    st.text_input("Give it a name", max_chars=40, placeholder="Used on every page and export", **binding)
    binding = bindings.bind(f"flip-{number}", number in session.get_workspace().history.current.user_flips, flip_sign)
    flip_help = "A component means the same either way round, so choose the way that reads best."
    st.toggle("Flip its sign", help=flip_help, **binding)


def render_verdict(result: Analysis, report: StabilityReport, number: int) -> None:
    if number <= len(report.verdicts) and not result.components.is_rotated(number):
        verdict = report.verdicts[number - 1]
        title, reason = verdicts.get_verdict_title(report, verdict), verdicts.explain_verdict(result, report, verdict)
        display.render_text(f"Verdict: {title}. {reason}", "notice")


def render_measure_picker(result: Analysis) -> str:
    titles = {measure: measure.capitalize() for measure in result.distinct_measures}
    terms = ["loading", "weight", "contribution", "cos²"]
    if result.components.is_oblique:
        titles["loadings"] = "Loadings (structure)"
        terms.insert(1, "pattern")
    binding = bindings.bind_view("measure", "loadings", titles.__contains__)
    return st.segmented_control(
        "Show", list(titles), format_func=titles.__getitem__, required=True, help=explain_terms(*terms), **binding
    )


def render_all_components(result: Analysis, as_heatmap: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = render_measure_picker(result)
        search = st.text_input(
            "Find a column", width=200, **bindings.bind_view("column_search", "", is_continuous=True)
        )
        binding = bindings.bind_view("cutoff", 0.0, is_continuous=True)
        cutoff = st.slider("Hide values below", 0.0, 1.0, step=0.05, width=200, **binding)
    values = result.get_measure(measure)
    table = composition.filter_measure(values.iloc[:, :HEATMAP_COMPONENTS] if as_heatmap else values, search, cutoff)
    shown = composition.select_strongest_rows(table, HEATMAP_ROWS if as_heatmap else MAX_LISTED_CELLS // table.shape[1])
    if shown.empty:
        display.render_text("No column is left. Clear the search, or hide fewer values.", "notice")
    elif as_heatmap:
        limit = 1 if measure in tables.UNIT_SCALE_MEASURES else None
        is_signed = measure in ("loadings", "pattern", "weights")
        figure = column_figures.plot_heatmap(shown, measure, signed=is_signed, limit=limit)
        chart.render_chart(figure, "heatmap")
    else:
        is_shaded = shown.size <= MAX_SHADED_CELLS
        styled = tables.build_shaded_styler(shown, measure) if is_shaded else shown.round(4).rename_axis("Column")
        st.dataframe(styled, height="content" if len(shown) <= 15 else 520, placeholder="", alt=measure)
    caption = f"{sentences.MEASURE_CAPTIONS[measure]} {sentences.LOADINGS_OR_WEIGHTS}"
    if measure == "cos²" and result.components.is_oblique:
        caption += " These components overlap, so a column’s values do not add up to its communality."
    if len(shown) < len(table):
        caption += f" Showing the {len(shown):,} strongest of {len(table):,} columns; search for any other."
    if shown.shape[1] < result.kept:
        caption += f" The table has the components past the first {shown.shape[1]}."
    st.caption(caption)


def render_correlation_circle(result: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        axes = controls.render_axis_pickers(result, 2)
        others, others_note = association_panel.render_circle_toggle(result, axes)
    loadings = result.get_measure("loadings", axes)
    shown = composition.select_strongest_rows(loadings, MAX_ARROWS)
    titles = list(map(format_component_title, loadings.columns, result.components.get_shares(axes), strict=True))
    chart.render_chart(column_figures.plot_correlation_circle(shown, titles, others), "correlation_circle")
    truncation_note = f" Showing the {len(shown)} strongest columns." if len(shown) < len(loadings) else ""
    st.caption(
        "Columns whose long arrows point the same way rise together; opposite ones go against each other. "
        f"A short arrow belongs to other components.{truncation_note}{others_note} "
        + questionnaire.describe_axis_correlation(result, axes)
    )


def render_column_contributions(result: Analysis) -> None:
    table = composition.select_strongest_rows(result.column_contributions.iloc[:, :HEATMAP_COMPONENTS], HEATMAP_ROWS)
    chart.render_chart(column_figures.plot_heatmap(table, "contributions", signed=False), "column_contributions")
    st.caption("The part of each component that comes from each column. A category’s is the sum of its levels’.")


def render_conventions(result: Analysis) -> None:
    display.render_heading("Why do my numbers differ from R, scikit-learn or SPSS?")
    table = "this table without its outliers" if result.rejected_row_count else "this table"
    display.render_text(
        f"The first values of {table}, for unrotated PC1, the column {result.columns[0]} and the first used row, "
        "as each tool prints them."
    )
    display.render_text_table(tables.format_conventions(result))
    st.markdown(sentences.CONVENTIONS)


RENDERERS: dict[str, Callable[[Analysis], None]] = {
    "One component": render_component,
    "Table": partial(render_all_components, as_heatmap=False),
    "Heatmap": partial(render_all_components, as_heatmap=True),
    "Correlation circle": render_correlation_circle,
    "R, scikit-learn and SPSS": render_conventions,
}


def render_page() -> None:
    result = sidebar.open_page()
    display.render_title("Loadings")
    with st.container(gap="xsmall"):
        for number in range(1, min(result.kept, MAX_DESCRIBED_COMPONENTS) + 1):
            display.render_text(sentences.describe_component(result, number), "lead")
    rotation_panels.render_rotation_picker(result)
    rotated_renderers = {"Sorted table": rotation_panels.render_sorted_table} if result.recipe.rotation else {}
    renderers = RENDERERS | rotated_renderers
    if result.recipe.categorical:
        del renderers["R, scikit-learn and SPSS"]
        renderers["By column"] = render_column_contributions
    display.render_views(result, "loadings_view", curve_panels.insert_renderer(result, renderers))
    display.render_learn_link("loading", "What are weights and loadings?")


render_page()
