import numpy as np
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from tests.support.columns import (
    COLUMN_LENGTH,
)
from tests.support.tables import compute_svd_pca, has_note, make_factors, make_noise


def test_missing_and_infinite_values_are_imputed_or_dropped_and_counted():
    table = make_factors(COLUMN_LENGTH, 4)
    table.iloc[1, 0], table.iloc[1, 2], table.iloc[5, 3], table.iloc[9] = np.nan, np.inf, np.nan, np.nan
    incomplete = table.replace(np.inf, np.nan).drop(9)
    imputed, dropped = analyze(table, Recipe(keep=4, missing="mean")), analyze(table, Recipe(keep=4, missing="drop"))
    assert_allclose(imputed.scores, compute_svd_pca(incomplete.fillna(incomplete.mean()))[2], atol=1e-10)
    assert_allclose(dropped.scores, compute_svd_pca(incomplete.dropna())[2], atol=1e-10)
    assert list(dropped.scores.index) == list(incomplete.dropna().index)
    assert has_note(imputed.notes, "3 blank cells in 2 rows") and has_note(imputed.notes, "1 infinite value", "x3")
    assert has_note(imputed.notes, "1 row with no values") and has_note(dropped.notes, "3 rows with blanks")


def test_iterative_imputation_has_lower_error_than_mean():
    complete = make_factors(300, 12)
    is_missing = (make_noise(300, 12, 7) > 1.2).to_numpy()
    errors = {
        method: np.sqrt(
            (
                (analyze(complete.mask(is_missing), Recipe(missing=method)).prepared() - complete).to_numpy()[
                    is_missing
                ]
                ** 2
            ).mean()
        )
        for method in ("mean", "iterative")
    }
    assert errors["iterative"] < 0.7 * errors["mean"]


def test_default_imputation_preserves_rank_of_sparse_row():
    sizes = np.exp(2 * make_noise(100, 1).to_numpy())
    table = sizes * np.linspace(1, 4, 30) * (1 + 0.02 * make_noise(100, 30, 1))
    smallest_index = sizes.argmin()
    table.iloc[smallest_index, :25] = np.nan
    result = analyze(table)
    assert result.scores["PC1"].rank()[smallest_index] <= 5
    assert analyze(table, Recipe(missing="mean")).scores["PC1"].rank()[smallest_index] > 60
    assert has_note(result.notes, "lacks 25 of its 30 values")
