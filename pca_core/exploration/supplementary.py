"""Put the rows that were excluded, or that fail a condition, on the fitted axes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pca_core.fitting.preparation import add_imputer
from pca_core.projection import Projection
from pca_core.stats.arrays import Floats, Indices


def find_supplementary_rows(analysis: Projection) -> Indices:
    """Return the sorted table indices of the excluded and the filtered rows."""
    return np.union1d(analysis.filtered_rows, np.array(analysis.excluded_rows, np.intp))


def compute_supplementary_scores(analysis: Projection) -> pd.DataFrame:
    """Return the kept scores of every supplementary row, with the input's index."""
    rows, numbers = find_supplementary_rows(analysis), analysis.components.kept_numbers
    index = analysis.table.frame.index[rows] if len(rows) else None
    return pd.DataFrame(project_table_rows(analysis, rows, numbers), index, analysis.components.get_names(numbers))


def project_table_rows(analysis: Projection, rows: Indices, numbers: Sequence[int]) -> Floats:
    """Return the scores of the sorted table `rows`, as a saved model gives them, or NaN where a step fails."""
    if not len(rows):
        return np.empty((0, len(numbers)))
    components, columns = analysis.extend_components(numbers), analysis.column_indices
    pipeline, weights = components.pipeline, components.get_weights(numbers)
    source = analysis.features.require_rows("Scoring rows outside the fit").all_rows.take_rows(rows)

    def count_blanks(block: Floats) -> int:
        is_missing = np.isnan(pipeline.clean(block, is_strict=False))
        return int(is_missing[pipeline.imputation.find_usable_rows(is_missing)].sum())

    # A fit of complete rows has no imputer yet.
    if not analysis.blanks.incomplete_row_count and source.reduce(count_blanks, columns):
        pipeline = add_imputer(pipeline, analysis.used_rows, analysis.used_rows.row_count)

    def project_block(block: Floats) -> Floats:
        cleaned, scores = pipeline.clean(block, is_strict=False), np.full((len(block), len(numbers)), np.nan)
        if (is_usable := pipeline.imputation.find_usable_rows(np.isnan(cleaned))).any():
            scores[is_usable] = components.scaling.project(pipeline.imputation.transform(cleaned[is_usable]), weights)
        return scores

    return source.transform(project_block, columns, len(numbers))
