"""Simulated tables whose rows are curves."""

import numpy as np
import pandas as pd

WAVELENGTHS = np.arange(1000, 1400, 2)
MATURITIES = {"1M": 1 / 12, "3M": 0.25, "6M": 0.5, "1Y": 1, "2Y": 2, "3Y": 3, "5Y": 5, "7Y": 7, "10 Yr": 10, "30Y": 30}


def make_spectra(names=None, row_count=80, seed=0):
    """Return a baseline, a varying offset, and peaks at 1,100 and 1,300 nm that vary in opposite directions."""
    generator = np.random.default_rng(seed)
    first, second = (np.exp(-(((WAVELENGTHS - center) / 25) ** 2)) for center in (1100, 1300))
    offsets, amounts = generator.normal(size=(2, row_count, 1))
    values = 20 + WAVELENGTHS / 100 + offsets + amounts * (first - second)
    values += generator.normal(scale=0.01, size=values.shape)
    return pd.DataFrame(values, columns=names or [f"{wavelength} nm" for wavelength in WAVELENGTHS])


def make_yields(row_count=500, seed=0):
    """Return daily Nelson-Siegel curves whose level, slope and curvature are random walks."""
    generator = np.random.default_rng(seed)
    decay = 0.6 * np.array(list(MATURITIES.values()))
    slope = (1 - np.exp(-decay)) / decay
    factors = np.array([4, -2, 1]) + generator.normal(scale=0.05, size=(row_count, 3)).cumsum(axis=0)
    values = factors @ [np.ones(len(decay)), slope, slope - np.exp(-decay)]
    table = pd.DataFrame(values + generator.normal(scale=0.005, size=values.shape), columns=list(MATURITIES))
    table.insert(0, "date", pd.date_range("2020-01-01", periods=row_count).strftime("%Y-%m-%d"))
    return table
