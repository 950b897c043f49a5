"""Redundant columns: a fly's distances to the corners of a room, and correlations before and after PCA."""

from dataclasses import dataclass
from itertools import product
from math import comb

import numpy as np
import pandas as pd

from pca_core.stats.arrays import Floats
from pca_core.tutorial.data.datasets import Dataset, compute_correlation

ROOM_SIZE = np.array([4.0, 3.5, 3.0])  # meters
CORNERS = np.array(list(product((0, 1), repeat=3))) * ROOM_SIZE
CORNER_NAMES = list("ABCDEFGH")
TIME_STEP_COUNT = 600


@dataclass(frozen=True, eq=False)
class Flight:
    positions: Floats  # (time steps, 3)
    distances: Floats  # (time steps, 8)
    scores: Floats  # (time steps, 8)
    shares: Floats

    @property
    def top_three_share(self) -> float:
        return float(self.shares[:3].sum())


@dataclass(frozen=True, eq=False)
class Correlations:
    columns: pd.DataFrame
    components: pd.DataFrame  # only components with nonzero variance

    @property
    def pair_count(self) -> int:
        return comb(len(self.columns), 2)


def make_distance_dataset() -> Dataset:
    distances = np.linalg.norm(_compute_trajectory()[:, None] - CORNERS, axis=2)
    return Dataset(pd.DataFrame(distances, columns=[f"Corner {name}" for name in CORNER_NAMES]), standardize=False)


def simulate_flight() -> Flight:
    dataset = make_distance_dataset()
    analysis = dataset.analyze()
    scores, shares = analysis.scores.to_numpy(), analysis.variance["share"].to_numpy()
    return Flight(_compute_trajectory(), dataset.frame.to_numpy(), scores, shares)


def compute_prefix_correlations(dataset: Dataset) -> list[Correlations]:
    """Compute the correlations of the first k columns of `dataset`, for each k >= 2."""
    prefixes = (Dataset(dataset.frame.iloc[:, :k], dataset.standardize) for k in range(2, len(dataset.names) + 1))
    return [
        Correlations(compute_correlation(prefix.frame), compute_correlation(prefix.analyze().scores))
        for prefix in prefixes
    ]


def _compute_trajectory() -> Floats:
    """Return a Lissajous curve whose three frequencies are chosen to cover the whole room."""
    sinusoids = np.sin(np.arange(TIME_STEP_COUNT)[:, None] * [0.105, 0.171, 0.139] + [0.4, 2.1, 0.9])
    return ROOM_SIZE * (0.5 + 0.44 * sinusoids)
