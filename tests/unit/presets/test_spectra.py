import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import zscore

from pca_core import DataError
from tests.support.presets import accept_offer, build_changes, correlate, find_offer_name, make_spectra
from tests.support.tables import compute_svd_pca, make_correlated_blocks, make_noise, to_frame


@pytest.mark.parametrize("template", [None, "{}", "{} nm", "X{}.5", "{} cm-1"])
def test_only_wavelengths_are_normalized(template):
    spectra = make_spectra(template and [template.format(850 + 2 * index) for index in range(100)])
    table = spectra.assign(fat=make_noise(50, 1)["x1"])
    offer, result = accept_offer(table)
    share = correlate(compute_svd_pca(table)[2][:, 0], spectra.mean(axis=1)) ** 2
    assert share > 0.995 and "PC1 is over 99% the row’s overall level" in offer.sentence
    assert result.columns == tuple(spectra.columns)
    expected = compute_svd_pca(zscore(spectra, axis=1, ddof=1), standardize=False)[0]
    np.testing.assert_allclose(result.variance["eigenvalue"][:2], expected[:2])


def test_level_is_not_claimed_when_rows_share_it():
    spectra = make_spectra()
    sentence = accept_offer(spectra.sub(spectra.mean(axis=1) - make_noise(50, 1)["x1"] / 1000, axis=0))[0].sentence
    assert "overall level" not in sentence and "neighbouring columns" in sentence


def test_many_other_columns_give_range_selector():
    table = make_spectra().join(make_noise(50, 8).set_axis(list("abcdefgh"), axis=1))
    assert build_changes("spectra", table)["columns"] == ("V1:V100",)


def test_selected_columns_are_respected():
    table = make_spectra().assign(fat=make_noise(50, 1)["x1"])
    assert build_changes("spectra", table, without=["V1"])["without"] == ("V1", "fat")
    assert build_changes("spectra", table, columns=["V50:"]).keys() == {"normalization", "scaling"}
    assert find_offer_name(table, columns=["V50:"]) is None


@pytest.mark.parametrize(
    "frame",
    [
        make_spectra([str(year) for year in range(1920, 2020)]),
        make_spectra([f"day_{day}" for day in range(100)]),
        make_correlated_blocks(50, (100,)) + np.linspace(0, 9, 100),
        make_noise(50, 100).cumsum(axis=1),
        to_frame(gaussian_filter(make_noise(80, 60).to_numpy(), 6) + np.linspace(0, 1, 60)),
    ],
    ids=["years", "days", "one factor", "random walks", "surface"],
)
def test_other_tables_get_no_offer(frame):
    assert find_offer_name(frame) is None


def test_two_columns_are_refused():
    with pytest.raises(DataError, match="at least 3 wavelength"):
        build_changes("spectra", make_noise(20, 2))
