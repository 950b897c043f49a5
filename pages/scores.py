"""The Scores page: scatter plots of the rows, with search, selection, a ranking, groups and clusters."""

from typing import Any

import streamlit as st

from pages.ui import (
    association_panel,
    bindings,
    chart,
    controls,
    display,
    group_panels,
    mark_controls,
    model_panel,
    ranking_panel,
    results,
    row_panels,
    selection,
    session,
    sidebar,
    time_panels,
)
from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.exploration.labels import Groups, get_row_names, search_rows
from pca_core.exploration.maps import MAX_POINTS, ScoreMap
from pca_core.plotting import row_figures
from pca_core.recipe import Stage
from pca_core.reporting import sentences
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.supplementary import describe_supplementary_points

ARROW_COUNT, MATRIX_COMPONENT_COUNT = 8, 4


def get_score_map(
    result: Analysis, axes: list[int], groups: list[str], shape: str | None = None, size: str | None = None
) -> ScoreMap:
    key = (result.get_cache_key(Stage.ORIENTATION), tuple(axes), results.get_label_key(result), *groups, shape, size)
    return session.get_or_compute(
        "map", key, lambda: ScoreMap(result, axes, results.get_labels(result), groups, shape, size)
    )


def render_toggle(label: str, field: str, help: str | None = None) -> bool:
    return st.toggle(label, help=help, **bindings.bind_view(field))


def render_map(result: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        axes, groups = controls.render_axis_pickers(result, 2), selection.render_group_filter(result)
        binding = bindings.bind_view("row_search", is_continuous=True)
        search = st.text_input("Find a row", placeholder="Name or number", width=170, **binding)
        with st.popover("Options"):
            shows_arrows = render_toggle("Arrows for columns", "show_arrows", help=explain_terms("biplot"))
            has_groups = isinstance(results.get_labels(result), Groups)
            options: dict[str, Any] = {
                "ellipses": has_groups and render_toggle("Group outlines", "show_outlines"),
                "centroids": has_groups and render_toggle("Group centres", "show_centroids"),
                "supplementary": bool(result.recipe.exclude or len(result.filtered_rows))
                and render_toggle("Rows outside the fit", "show_supplementary"),
                "names": render_toggle("Point names", "show_names"),
                "density": result.used_rows.row_count > MAX_POINTS
                and render_toggle("Density of all rows", "show_density"),
                "equal_scale": render_toggle("Equal scale", "equal_scale"),
            }
            shape, size = (None, None) if options["density"] else mark_controls.render_mark_pickers(result)
    try:
        score_map = get_score_map(result, axes, groups, shape, size)
    except DataError as error:
        # The shape columns are chosen from a sample of the rows, so one may turn out to be continuous.
        display.render_text(str(error), "notice")
        score_map = get_score_map(result, axes, groups, None, size)
    map_column, detail_column = st.columns([3, 2], gap="medium")
    detail_panel = detail_column.container(key=selection.DETAIL_PANEL_KEY, gap="xsmall")
    with detail_panel:
        matched_row = render_matches(result, search)

    def build_figure() -> tuple[Any, str]:
        arrows = score_map.compute_arrows(ARROW_COUNT) if shows_arrows else None
        marked = None if matched_row is None else score_map.locate_row(matched_row)
        figure = row_figures.plot_scatter(score_map, 500, arrows=arrows, marked=marked, selectable=True, **options)
        outlines = list(score_map.outlines.values()) if options["ellipses"] else []
        captions = [
            sentences.describe_map_overlays(score_map.plotted, arrows, outlines, options["density"], options["names"])
        ]
        if options["centroids"]:
            captions.append("A cross marks the average of a group.")
        if options["supplementary"]:
            captions.append(describe_supplementary_points(score_map.supplementary))
        return figure, " ".join(captions)

    key = (score_map, shows_arrows, matched_row, *options.values())
    figure, caption = session.get_or_compute("map-figure", key, build_figure)
    selected_rows = selection.get_selected_rows(score_map)
    with map_column:
        highlighted = score_map.get_plotted_numbers(selected_rows) if matched_row is None else []
        revision = session.get_view().selection_revision
        chart.render_chart(figure, "scores", "outlines", selection.select_rows, revision, highlighted)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Click a point, or pick the lasso or the box in the toolbar and draw around some. {caption}")
            if groups:
                controls.render_exclusion_button(
                    "Refit on these rows",
                    result,
                    score_map.rows,
                    invert=True,
                    on_click=selection.clear_group_filters,
                    help="Excludes the hidden groups, and finds new components.",
                )
    with detail_panel:
        if matched_row is not None:
            row_panels.render_score_terms(result, matched_row, axes)
        elif len(selected_rows):
            row_panels.render_selection(result, selected_rows, axes)
    if matched_row is None and len(selected_rows) > 1:
        row_panels.render_row_list(result, selected_rows, axes)


def render_matches(result: Analysis, search: str) -> int | None:
    """Return the index, among the used rows, of the row that matches `search`."""
    if not search.strip():
        return None
    key = (result.get_cache_key(Stage.FIT), search)
    matches = session.get_or_compute("search", key, lambda: search_rows(result, search))
    if not len(matches):
        display.render_text("No row in the analysis has that name or number.", "notice")
        return None
    if len(matches) == 1:
        return int(matches[0])
    names = dict(zip(matches.tolist(), get_row_names(result, matches, numbered=True), strict=True))
    binding = bindings.bind_view("matched_row", int(matches[0]), names.__contains__)
    return st.selectbox("Matches", list(names), format_func=names.__getitem__, **binding)


def render_3d_map(result: Analysis) -> None:
    if result.available_count < 3:
        display.render_text("This table has only two components, so the flat map shows everything.", "notice")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        axes, groups = controls.render_axis_pickers(result, 3), selection.render_group_filter(result)
        has_equal_scale = render_toggle("Equal scale", "equal_scale")
    score_map = get_score_map(result, axes, groups)
    chart.render_chart(row_figures.plot_scatter_3d(score_map, has_equal_scale), "scores_3d")
    st.caption(f"Drag to turn it. {sentences.describe_sampling(score_map.plotted)}")


def render_matrix(result: Analysis) -> None:
    axes = list(range(1, min(result.available_count, MATRIX_COMPONENT_COUNT) + 1))
    score_map = get_score_map(result, axes, selection.render_group_filter(result))
    chart.render_chart(row_figures.plot_scatter_matrix(score_map), "scores_matrix")
    st.caption(f"Every pair of the first components. {sentences.describe_sampling(score_map.plotted)}")


RENDERERS = {
    "Map": render_map,
    "3D": render_3d_map,
    "Matrix": render_matrix,
    "Ranking": ranking_panel.render_ranking,
    "Groups": group_panels.render_groups,
    "Clusters": group_panels.render_clusters,
    "Other columns": association_panel.render_associations,
    "Score new rows": model_panel.render_new_rows,
}
# A view that is listed here is offered only for the tables that it applies to.
CONDITIONS = {"Groups": group_panels.has_groups, "Other columns": association_panel.has_associations}


def render_page() -> None:
    result = sidebar.open_page()
    renderers = {
        title: render for title, render in RENDERERS.items() if title not in CONDITIONS or CONDITIONS[title](result)
    }
    display.render_views(result, "scores_view", renderers | time_panels.get_renderers(result), page_title="Scores")


render_page()
