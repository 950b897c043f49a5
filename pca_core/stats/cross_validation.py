"""Predict each cell of held-out rows from the row's other cells, with each number of components."""

from functools import partial

import numpy as np

from pca_core.stats.arrays import Floats, Mask, compute_squared_norms, create_generator
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.scaling import get_identity_scale
from pca_core.utils.threads import map_threads

FOLD_COUNT, MAX_COMPONENTS = 10, 50
# A component must remove this share of one column's error. Less comes from unequal noise among the columns.
MIN_GAIN = 0.1
# Of a column's variance. It keeps the prediction defined where the components reproduce a column exactly.
RELATIVE_NOISE_FLOOR = 1e-8


def compute_prediction_errors(table: Floats) -> Floats:
    """Return each row's sum of squared errors with 0, 1, 2, … components. `table` is Z, with NaN for each blank."""
    row_count, column_count = table.shape
    folds = create_generator().permutation(row_count) % FOLD_COUNT
    is_held_out = [folds == fold for fold in range(min(FOLD_COUNT, row_count))]
    max_count = min(MAX_COMPONENTS, column_count - 1, int(np.count_nonzero(folds)) // 2)
    results = map_threads(partial(_predict_fold, table, max_count), is_held_out)
    errors = np.empty((row_count, max_count + 1))
    errors[np.argsort(folds, kind="stable")] = np.vstack(results)
    return errors


def select_component_count(errors: Floats, column_count: int) -> int:
    """Return the smallest count whose error exceeds the lowest by at most a standard error and MIN_GAIN for each."""
    means = errors.mean(axis=0)
    best = int(means.argmin())
    standard_errors = (errors - errors[:, [best]]).std(axis=0, ddof=1) / np.sqrt(len(errors))
    tolerances = MIN_GAIN * means[best] / column_count * np.maximum(best - np.arange(len(means)), 0)
    return int(np.argmax(means - means[best] <= standard_errors + tolerances + RELATIVE_NOISE_FLOOR * means[0]))


def _predict_fold(table: Floats, max_count: int, is_held_out: Mask) -> Floats:
    is_observed = ~np.isnan(table)
    training_counts = np.maximum(np.count_nonzero(is_observed[~is_held_out], axis=0), 1)
    # Blanks take the mean: a fill from the rest of the row would carry a cell into its own prediction.
    centered = np.where(is_observed, table - np.nansum(table[~is_held_out], axis=0) / training_counts, 0)
    scaling, spectrum = decompose_rows(centered, get_identity_scale, (~is_held_out).astype(np.intp))
    rank = min(max_count, spectrum.rank)
    vectors, rows, is_scored = spectrum.get_weights(rank), centered[is_held_out], is_observed[is_held_out]
    # Mean fills shrink a column's covariances, and so its predictions, by its observed share.
    observed_shares = training_counts / np.count_nonzero(~is_held_out)
    errors = [compute_squared_norms(rows)]
    for count in range(1, rank + 1):
        predicted = predict_cells(rows, vectors[:, :count], spectrum.eigenvalues, scaling.std_dev**2)
        errors.append(compute_squared_norms((rows - predicted / observed_shares) * is_scored))
    return np.column_stack(errors + errors[-1:] * (max_count - rank))


def predict_cells(rows: Floats, vectors: Floats, eigenvalues: Floats, variances: Floats) -> Floats:
    """Return each cell's expected value, given the other cells of its centered row, under Σ = W·W' + diag(ψ).

    W = V·√(λ - σ²) is the pattern of probabilistic PCA, where σ² is the mean of the `eigenvalues` beyond `vectors`.
    ψ is the part of `variances` that `vectors` leave, divided by one minus the column's leverage.
    """
    column_count, count = vectors.shape
    leading, mean_noise = eigenvalues[:count], eigenvalues[count:].sum() / (column_count - count)
    noise = (variances - vectors**2 @ leading) / np.maximum(1 - compute_squared_norms(vectors), RELATIVE_NOISE_FLOOR)
    noise = np.maximum(noise, RELATIVE_NOISE_FLOOR * np.maximum(variances, RELATIVE_NOISE_FLOOR * leading[0]))
    noise_std_devs = np.sqrt(np.maximum(noise, np.finfo(float).tiny))[:, None]
    pattern = vectors * np.sqrt(np.maximum(leading - mean_noise, 0)) / noise_std_devs
    # A, where A·A' = U·(U'U + I)⁻¹·U' for the whitened pattern U. The leave-one-out identity of ridge regression
    # then removes each cell from its own fit.
    factor = pattern @ np.linalg.inv(np.linalg.cholesky(pattern.T @ pattern + np.eye(count))).T
    leverages = compute_squared_norms(factor)
    fitted = rows @ (factor / noise_std_devs) @ (factor * noise_std_devs).T
    return (fitted - leverages * rows) / np.maximum(1 - leverages, np.finfo(float).eps)
