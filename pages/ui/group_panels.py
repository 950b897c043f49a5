"""The Groups and Clusters views of the Scores page."""

from functools import partial

import streamlit as st

from pages.ui import bindings, chart, controls, display, results, row_panels, session
from pca_core.analysis import Analysis
from pca_core.diagnostics.groups import GroupComparison, compare_groups, compute_chance_difference
from pca_core.exploration.grouping import compute_cross_table, compute_group_contrast, count_group_sizes
from pca_core.exploration.labels import Groups
from pca_core.exploration.maps import ScoreMap
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.plotting import column_figures, row_figures
from pca_core.recipe import Stage
from pca_core.reporting import sentences
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.groups import (
    describe_clusters,
    describe_comparison,
    describe_contrast,
    describe_group_test,
    describe_pair_tests,
    describe_pairs,
    format_group_test,
    format_pairs,
)
from pca_core.utils.text import format_count

MAX_OPTIONS = 200


def has_groups(result: Analysis) -> bool:
    """Whether some column may hold groups, or the rows are colored by groups already."""
    return bool(result.schema.label_roles.labels) or isinstance(results.get_labels(result), Groups)


def render_groups(result: Analysis) -> None:
    groups = results.get_labels(result)
    if not isinstance(groups, Groups):
        message = "Choose a column of categories under “Colour by” to compare its groups. With none, try Clusters."
        display.render_text(message, "notice")
        return
    key = (result.get_cache_key(Stage.ORIENTATION), results.get_label_key(result))
    with st.spinner("Comparing the groups…"):
        comparison = session.get_or_compute("separation", key, lambda: compare_groups(result, groups))
    if not comparison:
        message = "The rows in the analysis fall into fewer than two groups, or each is a group of its own."
        display.render_text(message, "notice")
        return

    if groups.is_clustering:
        message = "Clusters are made to differ, so no test applies to them. See Clusters for whether they are real."
        display.render_text(message, "lead")
    else:
        display.render_text(describe_comparison(comparison), "lead")
        display.render_text_table(format_group_test(comparison))
        st.caption(describe_group_test(comparison))
    left, right = st.columns(2, gap="large")
    with left:
        st.button("Show that pair on the map", on_click=_show_on_map, args=tuple(comparison.best_pair))
        title = "Share of its variance that the label explains"
        chart.render_chart(column_figures.plot_bars(comparison.explained, title, as_share=True), "label_explains")
    with right:
        _render_group_contrast(result, groups)
    if comparison.has_pairs and not groups.is_clustering:
        _render_pairs(comparison)


def _render_pairs(comparison: GroupComparison) -> None:
    display.render_heading("Pair by pair")
    with st.spinner("Comparing each pair…"):
        sentence = describe_pairs(comparison)
    display.render_text(sentence)
    display.render_text_table(format_pairs(comparison))
    st.caption(describe_pair_tests(comparison))


def _render_group_contrast(result: Analysis, groups: Groups) -> None:
    options = groups.names[:MAX_OPTIONS]
    binding = bindings.bind_view("contrasted_group", options[0], options.__contains__)
    name = st.selectbox("What sets one group apart", options, **binding)
    key = (results.get_label_key(result), name)
    contrast = session.get_or_compute("group-contrast", key, lambda: compute_group_contrast(result, groups, name))
    size, row_count = count_group_sizes(groups)[groups.names.index(name)], result.used_rows.row_count
    threshold = 0 if groups.is_clustering else compute_chance_difference(size, row_count, len(result.columns))
    subject = f"{groups.name} {name}" if groups.name in result.table.numeric_index else name
    row_panels.render_differences(result, subject, contrast, "group_differences", threshold)


def _show_on_map(axis_x: int, axis_y: int) -> None:
    view = session.get_view()
    view.axis_x, view.axis_y, view.scores_view = axis_x, axis_y, "Map"


def _color_by_cluster(cluster_count: int, is_on: bool) -> None:
    view = session.get_view()
    view.color_by_cluster, view.cluster_count = is_on, view.cluster_count or cluster_count


def render_clusters(result: Analysis) -> None:
    with st.spinner("Looking for clusters…"):
        suggestion = results.get_cluster_suggestion(result)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            cluster_count = controls.render_cluster_count(suggestion.count, width=150, help=explain_terms("k-means"))
            on_change = partial(_color_by_cluster, cluster_count)
            binding = bindings.bind("by-cluster", session.get_view().color_by_cluster, on_change)
            st.toggle("Colour every page by cluster", **binding)
        clusters = results.get_clusters(result, cluster_count)
        contrasts = session.get_or_compute(
            "cluster-contrasts",
            clusters,
            lambda: [compute_group_contrast(result, clusters, name) for name in clusters.names],
        )
    st.caption(f"k-means on the {format_count(result.kept, 'kept component')}. {describe_clusters(suggestion)}")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        score_map = ScoreMap(result, controls.get_map_axes(result), clusters)
        chart.render_chart(row_figures.plot_scatter(score_map, 440), "clusters")
        st.caption(sentences.describe_sampling(score_map.plotted))
    with right:
        for name, size, contrast in zip(clusters.names, count_group_sizes(clusters), contrasts, strict=True):
            subject = f"{name} ({format_count(size, 'row')})"
            display.render_text(describe_contrast(subject, contrast, ordered=find_ordered_columns(result)))
    if isinstance(label := results.get_column_labels(result), Groups):
        display.render_text(f"Clusters against {label.name}", "strong")
        st.dataframe(compute_cross_table(clusters, label.merge_small_groups()), alt="cross-table")
