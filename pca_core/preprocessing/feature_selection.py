"""Keep the columns of largest variance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.step import Step, parse_indices, require_valid
from pca_core.stats.arrays import Floats, Indices, find_largest


@dataclass(frozen=True)
class ColumnVariances:
    """Of each column's observed cells. Those of consecutive blocks add up, by Chan's formula."""

    counts: Indices
    means: Floats
    squares: Floats  # about the means

    @classmethod
    def compute(cls, block: Floats) -> Self:
        is_observed = block == block
        counts = is_observed.sum(axis=0)
        means = block.sum(axis=0, where=is_observed) / np.maximum(counts, 1)
        centered = block - means
        centered[~is_observed] = 0
        return cls(counts, means, np.einsum("ij,ij->j", centered, centered))

    def __add__(self, later: ColumnVariances) -> ColumnVariances:
        counts, step = self.counts + later.counts, later.means - self.means
        share = later.counts / np.maximum(counts, 1)
        squares = self.squares + later.squares + step**2 * self.counts * share
        return ColumnVariances(counts, self.means + step * share, squares)

    @property
    def variances(self) -> Floats:
        return self.squares / np.maximum(self.counts - 1, 1)


@dataclass(frozen=True, eq=False)
class SelectionStep(Step):
    name = "selection"
    is_columnwise, is_invertible = False, False
    whole_table_operation = "Keeping the most variable columns"
    input_count: int
    columns: Indices  # in ascending order

    @classmethod
    def fit(cls, variances: Floats, max_count: int) -> Self:
        return cls(len(variances), np.sort(find_largest(variances, max_count)))

    def get_output_names(self, names: Sequence[str]) -> Sequence[str]:
        return [names[column] for column in self.columns.tolist()]

    def transform(self, block: Floats) -> Floats:
        return block[:, self.columns]

    def describe(self) -> list[str]:
        return [f"Of {self.input_count:,} variables, the {len(self.columns):,} of largest variance were kept."]

    def to_dict(self) -> dict[str, Any]:
        return {"columns": self.columns}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        selected = parse_indices(saved, "columns", len(columns))
        require_valid((np.diff(selected) > 0).all(), "columns")
        return cls(len(columns), selected)
