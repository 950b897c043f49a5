"""When the robust fit is offered."""

from dataclasses import replace

import numpy as np
import pytest

from pca_core import analyze
from pca_core.fitting import distortion
from tests.support.tables import compute_svd_pca, has_note, make_factors, make_noise


def get_method_actions(result):
    return [action for note in result.notes for action in note.actions if "method" in action.changes]


def test_offer_quotes_shares_and_leads_to_robust_fit_and_back():
    table = make_factors(200, 6)
    table[:10] += 100
    result, spectra = analyze(table), [compute_svd_pca(part)[0] for part in (table, table[10:])]
    assert has_note(result.notes, "bend the components", *(f"{spectrum[0] / 6:.0%}" for spectrum in spectra))
    (offer,) = get_method_actions(result)
    robust = result.with_recipe(replace(result.recipe, **offer.changes))
    assert robust.rejected_row_count == 10
    assert [action.changes for action in get_method_actions(robust)] == [{"method": "classical"}]


def test_outlier_that_changes_little_gets_no_offer():
    table = make_factors(5000, 6)
    table.loc[3, "x2"] += 25
    result = analyze(table)
    assert result.outliers()["outlier"][3] and not get_method_actions(result)


def test_long_tails_get_no_offer():
    assert not get_method_actions(analyze(np.exp(make_factors(500, 6) / 3)))


def test_screen_detects_single_outlier_outside_its_sample():
    table = make_factors(50_000, 4, (3,))
    table.loc[7, "x1"] = 1e6 + 0.5
    result = analyze(table)
    assert 7 not in result.sample_rows(4 * distortion.SCREEN_ROWS).index
    assert get_method_actions(result)


@pytest.mark.parametrize("table", [make_factors(3000, 8), make_noise(400, 900)])
def test_normal_table_needs_no_robust_fit_to_check(table, monkeypatch):
    monkeypatch.delattr(distortion, "split_rows")
    assert analyze(table).fit.distortion is None
