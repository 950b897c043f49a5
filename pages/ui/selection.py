"""Which rows of the map are shown, and which are selected."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from pages.ui import bindings, browser_tab, chart, results, session
from pca_core.analysis import Analysis
from pca_core.exploration.labels import Groups
from pca_core.exploration.maps import ScoreMap
from pca_core.recipe import Stage

MAX_FILTER_OPTIONS = 500
DETAIL_PANEL_KEY = "answer"


def render_group_filter(result: Analysis) -> list[str]:
    labels = results.get_labels(result)
    if not isinstance(labels, Groups):
        return []
    options, key = labels.names[:MAX_FILTER_OPTIONS], _get_filter_key(result)
    shown = [name for name in session.get_view().group_filters.get(key, []) if name in options]
    binding = bindings.bind("group_filter", shown, lambda names: session.get_view().group_filters.update({key: names}))
    return st.multiselect("Show only", options, placeholder="All groups", select_all=False, **binding)


def clear_group_filters() -> None:
    session.get_view().group_filters.clear()


def get_selected_rows(score_map: ScoreMap) -> Any:
    """Return the indices, among the used rows, of those that are both selected and shown."""
    return score_map.filter_visible_rows(session.get_view().selected_rows)


def select_rows(selection: chart.Selection) -> None:
    """The browser knows only the drawn points, so an outline is resolved here, against every row."""
    view, score_map = session.get_view(), session.get_workspace().loaded.get_cached("map")
    if selection.outlines and score_map:
        view.selected_rows = score_map.find_rows_inside(selection.outlines)
    else:
        view.selected_rows, view.selection_revision = selection.rows, view.selection_revision + 1
    view.row_search = ""
    browser_tab.request_scroll(DETAIL_PANEL_KEY)


def clear_selection() -> None:
    view = session.get_view()
    view.selected_rows, view.selection_revision = (), view.selection_revision + 1


def _get_filter_key(result: Analysis) -> Hashable:
    if cluster_count := results.get_color_cluster_count():
        return hash((result.get_cache_key(Stage.RETENTION), result.recipe.rotation, cluster_count))
    return session.get_view().label_column
