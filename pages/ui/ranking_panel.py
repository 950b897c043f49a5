"""The Ranking view of the Scores page."""

from typing import BinaryIO

import streamlit as st

from pages.ui import bindings, controls, display, downloads, results, session
from pca_core.analysis import Analysis
from pca_core.exploration.ranking import MAX_INDEX, Ranking
from pca_core.recipe import Stage
from pca_core.reporting import sentences
from pca_core.reporting.datasets import write_frames
from pca_core.reporting.ranking import describe_ranking

MAX_LISTED_ROWS = 1000
ORDERS = ("Highest first", "Lowest first")


def render_ranking(result: Analysis) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="bottom")
    with toolbar:
        number = controls.render_component_picker("Rank on", "ranked_component", result, 1, width=130)
        binding = bindings.bind_view("ranking_order", ORDERS[0])
        order = st.segmented_control("Order", ORDERS, required=True, label_visibility="collapsed", **binding)
    key = (result.get_cache_key(Stage.ORIENTATION), number)
    ranking, labels = (
        session.get_or_compute("ranking", key, lambda: Ranking(result, number)),
        results.get_labels(result),
    )
    if not ranking.has_variance:
        display.render_text(f"The rows do not differ on {ranking.component}, so there is nothing to rank.", "notice")
        return
    is_ascending = order == ORDERS[1]

    def write_ranking(file: BinaryIO) -> None:
        write_frames([ranking.tabulate(labels, ascending=is_ascending)], file, "csv")

    with toolbar:
        downloads.render_button("Download all rows", f"{session.get_workspace().file.stem}_ranking.csv", write_ranking)
    display.render_text(sentences.describe_component(result, number), "lead")
    display.render_text(describe_ranking(ranking), "small")
    table = ranking.tabulate(labels, MAX_LISTED_ROWS, is_ascending)
    config = {
        "Rank": st.column_config.NumberColumn(format="localized", width=60),
        "Row": st.column_config.NumberColumn(format="localized", width=70),
        "Index": st.column_config.ProgressColumn(min_value=0, max_value=MAX_INDEX, format="%.1f", color="blue"),
        f"{ranking.component} score": st.column_config.NumberColumn(format="%.4g"),
    }
    st.dataframe(table, hide_index=True, column_config=config, alt="ranking")
    if len(table) < (row_count := result.used_rows.row_count):
        end = "lowest" if is_ascending else "highest"
        st.caption(f"The {len(table):,} {end} of {row_count:,} rows. The download has all.")
