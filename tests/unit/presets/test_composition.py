import numpy as np
import pandas as pd
import pytest

from pca_core import DataError
from tests.support.presets import accept_offer, build_changes, find_offer_name, make_concentrations, make_shares
from tests.support.tables import compute_svd_pca, to_frame


@pytest.mark.parametrize("total", [1, 100, 1440])
def test_only_parts_are_transformed(total):
    parts = make_shares(total) + total * 1e-4
    offer, result = accept_offer(parts.assign(depth=np.random.default_rng(1).normal(50, 9, len(parts))))
    expected = compute_svd_pca(np.log(parts).sub(np.log(parts).mean(axis=1), axis=0), standardize=False)[0]
    assert f"5 columns add up to about {total:,} a row" in offer.sentence
    assert result.columns == tuple(parts.columns) and "pseudocount" not in offer.changes
    np.testing.assert_allclose(result.variance["eigenvalue"][:4], expected[:4])


def test_zeros_get_half_the_smallest_positive_value():
    shares = make_shares(20).round()
    assert (shares == 0).any(axis=None) and build_changes("composition", shares)["pseudocount"] == 0.5


def test_dilution_sentence_states_measured_share():
    table = make_concentrations()
    share = np.corrcoef(compute_svd_pca(table)[2][:, 0], np.exp(np.log(table).mean(axis=1)))[0, 1] ** 2
    offer, result = accept_offer(table)
    assert offer.sentence.startswith(f"PC1 is {'over 99%' if share >= 0.995 else f'{share:.0%}'} the row’s overall")
    assert result.recipe.normalization == "clr"


@pytest.mark.parametrize(
    "frame",
    [
        make_concentrations(level_spread=0.5, ratio_spread=0.05),
        make_concentrations(level_spread=0),
        to_frame(np.random.default_rng(0).normal(25, 0.2, (80, 4))),
        pd.get_dummies(np.random.default_rng(0).choice(list("abcd"), 80), dtype=int),
    ],
    ids=["body sizes", "no common level", "sum near 100 by chance", "indicators"],
)
def test_other_tables_get_no_offer(frame):
    assert find_offer_name(frame) is None


def test_negative_part_is_refused_by_name():
    with pytest.raises(DataError, match=r"negative.*“x2”"):
        build_changes("composition", make_concentrations().eval("x2 = -x2"))
