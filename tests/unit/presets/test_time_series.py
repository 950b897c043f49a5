import numpy as np
import pandas as pd
import pytest

from tests.support.presets import accept_offer, build_changes, find_offer_name, make_prices, make_returns
from tests.support.tables import compute_svd_pca, make_correlated_blocks

DATES = pd.date_range("2020-01-01", periods=300).strftime("%Y-%m-%d")
CORRELATED = make_correlated_blocks(300, (4,)) + 3 * make_correlated_blocks(300, (1,)).to_numpy()
PANEL = pd.concat(
    [(make_prices(30) * size).assign(country=f"C{size}", year=range(1990, 2020)) for size in range(1, 9)],
    ignore_index=True,
)


@pytest.mark.parametrize(
    ("frame", "time"),
    [
        (make_prices(), None),
        (make_prices().assign(time=1991.496 + np.arange(300) / 260), "time"),
        (make_prices().assign(day=DATES).iloc[::-1], "day"),
        (make_prices().assign(day=DATES).sample(frac=1, random_state=0), "day"),
    ],
    ids=["file order", "decimal years", "newest first", "shuffled"],
)
def test_prices_become_their_log_returns(frame, time):
    offer, result = accept_offer(frame)
    assert offer.sentence.startswith("All 4 columns drift") and offer.changes.get("time") == time
    np.testing.assert_allclose(result.variance["eigenvalue"], compute_svd_pca(make_returns()[1:])[0])


def test_negative_values_and_rates_get_absolute_differences():
    for frame in (make_returns().cumsum(), make_prices().add_prefix("yield_")):
        assert build_changes("time-series", frame) == {"difference": "absolute"}


@pytest.mark.parametrize(
    "frame",
    [
        make_returns().assign(day=DATES),
        CORRELATED.sort_values("x1"),
        CORRELATED.sort_values("x1").drop(columns="x1"),
        pd.concat([CORRELATED[start::3].sort_values("x1") for start in range(3)]),
        CORRELATED + np.repeat([0, 40, 80], 100)[:, None],
        PANEL,
        PANEL.sort_values("year"),
    ],
    ids=["stationary", "sorted", "sort key omitted", "sorted in groups", "groups", "panel", "panel by year"],
)
def test_other_tables_get_no_offer(frame):
    assert find_offer_name(frame) is None
