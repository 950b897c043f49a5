"""From prepared values X to the centered and scaled table Z, and back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.stats.arrays import Floats

# Below this ratio of mean to standard deviation, centering after a product loses at most three digits.
MAX_OFFSET_RATIO = 1e3

type ScaleRule = Callable[[Floats], Floats]  # from the columns' standard deviations to their divisors


def scale_to_unit_variance(std_dev: Floats) -> Floats:
    return std_dev


def get_identity_scale(std_dev: Floats) -> Floats:
    return np.ones(len(std_dev))


@dataclass(frozen=True)
class Scaling:
    """Z = (X - center - remainder) / scale."""

    center: Floats
    remainder: Floats  # the rounding error of `center`: 1e-7 of a mean near 1e9
    std_dev: Floats  # of X
    rule: ScaleRule

    @classmethod
    def from_shift(cls, shift: Floats, offset: Floats, variance: Floats, rule: ScaleRule) -> Scaling:
        center = shift + offset
        return cls(center, offset - (center - shift), np.sqrt(np.maximum(variance, 0)), rule)

    @property
    def has_unit_variance(self) -> bool:
        return self.rule is scale_to_unit_variance

    @property
    def is_scaled(self) -> bool:
        return self.rule is not get_identity_scale

    @cached_property
    def scale(self) -> Floats:
        # A column can be constant within a resample or a fold, and is then left at zero.
        return np.where(self.std_dev > 0, self.rule(self.std_dev), 1.0)

    @property
    def scaled_std_dev(self) -> Floats:
        """s: each column's standard deviation in Z."""
        return self.std_dev / self.scale

    def transform(self, values: Floats) -> Floats:
        result = values - self.center
        result -= self.remainder
        result /= self.scale
        return result

    def inverse_transform(self, table: Floats) -> Floats:
        return table * self.scale + self.remainder + self.center

    def project(self, values: Floats, weights: Floats) -> Floats:
        """Return Z·weights, without forming Z."""
        weights = weights / self.scale[:, None]
        if (np.abs(self.center) <= MAX_OFFSET_RATIO * self.std_dev).all():
            product, offset = weights.T @ values.T, self.center @ weights
        else:
            product, offset = weights.T @ (values - self.center).T, self.remainder @ weights
        product -= offset[:, None]
        return product.T
