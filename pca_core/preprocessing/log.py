"""Take the logarithm of some columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.step import Step, describe_cell, parse_array, parse_indices
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import join_items

MAX_LISTED_COLUMNS = 50


@dataclass(frozen=True, eq=False)
class LogStep(Step):
    name = "log"
    can_fail = True
    names: Sequence[str]  # of all the input columns
    log: Indices  # log(x + pseudocount)
    log1p: Indices  # log(1 + x), for x >= 0
    pseudocount: float = 0.0

    @classmethod
    def fit(cls, names: Sequence[str], is_logged: Mask, minimum: Floats, pseudocount: float | None) -> Self:
        """Without a `pseudocount`, a column with zeros takes log(1 + x)."""
        has_zeros = (minimum == 0) & (pseudocount is None)
        log, log1p = np.flatnonzero(is_logged & ~has_zeros), np.flatnonzero(is_logged & has_zeros)
        return cls(names, log, log1p, (pseudocount or 0.0) if len(log) else 0.0)

    @cached_property
    def logged_names(self) -> frozenset[str]:
        return frozenset(self.names[index] for index in [*self.log.tolist(), *self.log1p.tolist()])

    def transform(self, block: Floats) -> Floats:
        if len(self.log) == block.shape[1]:
            result = block + self.pseudocount
            return np.log(result, out=result)
        if not len(self.log) + len(self.log1p):
            return block
        result = block.copy(order="F")
        result[:, self.log] = np.log(block[:, self.log] + self.pseudocount)
        nonnegative = block[:, self.log1p]
        nonnegative[nonnegative < 0] = np.nan
        result[:, self.log1p] = np.log1p(nonnegative, out=nonnegative)
        return result

    def explain_failure(self, row: Floats) -> str:
        is_invalid = np.isfinite(row) & ~np.isfinite(self.transform(row[None])[0])
        advice = "Remove the log" if (row[is_invalid] < 0).any() else "Set a pseudocount"
        return f"{describe_cell(row, self.names, is_invalid)}, whose log cannot be taken. {advice}, or exclude the row."

    def inverse_transform(self, block: Floats) -> Floats:
        block = block.copy()
        block[:, self.log] = np.exp(block[:, self.log]) - self.pseudocount
        block[:, self.log1p] = np.expm1(block[:, self.log1p])
        return block

    def iter_formulas(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each formula that is in use, with the names of its columns."""
        first = f"log(x + {self.pseudocount:g})" if self.pseudocount else "log(x)"
        for formula, indices in ((first, self.log), ("log(1 + x)", self.log1p)):
            if len(indices):
                yield formula, [self.names[index] for index in indices.tolist()]

    def describe(self) -> list[str]:
        return [
            f"The transformation {formula} was applied to "
            f"{'every variable' if len(names) == len(self.names) else join_items(names, MAX_LISTED_COLUMNS)}."
            for formula, names in self.iter_formulas()
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"log": self.log, "log1p": self.log1p} | ({"pseudocount": self.pseudocount} if self.pseudocount else {})

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        log, log1p = (parse_indices(saved, key, len(columns)) for key in ("log", "log1p"))
        return cls(columns, log, log1p, float(parse_array({"pseudocount": 0, **saved}, "pseudocount")))
