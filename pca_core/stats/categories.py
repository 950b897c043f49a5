"""The geometry of indicator columns. `blocks` lists the indices of each category's indicators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_core.stats.arrays import SEED, Floats, Indices
from pca_core.stats.noise import NULL_QUANTILE
from pca_core.stats.scaling import ScaleRule, Scaling, get_identity_scale, scale_to_unit_variance
from pca_core.utils.threads import map_threads

# Roughly half a second of work, in cells moved or hundreds of multiplications.
PERMUTATION_BUDGET, MIN_PERMUTATIONS, MAX_PERMUTATIONS = 1e8, 39, 199


@dataclass(frozen=True, eq=False)
class MixedScaleRule:
    """Divides indicators by √(share·n/(n-1)), which gives each category's L levels L - 1 directions of variance 1."""

    numeric_rule: ScaleRule
    indicators: Indices
    divisors: Floats

    @classmethod
    def fit(cls, numeric_rule: ScaleRule, blocks: Sequence[Indices], means: Floats, row_count: int) -> MixedScaleRule:
        indicators = np.concatenate(blocks)
        return cls(numeric_rule, indicators, np.sqrt(means[indicators] * row_count / (row_count - 1)))

    def __call__(self, std_dev: Floats) -> Floats:
        scale = self.numeric_rule(std_dev).copy()
        scale[self.indicators] = self.divisors
        return scale


def reduce_indicators(table: Floats, scaling: Scaling, blocks: Sequence[Indices]) -> list[Floats]:
    """Split Z into its variables: each numeric column, then L - 1 uncorrelated columns for each category."""
    parts = [table[:, [column]] for column in np.delete(np.arange(table.shape[1]), np.concatenate(blocks))]
    for block in blocks:
        # The indicators add up to 1, so Z has no variance along their divisors.
        basis = np.linalg.svd(scaling.scale[None, block])[2][1:]
        parts.append(table[:, block] @ basis.T)
    return parts


def build_reduced_scaling(scaling: Scaling, blocks: Sequence[Indices]) -> Scaling:
    """Return the scaling of independent normal columns with the variances of `reduce_indicators`."""
    if not blocks:
        return scaling
    numeric = np.delete(scaling.scaled_std_dev, np.concatenate(blocks))
    std_devs = np.append(numeric, np.ones(sum(len(block) - 1 for block in blocks)))
    rule = scale_to_unit_variance if np.allclose(std_devs, 1) else get_identity_scale
    return Scaling(std_devs * 0, std_devs * 0, std_devs, rule)


def count_permutations(row_count: int, column_count: int) -> int:
    """Return 0 if too few fit the budget."""
    count = int(PERMUTATION_BUDGET / (row_count * column_count * (1 + min(row_count, column_count) / 25)))
    return min(count, MAX_PERMUTATIONS) if count >= MIN_PERMUTATIONS else 0


def simulate_permuted_eigenvalues(parts: Sequence[Floats], permutation_count: int) -> Floats:
    """Return the 95th percentile of each eigenvalue when the rows of every variable are shuffled on their own."""
    row_count = len(parts[0])

    def compute_eigenvalues(index: int) -> Floats:
        generator = np.random.default_rng([SEED, index])
        table = np.hstack([part[generator.permutation(row_count)] for part in parts])
        product = table.T @ table if row_count > table.shape[1] else table @ table.T
        return np.linalg.eigvalsh(product)[::-1] / (row_count - 1)

    eigenvalues = map_threads(compute_eigenvalues, range(permutation_count))
    return np.maximum(np.quantile(eigenvalues, NULL_QUANTILE, axis=0, method="weibull"), 0)
