"""Turn columns of categories into one indicator for each level, as FAMD and MCA do."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy import pandas as pd

from pca_core.errors import DataError
from pca_core.preprocessing.step import Encoder, parse_names
from pca_core.stats.arrays import Indices, Mask
from pca_core.utils.text import format_cell, format_count, join_items, quote

MAX_LEVELS, MAX_LISTED_COLUMNS = 200, 50


@dataclass(frozen=True, eq=False)
class CategoryStep(Encoder):
    """A blank, or a level that the fit has not seen, leaves all the indicators of its column blank."""

    name = "categories"
    levels: Mapping[str, tuple[str, ...]]

    @classmethod
    def fit(cls, columns: Mapping[str, pd.Series]) -> Self:
        """`columns` hold the fitted rows."""
        levels = {}
        for name, column in columns.items():
            distinct = _factorize(column)[1]
            if len(distinct) > MAX_LEVELS or len(distinct) == len(column):
                raise DataError(
                    f"{quote(name)} has {len(distinct):,} different values, so it cannot be fitted as a category: "
                    f"that takes at most {MAX_LEVELS} levels, and some must repeat. Use it as a label."
                )
            levels[name] = tuple(dict.fromkeys(map(format_cell, distinct.sort_values().tolist())))
        return cls(levels)

    @cached_property
    def feature_names(self) -> Mapping[str, Sequence[str]]:
        return {name: [f"{name} = {level}" for level in levels] for name, levels in self.levels.items()}

    def encode(self, name: str, column: pd.Series, is_checked: Mask | bool = True) -> np.ndarray:
        codes, distinct = _factorize(column)
        indices = {level: index for index, level in enumerate(self.levels[name])}
        # Code -1, a blank, selects the appended entry.
        level_codes = np.array([*(indices.get(format_cell(value), -1) for value in distinct.tolist()), -1])[codes]
        indicators = (level_codes == np.arange(len(indices))[:, None]).astype(np.float32)
        indicators[:, level_codes < 0] = np.nan
        return indicators.T

    def find_unseen_levels(self, get_column: Callable[[str], pd.Series]) -> frozenset[str]:
        return frozenset(
            f"{name} = {text}"
            for name, levels in self.levels.items()
            for text in set(map(format_cell, _factorize(get_column(name))[1].tolist())).difference(levels)
        )

    def restrict_to(self, feature_names: Collection[str]) -> Self | None:
        levels = {
            name: kept
            for name, features in self.feature_names.items()
            if (
                kept := tuple(
                    level for level, key in zip(self.levels[name], features, strict=True) if key in feature_names
                )
            )
        }
        return replace(self, levels=levels) if levels else None

    def find_blocks(self, columns: Sequence[str]) -> dict[str, Indices]:
        """Return the indices of each category's indicators among `columns`."""
        indices = {name: index for index, name in enumerate(columns)}
        return {name: np.array([indices[key] for key in features]) for name, features in self.feature_names.items()}

    def describe(self) -> list[str]:
        names = join_items(self.levels, MAX_LISTED_COLUMNS)
        return [f"{format_count(len(self.levels), 'categorical variable')} ({names}) entered as indicators of levels."]

    def to_dict(self) -> dict[str, Any]:
        return {"levels": self.levels}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        step = cls({name: parse_names(levels, "levels") for name, levels in dict(saved["levels"]).items()})
        step.find_blocks(columns)
        return step


def _factorize(column: pd.Series) -> tuple[Indices, pd.Index]:
    return pd.factorize(column.astype("str") if column.dtype == object else column)
