"""Choose the columns that group rows, name them and put them in time order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from pca_core.readers.column_names import normalize_name
from pca_core.recipe import Recipe
from pca_core.schema.roles import Role
from pca_core.schema.selection import filter_selectors, resolve_column, select_columns
from pca_core.schema.times import holds_dates, is_time_part
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices, sample_indices

MAX_COLORED_GROUPS = 12  # colors that remain distinguishable
MAX_INTEGER_LEVELS = 20
SAMPLED_ROW_COUNT, MAX_INSPECTED_COLUMNS, MAX_KEY_CANDIDATES = 3000, 200, 10
GROUP_NAME = re.compile(r"\b(genre|class|label|target|species|group|category|type|condition|cluster|region|origin)s?\b")
ROW_NAME = re.compile(r"\b(name|title)\b")


@dataclass(frozen=True)
class KeyChoices:
    """The roles that a Recipe assigns. None means: infer it."""

    row_names: tuple[str, ...] | None = None
    time: str | None = None
    ignored: frozenset[str] = frozenset()

    @classmethod
    def resolve(cls, recipe: Recipe, names: Sequence[str]) -> Self:
        row_names = None if recipe.row_names is None else tuple(select_columns(recipe.row_names, names))
        time = recipe.time and resolve_column(recipe.time, names)
        return cls(row_names, time, frozenset(select_columns(recipe.ignore, names)))

    @classmethod
    def resolve_present(cls, recipe: Recipe, names: Sequence[str]) -> Self:
        """For new rows, which need not have these columns."""
        row_names = tuple(select_columns(filter_selectors(recipe.row_names or (), names), names))
        time = recipe.time if recipe.time in names else None
        return cls(row_names or None, time, frozenset(select_columns(filter_selectors(recipe.ignore, names), names)))

    @property
    def roles(self) -> dict[str, Role]:
        roles: dict[str, Role] = dict.fromkeys(self.row_names or (), "row name")
        if self.time:
            roles[self.time] = "date"
        return roles | dict.fromkeys(self.ignored, "ignored")


@dataclass(frozen=True)
class LabelRoles:
    labels: list[str]  # the likeliest first
    default_label: str | None
    row_names: tuple[str, ...]  # their values are joined, as in "China, 2007"
    time: str | None

    @property
    def unit_columns(self) -> tuple[str, ...]:
        """The columns that tell the series of a panel apart."""
        if self.time not in self.row_names:
            return ()
        return tuple(name for name in self.row_names if name != self.time and not is_time_part(name))


def find_label_roles(table: FrameSource, roles: Mapping[str, Role], choices: KeyChoices) -> LabelRoles:
    """Infer the label roles from a seeded sample of the rows."""
    sample = sample_indices(len(table.frame), SAMPLED_ROW_COUNT)
    text_names = [name for name in table.all_names if name not in table.numeric_index and name not in choices.ignored]
    del text_names[MAX_INSPECTED_COLUMNS:]
    level_counts = {name: to_hashable(table.get_column(name).iloc[sample]).nunique() for name in text_names}
    discrete = [name for name in _find_discrete_columns(table, sample) if roles.get(name) not in ("ID", "ignored")]
    named_as_label = [name for name, role in roles.items() if role == "label" and name not in table.label_columns]

    def has_group_name(name: str) -> bool:
        return bool(GROUP_NAME.search(normalize_name(name)))

    grouping = sorted(
        (name for name in text_names if 2 <= level_counts[name] <= max(len(sample) // 2, 2)),
        key=lambda name: (has_group_name(name), level_counts[name] <= MAX_COLORED_GROUPS, -abs(level_counts[name] - 5)),
        reverse=True,
    )
    defaults = [name for name in grouping if level_counts[name] <= 30 or has_group_name(name)]
    unique = [name for name in text_names if level_counts[name] > len(sample) / 2]
    identifiers = [name for name, role in roles.items() if role == "ID"]
    row_names = tuple([name for name in unique if ROW_NAME.search(normalize_name(name))] + unique + identifiers)[:1]
    time = _find_time_column(table, text_names, roles) if choices.time is None else choices.time or None
    if choices.row_names is not None:
        row_names = choices.row_names
    # In a sample of a large panel, nearly every unit is distinct.
    elif time and (not unique or len(sample) < len(table.frame)):
        row_names = _find_panel_key(table, sample, time, [*identifiers, *text_names]) or row_names
    # A sample sheet is there for its groups, and lists the main one first.
    sheet_groups = [name for name in table.metadata_columns if name in {*defaults, *discrete}]
    return LabelRoles(
        labels=list(dict.fromkeys([*named_as_label, *grouping, *discrete, *text_names])),
        default_label=next(iter([*sheet_groups, *named_as_label, *defaults, *filter(has_group_name, discrete)]), None),
        row_names=row_names,
        time=time,
    )


def _find_time_column(table: FrameSource, text_names: Sequence[str], roles: Mapping[str, Role]) -> str | None:
    dates = (name for name in text_names if holds_dates(table.get_column(name)))
    numbers = (name for name, role in roles.items() if role == "date" and not is_time_part(name))
    return next(chain(dates, numbers), None)


def _find_panel_key(table: FrameSource, sample: Indices, time: str, candidates: Sequence[str]) -> tuple[str, ...]:
    """Return a column that repeats, and `time`, if only the two together tell the rows apart."""

    def has_duplicates(*names: str) -> bool:
        columns = {name: to_hashable(table.get_column(name).iloc[sample]).array for name in names}
        return bool(pd.DataFrame(columns).duplicated().any())

    if has_duplicates(time):
        for name in candidates[:MAX_KEY_CANDIDATES]:
            if name != time and not has_duplicates(name, time) and has_duplicates(name):
                return (time, name) if is_time_part(name) else (name, time)
    return ()


def to_hashable(column: pd.Series) -> pd.Series:
    return column.astype("str") if column.dtype == object else column


def is_discrete(values: Floats, min_levels: int = 0, max_levels: int = MAX_INTEGER_LEVELS) -> bool:
    if (np.floor(values) < values).any():
        return False
    return min_levels <= len(pd.unique(values[~np.isnan(values)])) <= min(max_levels, MAX_INTEGER_LEVELS)


def _find_discrete_columns(table: FrameSource, sample: Indices) -> list[str]:
    if len(names := table.numeric_names) > MAX_INSPECTED_COLUMNS:
        return []
    values = table.read_rows(sample, np.arange(len(names)))
    return [name for name, column in zip(names, values.T, strict=True) if is_discrete(column, 2, len(sample) // 2)]
