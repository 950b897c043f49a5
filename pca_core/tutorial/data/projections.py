"""Projections onto the first two components, and measures of the information that they retain."""

from dataclasses import dataclass

import numpy as np

from pca_core.stats.arrays import Floats, Indices
from pca_core.tutorial.data.datasets import Dataset, get_scaled_values


@dataclass(frozen=True, eq=False)
class Projector:
    names: list[str]
    points: Floats  # Z
    weights: Floats  # (columns, 2)
    loadings: Floats
    shares: Floats

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Projector:
        analysis = dataset.analyze()
        model, numbers = analysis.components, [1, 2]
        weights, loadings, shares = model.get_weights(numbers), model.get_loadings(numbers), model.get_shares(numbers)
        return cls(dataset.names, get_scaled_values(analysis), weights, loadings, shares)

    @property
    def scores(self) -> Floats:
        return self.points @ self.weights

    def project(self, *numbers: int) -> Floats:
        """Project the points onto the components `numbers`, in the original coordinates."""
        weights = self.weights[:, [number - 1 for number in numbers]]
        return self.points @ weights @ weights.T

    def compute_retained_share(self, projected: Floats) -> float:
        """Return the variance of `projected` as a share of the variance of `points`."""
        return float((projected**2).sum() / (self.points**2).sum())


def compute_neighbor_agreement(points: Floats, groups: Indices) -> float:
    """Return the share of `points` whose nearest neighbor is in the same group."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)
    return float((groups[distances.argmin(axis=1)] == groups).mean())
