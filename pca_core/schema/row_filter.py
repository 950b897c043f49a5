"""Select the rows that meet a Recipe's conditions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.preprocessing.conditions import (
    COMPARISONS,
    NEGATED_OPERATORS,
    Condition,
    describe_conditions,
    list_values,
)
from pca_core.preprocessing.sentinels import MissingValueSentinel
from pca_core.schema.label_roles import to_hashable
from pca_core.schema.selection import resolve_column
from pca_core.schema.times import holds_dates, parse_times
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Mask
from pca_core.utils.text import format_cell, join_quoted, quote


def filter_rows(
    table: FrameSource, conditions: Sequence[Condition], sentinels: Sequence[MissingValueSentinel] = ()
) -> FrameSource:
    """A blank or a sentinel meets no condition, except one that asks for it."""
    is_kept = np.ones(table.row_count, bool)
    for condition in conditions:
        selector, symbol, value = condition
        column = table.get_column(name := resolve_column(selector, table.all_names))
        values = [_convert_value(item, column, name) for item in list_values(symbol, value) if item is not None]
        codes = [item.value for item in sentinels if table.numeric_index.get(name, -1) in item.columns]
        is_blank = (column.isna() | column.isin([code for code in codes if code not in values])).to_numpy()
        if symbol in COMPARISONS:
            is_met = _compare_column(column, name, symbol, values) & ~is_blank
        else:
            is_met = _match_column(column, values) | (is_blank & (None in list_values(symbol, value)))
            is_met = ~is_met & ~is_blank if symbol in NEGATED_OPERATORS else is_met
        if not is_met.any():
            examples = join_quoted(map(format_cell, to_hashable(column).dropna().unique()[:1000].tolist()), 8)
            raise DataError(f"In no row {describe_conditions([condition])}. Its values are {examples or 'all blank'}.")
        is_kept &= is_met
    return table.take_rows(np.flatnonzero(is_kept))


def _convert_value(value: Any, column: pd.Series, name: str) -> Any:
    """Return `value` in the column's own type."""
    if column.dtype.kind not in "iuf":
        return format_cell(value)
    with suppress(ValueError):
        return pd.to_numeric(value)
    raise DataError(f"{quote(name)} holds numbers, so it cannot be compared with {quote(value)}.")


def _match_column(column: pd.Series, values: list[Any]) -> Mask:
    if column.dtype.kind in "iuf":
        # Unlike isin, == compares a float32 column in its own precision.
        masks = [column.eq(np.asarray(value).item()).to_numpy(bool, na_value=False) for value in values]
        return np.logical_or.reduce([np.zeros(len(column), bool), *masks])
    if column.dtype.kind == "M":
        return parse_times(column, "").isin(list(map(_parse_timestamp, values))).to_numpy()
    codes, levels = pd.factorize(to_hashable(column))
    texts = {text.capitalize() if column.dtype.kind == "b" else text for text in values}
    return np.array([*(format_cell(level) in texts for level in levels.tolist()), False])[codes]


def _compare_column(column: pd.Series, name: str, symbol: str, values: list[Any]) -> Mask:
    if not values:
        raise DataError(f"The condition on {quote(name)} needs a value after {symbol}.")
    if column.dtype.kind in "iuf":
        return COMPARISONS[symbol](column, np.asarray(values[0]).item()).to_numpy(bool, na_value=False)
    if not holds_dates(column):
        raise DataError(
            f"{quote(name)} holds text, which has no order for {symbol}. List the values with “in” instead."
        )
    return COMPARISONS[symbol](parse_times(column, name), _parse_timestamp(values[0])).to_numpy(bool)


def _parse_timestamp(text: str) -> pd.Timestamp:
    with suppress(ValueError):
        return pd.to_datetime(text, format="ISO8601", utc=True).tz_localize(None)
    raise DataError(f"{quote(text)} is not a date in the form 2024-12-31.")
