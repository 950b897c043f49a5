import numpy as np
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.exploration import columns
from tests.support.tables import make_noise


def test_column_table_histogram_and_correlations_match_data():
    factors, residuals = make_noise(200, 2, 1).to_numpy(), make_noise(200, 4)
    table = (0.3 * residuals + factors[:, [0, 1, 0, 1]] * [1, 1, -1, 1] + 50).assign(name="n")
    table.iloc[0, 1] = np.nan
    result = analyze(table, Recipe(missing="mean"))
    column_table = columns.tabulate_columns(result)
    assert column_table["blanks"].tolist() == [0, 1, 0, 0, 0] and column_table["status"].iloc[-1] == "no: text"
    assert_allclose(column_table.iloc[:4][["high", "mean"]].T, [table.iloc[:, :4].max(), table.iloc[:, :4].mean()])
    assert_allclose(column_table.iloc[:4][["scaled_mean", "scaled_std_dev"]], [[0, 1]] * 4, atol=1e-9)
    assert columns.compute_histogram(result, "x2")[1].sum() == 199
    matrix = columns.compute_correlations(result)
    assert set(matrix.index[:2]) in ({"x1", "x3"}, {"x2", "x4"})
    assert_allclose(matrix, result.prepared()[matrix.index].corr())
