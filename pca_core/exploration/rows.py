"""Per-column contrasts and score terms of selected rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pca_core.projection import Projection
from pca_core.recipe import Recipe
from pca_core.stats.arrays import Floats, Indices, compute_column_sums, compute_squared_norms, find_largest
from pca_core.utils.text import format_count, make_unique_names

MAX_TERMS = 12


def find_used_indices(analysis: Projection, table_rows: Sequence[int] | Indices) -> Indices:
    """Convert `table_rows` to indices among the used rows, skipping rows without scores."""
    row_indices, requested = analysis.used_rows.row_indices, np.unique(np.asarray(table_rows, np.intp))
    matches = np.minimum(np.searchsorted(row_indices, requested), len(row_indices) - 1)
    return matches[row_indices[matches] == requested]


def exclude_rows(analysis: Projection, rows: Indices | list[int], invert: bool = False) -> Recipe:
    """Return a Recipe that also excludes the used `rows`, or all other rows if `invert` is set."""
    row_indices = analysis.used_rows.row_indices
    excluded = np.delete(row_indices, rows) if invert else row_indices[rows]
    return replace(analysis.recipe, exclude=(*analysis.recipe.exclude, *excluded.tolist()))


def compute_contrast(analysis: Projection, rows: Indices) -> pd.Series:
    """Return the mean of the used `rows` minus that of the others, in standard deviations, by descending magnitude."""
    if not 0 < len(rows) < (row_count := analysis.used_rows.row_count):
        return pd.Series(dtype=float)
    scaling, pipeline = analysis.components.scaling, analysis.components.pipeline

    def compute_sums(block: Floats) -> Floats:
        centered = pipeline.transform(block) - scaling.center
        return np.array([compute_column_sums(centered), compute_squared_norms(centered.T)])

    offset, std_dev = scaling.remainder, scaling.std_dev
    if analysis.rejected_row_count:
        # The scaling describes only the inliers.
        offset, squares = analysis.used_rows.reduce(compute_sums, analysis.column_indices) / row_count
        std_dev = np.sqrt((squares - offset**2) * row_count / (row_count - 1))
    sums = analysis.used_rows.take_rows(rows).reduce(compute_sums, analysis.column_indices)[0]
    # The mean of the others follows from that of all rows and that of `rows`.
    return sort_by_magnitude((sums / len(rows) - offset) / std_dev * row_count / (row_count - len(rows)), analysis)


def compute_score_terms(analysis: Projection, row: int, number: int) -> pd.DataFrame:
    """Split the score of `row` into value × weight terms. Terms beyond MAX_TERMS are summed, to preserve the total."""
    values = get_scaled_row(analysis, row)
    weights = analysis.extend_components([number]).get_weights([number])[:, 0]
    terms = pd.DataFrame({"value": values, "weight": weights, "term": values * weights}, index=analysis.columns)
    terms = terms.iloc[find_largest(np.abs(values * weights), len(terms))]
    if len(terms) <= MAX_TERMS + 1:
        return terms
    label = format_count(len(terms) - MAX_TERMS, "other column")
    remainder = pd.DataFrame({"term": [terms["term"].iloc[MAX_TERMS:].sum()]}, index=[label])
    return pd.concat([terms.iloc[:MAX_TERMS], remainder])


def tabulate_rows(
    analysis: Projection, rows: Indices, numbers: Sequence[int], max_columns: int | None = None
) -> pd.DataFrame:
    """Return the row number, the scores on `numbers` and the original values of the used `rows`."""
    subset = analysis.take_rows(rows)
    row_indices = subset.used_rows.row_indices
    original, scores = analysis.table.frame.iloc[row_indices, :max_columns], subset.project(numbers)
    parts = [pd.DataFrame({"Row": row_indices + 1}), scores.reset_index(drop=True), original.reset_index(drop=True)]
    result = pd.concat(parts, axis=1)
    return result.set_axis(make_unique_names(map(str, result.columns)), axis=1)


def get_scaled_row(analysis: Projection, row: int) -> Floats:
    return analysis.components.scaling.transform(analysis.take_rows(np.array([row])).sample_values())[0]


def sort_by_magnitude(values: Floats, analysis: Projection) -> pd.Series:
    return pd.Series(values, index=analysis.columns).iloc[find_largest(np.abs(values), len(values))]
