import numpy as np
from numpy.testing import assert_allclose

from pca_core.stats.cross_validation import compute_prediction_errors, predict_cells, select_component_count
from tests.support.tables import compute_svd_pca, make_factors, make_noise


def test_predictions_match_conditional_means_and_ignore_own_cell():
    training, rows = make_factors(80, 7), make_factors(5, 7, seed=1).to_numpy(copy=True)
    (eigenvalues, weights, scores), variances = compute_svd_pca(training, False), training.var().to_numpy()
    vectors = weights[:, :2]
    noise = (scores[:, 2:] @ weights[:, 2:].T).var(axis=0, ddof=1) / (weights[:, 2:] ** 2).sum(axis=1)
    covariance = vectors * (eigenvalues[:2] - eigenvalues[2:].mean()) @ vectors.T + np.diag(noise)
    actual = predict_cells(rows, vectors, eigenvalues, variances)
    for column in range(7):
        others = np.arange(7) != column
        coefficients = np.linalg.solve(covariance[np.ix_(others, others)], covariance[others, column])
        assert_allclose(actual[:, column], rows[:, others] @ coefficients)
    rows[:, 3] += 1000
    assert_allclose(predict_cells(rows, vectors, eigenvalues, variances)[:, 3], actual[:, 3])


def test_error_without_components_uses_other_rows_means_and_skips_blanks():
    table = make_noise(10, 4).mask(make_noise(10, 4, 1) > 1)
    expected = [((table.loc[row] - table.drop(row).mean()) ** 2).sum() for row in range(10)]
    assert_allclose(compute_prediction_errors(table.to_numpy())[:, 0], expected)


def test_components_raise_error_on_noise():
    totals = compute_prediction_errors(make_noise(100, 12).to_numpy()).sum(axis=0)
    assert totals.argmin() == 0 and totals[-1] > 1.05 * totals[0]


def test_exact_rank_is_selected():
    table = make_noise(60, 3).to_numpy() @ make_noise(3, 9, 1).to_numpy()
    assert select_component_count(compute_prediction_errors(table), 9) == 3
