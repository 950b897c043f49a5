import numpy as np

from pca_core import analyze
from tests.support.tables import has_note, to_frame


def test_transposing_is_suggested_only_for_counts_with_samples_in_columns():
    generator = np.random.default_rng(0)
    abundances = generator.lognormal(2, 2.5, (6000, 1))
    counts = to_frame(generator.poisson(abundances * generator.uniform(0.5, 2, 8)))
    assert has_note(analyze(counts).notes, "6,000 genes or species in 8 samples", "transpose")
    unrelated = to_frame(generator.poisson(generator.lognormal(2, 2.5, (6000, 8))))
    for table in (unrelated, counts * np.logspace(0, 7, 8), counts / 7, counts.head(300), counts.clip(upper=50)):
        assert not has_note(analyze(table).notes, "transpose")
