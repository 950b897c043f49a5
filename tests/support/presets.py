"""Seeded tables of the kinds that the presets recognize."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pca_core import Recipe, analyze
from pca_core.presets import PRESETS, find_offer
from pca_core.sources.factory import to_source
from tests.support.tables import make_correlated_blocks, make_noise, to_frame


def build_changes(name, frame, **fields):
    return PRESETS[name].build_changes(to_source(frame), Recipe(**fields))


def find_offer_name(frame, **fields):
    offer = find_offer(analyze(frame, Recipe(**fields)))
    return offer and offer.name


def accept_offer(frame, **fields):
    """Return the offer, and the analysis with its changes."""
    plain = analyze(frame, Recipe(**fields))
    offer = find_offer(plain)
    return offer, plain.with_recipe(replace(plain.recipe, **offer.changes))


def correlate(first, second):
    return abs(np.corrcoef(first, second)[0, 1])


def make_counts(row_count=60, column_count=800, depth=400, effect=1.0):
    """Return counts whose row totals vary tenfold from `depth`. `effect` separates the odd rows from the even ones."""
    generator = np.random.default_rng(0)
    logs = generator.normal(0, 2, column_count) + generator.normal(0, 0.5, (row_count, column_count))
    logs[1::2] += effect * generator.normal(size=column_count) * (generator.random(column_count) < 0.3)
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    return to_frame(generator.poisson(shares * depth * 10 ** generator.random((row_count, 1))))


def make_shares(total=100):
    return to_frame((np.random.default_rng(0).dirichlet([8, 4, 3, 2, 2], 80) * total).round(3))


def make_concentrations(level_spread=0.8, ratio_spread=0.5):
    generator = np.random.default_rng(0)
    logs = generator.normal(4, 1.5, 30) + generator.normal(0, level_spread, (70, 1))
    return to_frame(np.exp(logs + generator.normal(0, ratio_spread, logs.shape)))


def make_spectra(names=None):
    generator, positions = np.random.default_rng(0), np.linspace(0, 1, 100)
    bands = np.exp(-(((positions - np.array([[0.2], [0.5], [0.8]])) / 0.1) ** 2))
    values = generator.normal(1, 0.1, (50, 3)) @ bands + generator.normal(3, 0.5, (50, 1))
    return pd.DataFrame(values, columns=names or [f"V{number}" for number in range(1, 101)])


def make_items(row_count=300):
    """Return 12 items from 1 to 5 that measure three traits."""
    return to_frame(np.digitize(make_correlated_blocks(row_count, (4, 4, 4)), (-1.3, -0.4, 0.4, 1.3)) + 1)


def make_returns(row_count=300):
    return 0.02 * (make_noise(row_count, 4) + make_noise(row_count, 1, seed=1).to_numpy())


def make_prices(row_count=300):
    return 100 * np.exp(make_returns(row_count).cumsum())
