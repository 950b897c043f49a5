"""The used rows as curves over their ordered columns."""

from dataclasses import dataclass

import numpy as np

from pca_core.exploration.labels import Groups, Labels, get_row_names
from pca_core.exploration.ordered_columns import OrderedColumns
from pca_core.projection import Projection
from pca_core.stats.arrays import Floats, sample_indices

MAX_CURVES, MIN_CURVES, MAX_CELLS = 100, 20, 2_000_000
MIN_GROUP_CURVES = 3


@dataclass(frozen=True, eq=False)
class RowCurves:
    values: Floats  # (rows, used columns), before imputation and scaling
    names: list[str]
    labels: Labels | None


def sample_row_curves(result: Projection, ordered: OrderedColumns, labels: Labels | None) -> RowCurves:
    """Return a seeded sample of the used rows, with a few from every group that has a color."""
    count = int(np.clip(MAX_CELLS // len(ordered.columns), MIN_CURVES, MAX_CURVES))
    rows = sample_indices(result.used_rows.row_count, count)
    if isinstance(labels, Groups):
        labels = labels.merge_small_groups()
        for code in np.flatnonzero(np.bincount(labels.codes[rows], minlength=len(labels.names)) < MIN_GROUP_CURVES):
            members = np.flatnonzero(labels.codes == code)
            rows = np.union1d(rows, members[sample_indices(len(members), MIN_GROUP_CURVES)])
    return RowCurves(result.take_rows(rows).read_observed(), get_row_names(result, rows), labels and labels.take(rows))
