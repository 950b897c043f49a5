import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from pca_core.stats.curves import are_rows_smooth, decimate_curves, find_high_ranges
from tests.support.curves import make_spectra
from tests.support.tables import make_factors, make_noise


@pytest.mark.parametrize("seed", range(5))
def test_are_rows_smooth_accepts_only_curves(seed):
    generator, spectra = np.random.default_rng(seed), make_spectra(seed=seed).to_numpy()
    assert are_rows_smooth(spectra)
    assert are_rows_smooth(np.where(generator.random(spectra.shape) < 0.1, np.nan, spectra))
    assert are_rows_smooth(make_noise(80, 40, seed).to_numpy().cumsum(axis=1))
    images = gaussian_filter(generator.normal(size=(80, 16, 16)), (0, 2, 2)).reshape(80, -1)
    tight_blocks = np.repeat(generator.normal(size=(80, 4)), 10, axis=1) + 0.05 * make_noise(80, 40, seed)
    shuffled, factors = generator.permutation(spectra, axis=1), make_factors(80, 20, seed=seed, structure=seed)
    for table in (make_noise(80, 20, seed), factors, tight_blocks, images, shuffled, np.ones((80, 20))):
        assert not are_rows_smooth(np.asarray(table))


def test_find_high_ranges_bridges_shallow_dips_but_no_gap():
    values = np.array([0.8, 1, 0.8, 1, 0.2, 1, 1, 1, 0.8])
    assert find_high_ranges(values, np.arange(9), 1).tolist() == [[1, 3], [5, 7]]
    assert find_high_ranges(values, np.array([0, 1, 2, 3, 4, 5, 6, 9, 10]), 1).tolist() == [[1, 3], [5, 6], [7, 7]]
    assert find_high_ranges(values, np.arange(9), 2).tolist() == []


def test_decimate_curves_keeps_ends_and_spikes():
    values, spikes = make_noise(100_003, 2).to_numpy(copy=True), np.arange(500, 100_000, 997)
    values[spikes, spikes % 2] = np.where(spikes % 3, 20, -20)
    values[1000:1400, 0] = np.nan
    kept = decimate_curves(values, 2000)
    assert len(kept) <= 2002 and {0, 100_002, *spikes} <= set(kept)
