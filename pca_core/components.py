"""The fitted numbers, without rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.decomposition.rotation import ROTATIONS
from pca_core.errors import DataError
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.scaling import ScalingStep
from pca_core.preprocessing.step import Step
from pca_core.recipe import Recipe
from pca_core.stats.arrays import Floats, Indices, compute_squared_norms
from pca_core.stats.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Components:
    """Z'Z/(n-1) = V·diag(λ)·V'. Components are numbered from 1, and results honor the rotation and the flips."""

    recipe: Recipe
    pipeline: Pipeline
    scaling: Scaling
    row_count: int  # n
    eigenvalues: Floats  # all min(n-1, p) of λ
    vectors: Floats  # the leading columns of V: at least the kept ones
    kept: int
    rotation: Floats | None  # T, of shape (kept, kept)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.pipeline.columns

    @property
    def steps(self) -> tuple[Step, ...]:
        return *self.pipeline.steps, ScalingStep(self.recipe.scaling, self.scaling)

    @property
    def logged_columns(self) -> Indices:
        logged_names = self.pipeline.get_step(LogStep).logged_names
        return np.flatnonzero([name in logged_names for name in self.columns] if logged_names else ())

    @property
    def kept_numbers(self) -> range:
        return range(1, self.kept + 1)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues))

    @property
    def is_oblique(self) -> bool:
        """Whether the kept components may correlate."""
        return self.kept > 1 and self.recipe.rotation is not None and ROTATIONS[self.recipe.rotation].is_oblique

    def is_rotated(self, number: int) -> bool:
        return self.rotation is not None and number <= self.kept

    def get_names(self, numbers: Sequence[int]) -> list[str]:
        names = dict(self.recipe.names)
        return [names.get(number) or f"{'RC' if self.is_rotated(number) else 'PC'}{number}" for number in numbers]

    def get_unrotated_names(self, numbers: Sequence[int]) -> list[str]:
        """Return names for unrotated results, where the custom name of a rotated component would mislead."""
        names = self.get_names(numbers)
        return [f"PC{number}" if self.is_rotated(number) else name for number, name in zip(numbers, names, strict=True)]

    def get_weights(self, numbers: Sequence[int]) -> Floats:
        """W, where scores = Z·W. It is V, or V·λ^-½·T under rotation."""
        return self._scale_vectors(numbers, self.rotation, power=0, rotated_power=-0.5)

    def get_directions(self, numbers: Sequence[int]) -> Floats:
        """D, where Z ≈ scores·D'. It is V, or V·√λ·(T')⁻¹ under rotation."""
        return self._scale_vectors(numbers, self._pattern_rotation, power=0, rotated_power=0.5)

    def get_loadings(self, numbers: Sequence[int]) -> Floats:
        """V·√λ·T/s: each column's correlation with a component, which is the structure matrix."""
        covariances = self._scale_vectors(numbers, self.rotation, power=0.5, rotated_power=0.5)
        return covariances / self.scaling.scaled_std_dev[:, None]

    def get_pattern(self, numbers: Sequence[int]) -> Floats:
        """V·√λ·(T')⁻¹/s: the standardized coefficients of each column's regression on the components."""
        coefficients = self._scale_vectors(numbers, self._pattern_rotation, power=0.5, rotated_power=0.5)
        return coefficients / self.scaling.scaled_std_dev[:, None]

    def get_correlations(self, numbers: Sequence[int]) -> Floats:
        """Return the correlation matrix of the scores, which is T'T among the rotated components."""
        axes = self._get_axes(numbers)
        return axes.T @ axes if self.is_oblique else np.eye(len(numbers))

    def get_shares(self, numbers: Sequence[int]) -> Floats:
        """Return each component's share of the total variance: Σ pattern × structure, which adds up under any T."""
        variances = self.eigenvalues.copy()
        if self.rotation is not None and self._pattern_rotation is not None:
            variances[: self.kept] = variances[: self.kept] @ (self.rotation * self._pattern_rotation)
        return variances[self._to_indices(numbers, len(variances))] / self.eigenvalues.sum()

    def get_joint_share(self, numbers: Sequence[int]) -> float:
        """Return the share of the variance that these scores reproduce. Uncorrelated ones give the sum of shares."""
        basis = np.linalg.qr(self._get_axes(numbers)).Q
        return float(self.eigenvalues @ compute_squared_norms(basis) / self.eigenvalues.sum())

    def reconstruct(self, values: Floats) -> Floats:
        """Return prepared `values` as the kept components reproduce them, in their original units."""
        scores = self.scaling.project(values, self.get_weights(self.kept_numbers))
        scaled = scores @ self.get_directions(self.kept_numbers).T
        return self.pipeline.inverse_transform(self.scaling.inverse_transform(scaled))

    @cached_property
    def _pattern_rotation(self) -> Floats | None:
        """(T')⁻¹, which is T if that is orthogonal."""
        return np.linalg.inv(self.rotation).T if self.rotation is not None and self.is_oblique else self.rotation

    def _get_axes(self, numbers: Sequence[int]) -> Floats:
        """Return each component as a unit combination of all the unrotated ones, with their variance scaled to 1."""
        indices = self._to_indices(numbers, len(self.eigenvalues))
        axes = np.equal.outer(np.arange(len(self.eigenvalues)), indices).astype(float)
        if self.rotation is not None:
            axes[: self.kept] = self.rotation @ axes[: self.kept]
        return np.where(np.isin(indices + 1, self.recipe.flip), -axes, axes)

    def _scale_vectors(
        self, numbers: Sequence[int], rotation: Floats | None, power: float, rotated_power: float
    ) -> Floats:
        """Columns of V times a power of λ, and the kept ones times `rotation`."""
        indices = self._to_indices(numbers, self.vectors.shape[1])
        result = self.vectors[:, indices] * self.eigenvalues[indices] ** power
        if rotation is not None:
            is_rotated = indices < self.kept
            scales = self.eigenvalues[: self.kept, None] ** rotated_power
            result[:, is_rotated] = self.vectors[:, : self.kept] @ (scales * rotation[:, indices[is_rotated]])
        result[:, np.isin(indices + 1, self.recipe.flip)] *= -1
        return result

    @staticmethod
    def _to_indices(numbers: Sequence[int], available_count: int) -> Indices:
        for number in numbers:
            if not isinstance(number, int | np.integer) or not 1 <= number <= available_count:
                raise DataError(f"There is no component {number!r}. Use whole numbers from 1 to {available_count}.")
        return np.array(numbers, np.intp) - 1
