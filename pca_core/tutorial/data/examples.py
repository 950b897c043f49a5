"""Example datasets for the lessons: seeded simulations and bundled samples."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.readers.table import read_table
from pca_core.recipe import Recipe
from pca_core.samples import get_sample_path
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Indices, create_generator
from pca_core.tutorial.data.datasets import MAX_PLOTTED_ROWS, Dataset


def make_hands() -> Dataset:
    """Both columns have the same unit, so they are not standardized."""
    columns = {"Hand length (cm)": (18.5, 1.35, 0.92), "Hand width (cm)": (8.5, 0.9, 0.8)}
    return Dataset(_simulate_one_factor(columns).round(2), standardize=False)


def make_bodies() -> Dataset:
    columns = {"Height": (171, 9, 0.92), "Body weight": (72, 12, 0.5), "Foot length": (25.5, 1.7, 0.76)}
    return Dataset(_simulate_one_factor(columns).round(1))


def make_employees() -> Dataset:
    columns = {
        "Salary": (48_000, 11_000, 0.75),
        "Age": (42, 8, 0.85),
        "Years in the job": (10, 3.5, 0.85),
        "Days of leave": (27, 2.5, 0.7),
        "Job grade": (5, 1.3, 0.8),
    }
    return Dataset(_simulate_one_factor(columns).round())


def make_spiral() -> tuple[Dataset, Indices]:
    """Return points on a spiral, and the index of the third of its length that each lies in."""
    rng = create_generator()
    # Shuffle, so that no color is always drawn on top.
    order = rng.permutation(180)
    radius = np.sqrt(0.04 + order / 180)
    angle = 5.5 * np.pi * radius
    points = np.column_stack([1.5 * radius * np.cos(angle), radius * np.sin(angle)])
    points += rng.normal(0, 0.015, points.shape)
    return Dataset(pd.DataFrame(points, columns=["x", "y"]), standardize=False), order // 60


def make_two_groups() -> tuple[Dataset, Indices]:
    """Return two elongated parallel clusters, and the cluster index of each row."""
    rng, groups = create_generator(), np.arange(160) % 2
    major, minor = rng.uniform(-4, 4, 160), (groups - 0.5) * 1.7 + rng.normal(0, 0.22, 160)
    points = {"x": 0.94 * major - 0.34 * minor, "y": 0.34 * major + 0.94 * minor}
    return Dataset(pd.DataFrame(points), standardize=False), groups


@cache
def load_digits() -> Analysis:
    """Unscaled: pixels have the same unit, and scaling would amplify the nearly constant ones."""
    return _analyze_sample("Handwritten digits", Recipe(columns=["pixel_*"], scaling="none"))


@cache
def load_wine() -> Analysis:
    return _analyze_sample("Wine", Recipe())


def _analyze_sample(title: str, recipe: Recipe) -> Analysis:
    return Analysis.from_source(FrameSource(read_table(get_sample_path(title)).frame), recipe)


def _simulate_one_factor(columns: Mapping[str, tuple[float, float, float]]) -> pd.DataFrame:
    """Sample a one-factor model. `columns` maps each name to (mean, standard deviation, factor loading)."""
    rng = create_generator()
    mean, std_dev, loading = np.array(list(columns.values())).T
    # Truncate the tails, which would widen the axis ranges.
    samples = rng.normal(size=(4 * MAX_PLOTTED_ROWS, len(columns) + 1))
    samples = samples[np.abs(samples).max(axis=1) < 2.3][:MAX_PLOTTED_ROWS]
    values = samples[:, :1] * loading + samples[:, 1:] * np.sqrt(1 - loading**2)
    return pd.DataFrame(mean + std_dev * values, columns=list(columns))
