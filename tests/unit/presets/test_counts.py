import numpy as np
import pytest

from pca_core import DataError, Recipe, analyze
from pca_core.presets import has_count_values
from pca_core.sources.factory import to_source
from tests.support.presets import accept_offer, build_changes, correlate, find_offer_name, make_counts
from tests.support.tables import to_frame

DENSE = make_counts(12, 2000, depth=200_000)


@pytest.mark.parametrize(("counts", "normalization"), [(DENSE, "median-ratio"), (make_counts(), "total")])
def test_first_component_is_the_group_effect(counts, normalization):
    offer, result = accept_offer(counts)
    totals = counts.sum(axis=1)
    assert (offer.name, result.recipe.normalization, len(result.columns)) == ("counts", normalization, 500)
    assert f"{totals.min():,} to {totals.max():,}" in offer.sentence
    assert offer.changes == build_changes("counts", counts)
    assert correlate(result.scores["PC1"], np.arange(len(counts)) % 2) > 0.9


def test_first_component_of_sparse_counts_is_not_depth_even_without_groups():
    counts = make_counts(effect=0)
    depths, changes = np.log(counts.sum(axis=1)), build_changes("counts", counts)
    assert correlate(analyze(counts, Recipe(**changes)).scores["PC1"], depths) < 0.3
    assert correlate(analyze(counts, Recipe(**changes | {"pseudocount": 0.5})).scores["PC1"], depths) > 0.6


def test_pseudocount_grows_with_unit_of_counts():
    assert build_changes("counts", DENSE)["pseudocount"] < 10 < build_changes("counts", DENSE * 20)["pseudocount"]


def test_count_that_resembles_sentinel_is_kept():
    counts = make_counts().assign(spike=np.resize([0, 1, 2, 3, 999], 60))
    assert analyze(counts).blanks.incomplete_row_count
    assert not accept_offer(counts)[1].blanks.incomplete_row_count
    assert "keep_codes" not in build_changes("counts", counts, missing_codes={"spike": 999})


def test_negative_column_is_refused_by_name_unless_omitted():
    counts = DENSE.assign(score=-1.0)
    with pytest.raises(DataError, match=r"negative.*“score”"):
        build_changes("counts", counts)
    assert build_changes("counts", counts, without=["score"]) == build_changes("counts", DENSE)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (DENSE, True),
        (DENSE * 0.93, True),
        (np.log2(DENSE + 1), False),
        (DENSE - 1, False),
        (DENSE * 0.93 + 30, False),
        (DENSE.clip(upper=1), False),
        (DENSE.iloc[:, :5].div(DENSE.iloc[:, :5].sum(axis=1), axis=0) * 100, False),
        (DENSE.astype("str"), False),
    ],
    ids=["raw", "estimated", "logged", "negative", "intensities", "presence", "percentages", "text"],
)
def test_has_count_values(frame, expected):
    assert has_count_values(to_source(frame)) is expected


def test_pixels_fractions_and_genes_in_rows_get_no_offer():
    generator = np.random.default_rng(0)
    pixels = to_frame(generator.normal(np.linspace(-150, 150, 64), 120, (200, 64)).clip(0, 255).round())
    assert [find_offer_name(frame) for frame in (pixels, make_counts() * 0.37, DENSE.T.add_prefix("S"))] == [None] * 3
