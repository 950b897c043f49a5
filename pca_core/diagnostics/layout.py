"""Recognize a table that should be reshaped before it is fitted."""

from typing import Any, NamedTuple

import numpy as np

from pca_core.analysis import Analysis
from pca_core.readers.pivot_suggestion import PIVOT_ADVICE, describe_pivot, suggest_pivot

MIN_FEATURE_ROWS, MIN_SAMPLE_COLUMNS, MAX_SAMPLE_COLUMNS = 2000, 4, 1000
MIN_PEAK_RATIO, MAX_DEPTH_RATIO, MIN_SHARED_VARIANCE = 100, 20, 0.5


class Reshaping(NamedTuple):
    sentence: str
    advice: str  # for Python and the command line
    label: str  # of the dashboard's button
    options: dict[str, Any]  # for reading the file again


def suggest_reshaping(analysis: Analysis) -> Reshaping | None:
    if pivot := suggest_pivot(analysis.table.frame):
        return Reshaping(describe_pivot(pivot), PIVOT_ADVICE, "Make it wide", {"pivot": pivot})
    if _has_samples_in_columns(analysis):
        sentence = (
            f"These look like counts of {analysis.table.row_count:,} genes or species in {len(analysis.columns):,} "
            "samples. The samples are in the columns, and the map would usually compare those."
        )
        return Reshaping(sentence, "To do so, transpose the table.", "Transpose it", {"transpose": True})
    return None


def _has_samples_in_columns(analysis: Analysis) -> bool:
    """Samples hold whole counts of like totals, which a few shared features dominate."""
    table, column_count = analysis.table, len(analysis.columns)
    if table.row_count < MIN_FEATURE_ROWS or not MIN_SAMPLE_COLUMNS <= column_count <= MAX_SAMPLE_COLUMNS:
        return False
    if "transpose" in table.reading_options or analysis.recipe.has_preparation or analysis.recipe.categorical:
        return False
    statistics = analysis.blanks.statistics
    if (statistics.minimum != 0).any() or (statistics.maximum < MIN_PEAK_RATIO * statistics.mean).any():
        return False
    has_like_totals = statistics.total.max() <= MAX_DEPTH_RATIO * statistics.total.min()
    values = analysis.features.head[:, analysis.column_indices]
    is_shared = analysis.variance["share"].iloc[0] >= MIN_SHARED_VARIANCE
    return bool(has_like_totals and is_shared and not (np.floor(values) < values).any())
