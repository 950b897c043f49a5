"""Cross-validate the number of components on a bounded sample of the fitted rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.fitting.preparation import Preparation
from pca_core.stats.arrays import sample_indices
from pca_core.stats.cross_validation import compute_prediction_errors, select_component_count
from pca_core.stats.scaling import Scaling

MAX_CELLS, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS, MAX_SAMPLE_COLUMNS = 1_000_000, 1000, 20_000, 5000


@dataclass(frozen=True, eq=False)
class CrossValidation:
    count: int  # the components that it selects, which may be none
    errors: pd.Series  # by component count from 0: the squared error, relative to that of the columns' means
    row_count: int  # of the sample
    column_count: int


def cross_validate(preparation: Preparation, scaling: Scaling) -> CrossValidation:
    """A stream is read once more."""
    pipeline, blanks, column_count = preparation.pipeline, preparation.blanks, len(preparation.columns)
    if pipeline.category_blocks:
        raise DataError("Cross-validation does not apply to categories, whose levels give each other away.")
    usable_count, sample_size = blanks.statistics.row_count, MAX_CELLS // column_count
    row_count = usable_count + blanks.dropped_row_count
    # Dropped rows are among the features, so the sample allows for them.
    sample_size = min(max(sample_size, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS) * row_count // usable_count
    values = pipeline.clean(preparation.features.read_rows(sample_indices(row_count, sample_size), preparation.columns))
    rows = np.flatnonzero(pipeline.imputation.find_usable_rows(np.isnan(values)))
    columns = sample_indices(column_count, min(MAX_CELLS // min(len(rows), MIN_SAMPLE_ROWS), MAX_SAMPLE_COLUMNS))
    table = scaling.transform(values)[np.ix_(rows, columns)]
    # Squared errors are squared again for their standard error, which must stay within double precision.
    errors = compute_prediction_errors(table / scaling.scaled_std_dev[columns].max())
    totals = errors.sum(axis=0)
    curve = pd.Series(totals / totals[0] if totals[0] else 1.0, pd.RangeIndex(len(totals), name="components"))
    return CrossValidation(select_component_count(errors, len(columns)), curve.rename("error"), *table.shape)
