from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, analyze_stream
from pca_core.diagnostics.adequacy import assess_adequacy
from tests.support.questionnaire import PSYCH_RESULTS, read_questionnaire
from tests.support.tables import make_factors, make_noise, to_frame


def get_bartlett(adequacy):
    return [adequacy.bartlett_chi2, adequacy.bartlett_df, adequacy.bartlett_p_value]


def assert_matches_psych(adequacy):
    assert adequacy.reason is None and adequacy.kmo == pytest.approx(PSYCH_RESULTS["kmo"])
    assert_allclose(adequacy.kmo_by_column.sort_index(), PSYCH_RESULTS["kmo_by_column"])
    assert_allclose(get_bartlett(adequacy), PSYCH_RESULTS["bartlett"], rtol=1e-6)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_adequacy_matches_psych_in_any_units_and_column_order(scaling):
    table = read_questionnaire() * np.logspace(-4, 4, 12)
    recipe = Recipe(scaling=scaling, columns=list(table)[::-1])
    assert_matches_psych(assess_adequacy(analyze(make_noise(200, 1).join(table), recipe)))


@pytest.mark.usefixtures("small_chunks")
def test_streamed_adequacy_uses_all_rows(tmp_path):
    table = make_factors(6000, 7).sort_values("x1")
    table.to_csv(tmp_path / "t.csv", index=False)
    streamed, in_memory = assess_adequacy(analyze_stream(tmp_path / "t.csv")), assess_adequacy(analyze(table))
    assert_allclose(streamed.kmo_by_column, in_memory.kmo_by_column, rtol=1e-9)
    assert_allclose(get_bartlett(streamed), get_bartlett(in_memory), rtol=1e-9)


def test_bartlett_matches_psych_on_unrelated_columns():
    table = read_questionnaire().loc[:29, ["b1", "c1", "c2"]]
    table["c2"] *= np.tile([1, -1], 15)
    assert_allclose(get_bartlett(assess_adequacy(analyze(table))), PSYCH_RESULTS["unrelated_bartlett"])


def test_orthogonal_design_has_limiting_values():
    adequacy = assess_adequacy(analyze(to_frame(np.array(list(product([0.5, 1.5, 2.5], repeat=3))))))
    assert_allclose([adequacy.kmo, *adequacy.kmo_by_column, adequacy.bartlett_p_value], [0.5] * 4 + [1])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (read_questionnaire().eval("d = a1 + b2"), "among “a1”, “b2” and “d”."),
        (make_noise(20, 20), "20 rows for 20 columns"),
        (make_noise(10, 30_000), "10 rows for 30,000 columns"),
    ],
)
def test_singular_matrix_has_reason_and_no_numbers(table, cause):
    fields = vars(assess_adequacy(analyze(table))).copy()
    assert cause in fields.pop("reason") and set(fields.values()) == {None}
