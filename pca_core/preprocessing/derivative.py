"""Savitzky-Golay smoothing and derivatives along each row. The columns count as evenly spaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy from scipy.signal import savgol_filter

from pca_core.errors import DataError
from pca_core.preprocessing.sentinels import has_nonfinite_values
from pca_core.preprocessing.step import Step, require_valid
from pca_core.stats.arrays import Floats

DEFAULT_WINDOW, MIN_WINDOW, POLYNOMIAL_ORDER = 11, 3, 2
DERIVATIVE_TITLES = {0: "smoothed values", 1: "first derivative", 2: "second derivative"}


@dataclass(frozen=True, eq=False)
class DerivativeStep(Step):
    name = "derivative"
    is_columnwise, is_invertible = False, False
    order: int
    window: int

    @classmethod
    def fit(cls, order: int, window: int | None, column_count: int) -> Self:
        window = window or max(min(DEFAULT_WINDOW, column_count - 1 + column_count % 2), MIN_WINDOW)
        if window > column_count:
            raise DataError(
                f"The smoothing window spans {window} columns, and only {column_count} are used. "
                "Choose a smaller window or more columns, or remove the derivative."
            )
        return cls(order, window)

    def transform(self, block: Floats) -> Floats:
        """A blank is bridged by a straight line for its neighbors' sake, and stays blank."""
        if not has_nonfinite_values(block):
            return self._filter(block) if len(block) else block
        is_missing, bridged, positions = np.isnan(block), np.nan_to_num(block), np.arange(block.shape[1])
        for row in np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1)):
            bridged[row] = np.interp(positions, positions[~is_missing[row]], block[row, ~is_missing[row]])
        result = self._filter(bridged)
        result[is_missing] = np.nan
        return result

    def _filter(self, block: Floats) -> Floats:
        return savgol_filter(block, self.window, POLYNOMIAL_ORDER, self.order, axis=1)

    def describe(self) -> list[str]:
        filter_text = f"Savitzky-Golay filter, window {self.window}, polynomial order {POLYNOMIAL_ORDER}"
        return [f"Each observation was replaced by its {DERIVATIVE_TITLES[self.order]} ({filter_text})."]

    def to_dict(self) -> dict[str, Any]:
        return {"order": self.order, "window": self.window}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        require_valid(saved["order"] in DERIVATIVE_TITLES, "order")
        require_valid(saved["window"] in range(MIN_WINDOW, len(columns) + 1, 2), "window")
        return cls(int(saved["order"]), int(saved["window"]))
