import re

import numpy as np
import pytest

from pca_core import Recipe, analyze
from pca_core.exploration.composition import summarize_composition
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.exploration.rows import compute_contrast
from pca_core.reporting.groups import describe_contrast
from pca_core.reporting.sentences import describe_component
from tests.support.curves import WAVELENGTHS, make_spectra, make_yields
from tests.support.tables import make_correlated_blocks, make_factors, make_noise

NUMBERED_NAMES = [f"V{number}" for number in range(1, len(WAVELENGTHS) + 1)]


@pytest.mark.parametrize("fields", [{}, {"normalization": "snv"}, {"derivative": 2}, {"max_features": 40}])
def test_find_ordered_columns_holds_after_each_step(fields):
    table = make_spectra(NUMBERED_NAMES).assign(fat=make_noise(80, 1, 7)["x1"])
    result = analyze(table, Recipe(**fields))
    assert find_ordered_columns(result).names == [name for name in result.columns if name != "fat"]
    assert find_ordered_columns(analyze(make_noise(80, 200), Recipe(**fields))) is None


def test_find_ordered_columns_rejects_factors_and_blocks():
    for table in (make_factors(200, 20), make_correlated_blocks(200, (10, 10)), make_correlated_blocks(200, (5,) * 5)):
        assert find_ordered_columns(analyze(table)) is None


def test_find_ordered_columns_covers_wide_table():
    table = make_noise(30, 1000).cumsum(axis=1)
    assert find_ordered_columns(analyze(table)).names == table.columns.tolist()


@pytest.mark.parametrize("step", [1, -1])
def test_describe_component_names_ranges_that_correlate(step):
    table = make_spectra().iloc[:, ::step]
    result = analyze(table, Recipe(keep=2))
    sentence, composition = describe_component(result, 2), summarize_composition(result, 2)
    (high,), (low,) = composition.positive_phrases, composition.negative_phrases
    assert sentence == f"High PC2 means high values from {high}, and low values from {low}."
    correlations = table.corrwith(result.scores["PC2"])
    for sign, phrase in ((1, high), (-1, low)):
        names = correlations.index[sign * correlations >= correlations.abs().max() / 2]
        assert re.sub("[, ]|nm", "", phrase) == f"{names[0][:4]}to{names[-1][:4]}"
    assert "overall level" in describe_component(result, 1)


def test_describe_component_names_other_columns_and_maturities():
    table = make_spectra()
    result = analyze(table.assign(fat=table["1100 nm"] - table["1300 nm"]))
    assert " nm and in fat, and low values from " in describe_component(result, 2)
    sentence = describe_component(analyze(make_yields(), Recipe(difference="absolute")), 2)
    assert "from 1M to" in sentence and "to 30Y" in sentence


def test_composition_phrases_are_names_without_order():
    composition = summarize_composition(analyze(make_factors(200, 6)), 1)
    assert composition.positive_phrases == composition.positive_columns != []
    assert composition.negative_phrases == composition.negative_columns


def test_describe_contrast_ranges_names_planted_range():
    table = make_noise(400, 30).set_axis(map(str, range(1990, 2020)), axis=1)
    table.loc[:99, "1995":"2000"] += 3
    table.loc[:99, "2010"] -= 3
    result = analyze(table)
    sentence = describe_contrast("A", compute_contrast(result, np.arange(100)), ordered=find_ordered_columns(result))
    assert sentence == "A, against the rest: higher values from 1995 to 2000, and lower values in 2010."
