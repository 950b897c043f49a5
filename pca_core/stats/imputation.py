"""Impute missing cells from the rest of their row, by regularized iterative PCA."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.stats.arrays import Floats, Mask, compute_squared_norms
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.noise import compute_noise_edge, get_effective_row_count
from pca_core.stats.scaling import scale_to_unit_variance

MAX_COMPONENTS = 10
MAX_ITERATIONS = 50
TOLERANCE = 1e-3  # in standard deviations


@dataclass(frozen=True)
class Imputer:
    """Each row is center + scale·(pattern·t + noise). Being fixed, it fills fitted and new rows alike."""

    center: Floats  # (p,)
    scale: Floats  # (p,)
    pattern: Floats  # (p, k)
    noise: float  # variance

    def fill(self, values: Floats) -> Floats:
        """Return a copy in which each NaN is its expected value, given the observed cells of its row."""
        result = values.copy(order="K")
        is_missing = np.isnan(values)
        missing_counts = np.count_nonzero(is_missing, axis=1)
        component_count = self.pattern.shape[1]
        # Rows with few missing cells need smaller systems, so rows are solved in batches of one size.
        sizes = np.minimum(missing_counts, component_count)
        for size in np.flatnonzero(np.bincount(sizes)[1:]) + 1:
            rows = np.flatnonzero(sizes == size)
            mask = is_missing[rows]
            observed = np.where(mask, 0, (values[rows] - self.center) / self.scale)
            row_indices, columns = np.nonzero(mask)
            if size < component_count:
                estimates = self._solve_for_cells(observed, columns.reshape(-1, size))
            else:
                estimates = self._solve_for_scores(observed, mask)
            result[rows[row_indices], columns] = estimates * self.scale[columns] + self.center[columns]
        return result

    @cached_property
    def _hat_factor(self) -> Floats:
        """A, where A·A' = W·(W'W + noise·I)⁻¹·W' for the pattern W."""
        eigenvalues, vectors = np.linalg.eigh(self.pattern.T @ self.pattern)
        return self.pattern @ vectors / np.sqrt(np.maximum(eigenvalues, 0) + self.noise)

    def _solve_for_cells(self, observed: Floats, columns: np.ndarray) -> Floats:
        """Solve (I - Aₘ·Aₘ')·zₘ = Aₘ·A'·z for the missing `columns` m of each row."""
        factors = self._hat_factor[columns]
        targets = np.einsum("imk,ik->im", factors, observed @ self._hat_factor)
        if columns.shape[1] == 1:
            return targets[:, 0] / np.maximum(1 - compute_squared_norms(factors[:, 0]), 1e-15)
        systems = np.eye(columns.shape[1]) * (1 + 1e-15) - factors @ factors.mT
        return np.linalg.solve(systems, targets[..., None]).ravel()

    def _solve_for_scores(self, observed: Floats, is_missing: Mask) -> Floats:
        """Solve (W'W + noise·I)·t = W'z over each row's observed cells, and return W·t at the missing ones."""
        size = self.pattern.shape[1]
        products = np.einsum("ij,ik->ijk", self.pattern, self.pattern).reshape(len(self.pattern), -1)
        systems = (~is_missing @ products).reshape(-1, size, size) + self.noise * np.eye(size)
        scores = np.linalg.solve(systems, (observed @ self.pattern)[..., None])[..., 0]
        return (scores @ self.pattern.T)[is_missing]


def fit_imputer(values: Floats, means: Floats) -> Imputer | None:
    """Alternate between fitting and filling. Return None if no mean-filled eigenvalue exceeds the noise edge.

    Filling from a component strengthens it, so filling from one that is noise would make it look real.
    """
    column_count = values.shape[1]
    is_missing = np.isnan(values)
    filled = np.where(is_missing, means, values)
    scaling, spectrum = decompose_rows(filled, scale_to_unit_variance)
    observed_counts = column_count - np.count_nonzero(is_missing, axis=1)
    row_count = get_effective_row_count(int(observed_counts.sum()), count_pairs(observed_counts), column_count)
    edge = compute_noise_edge(min(row_count, len(values)), column_count)
    component_count = min(int((spectrum.eigenvalues > edge).sum()), MAX_COMPONENTS)
    if not component_count:
        return None
    for _ in range(MAX_ITERATIONS):
        leading, rest = np.split(spectrum.eigenvalues, [component_count])
        noise = max(rest.sum() / max(column_count - len(leading), 1), 1e-6)
        pattern = spectrum.get_weights(len(leading)) * np.sqrt(np.maximum(leading - noise, 0))
        imputer = Imputer(scaling.center, scaling.scale, pattern, float(noise))
        previous, filled = filled, imputer.fill(values)
        if (np.abs(filled - previous).max(axis=0) <= TOLERANCE * scaling.scale).all():
            break
        scaling, spectrum = decompose_rows(filled, scale_to_unit_variance)
    return imputer


def count_pairs(observed_counts: np.ndarray) -> int:
    """Count the ordered pairs of observed cells that share a row."""
    return int(observed_counts @ (observed_counts - 1))
