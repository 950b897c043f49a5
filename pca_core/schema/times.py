"""Put the rows of a table in time order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy import polars as pl

from pca_core.errors import DataError
from pca_core.readers.column_names import PART_OF_YEAR, normalize_name
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices
from pca_core.utils.text import format_cell, join_items, quote

CLOCK = r"(?:[T ]+\d\d?:\d\d.*)?"
DAY_AND_MONTH = rf"^(\d\d?)[./-](\d\d?)[./-](\d{{4}}|\d\d)({CLOCK})$"
MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE_TEXT = re.compile(
    rf"(?i){DAY_AND_MONTH}|(?:1[89]|20)\d\d(?:[./-]\d\d?[./-]\d\d?{CLOCK}|-[01]\d|[ -]?Q[1-4])"
    rf"|(?:\d\d?[ -])?{MONTH_NAME}[ -](?:\d\d?, )?\d{{4}}"
)
CLOCK_NAME = re.compile(r"time|hour|minute|uhrzeit|heure")
PROBE_ROWS = 20


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    cells = column.iloc[:PROBE_ROWS].dropna().tolist()
    return bool(cells) and all(DATE_TEXT.fullmatch(str(cell)) for cell in cells)


def is_time_part(name: str) -> bool:
    """Whether a column of this name refines a year or a date."""
    words = normalize_name(name)
    return bool(CLOCK_NAME.fullmatch(words) or PART_OF_YEAR.fullmatch(words))


def parse_times(column: pd.Series, name: str) -> pd.Series:
    """Return `column` as numbers or as timestamps without a time zone."""
    if column.dtype.kind in "iuf":
        return column
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    codes, levels = pd.factorize(column)
    texts = pd.Series(levels.astype("str")).str.strip()
    readings = [reading for reading in _list_readings(texts) if reading.notna().all()]
    if len(readings) == 2 and not readings[0].rank().equals(readings[1].rank()):
        readings = [times for times in readings if times.is_monotonic_increasing or times.is_monotonic_decreasing]
        if len(readings) != 1:
            raise DataError(
                f"The dates in {quote(name)} could have the day or the month first. Write them as 2024-12-31."
            )
    if not readings:
        example = quote(texts[_list_readings(texts)[0].isna()].iloc[0])
        raise DataError(f"{quote(name)} holds {example}, which is not a date or a number. Write dates as 2024-12-31.")
    return pd.Series(readings[0].array.take(codes, allow_fill=True), index=column.index)


def _list_readings(texts: pd.Series) -> list[pd.Series]:
    """Return `texts` as timestamps: with the day first and with the month first, if they may have either."""
    cells = pl.Series(texts).cast(pl.String)
    if not cells.str.contains(DAY_AND_MONTH).all():
        times = _convert_texts(texts, "ISO8601")
        if times.isna().any():
            times = _convert_texts(texts.str.replace(r"[ -]Q", "Q", regex=True), "mixed")
        return [times.where(texts.str.contains(r"\d{4}"))]
    # As in strptime, 00 to 68 are this century's years.
    for digits, century in ((r"[0-5]\d|6[0-8]", 20), (r"\d\d", 19)):
        cells = cells.str.replace(rf"^(\d+[./-]\d+[./-])({digits})($|[T ])", f"${{1}}{century}${{2}}${{3}}")
    orders = ("${3}-${2}-${1}${4}", "${3}-${1}-${2}${4}")
    return [_convert_texts(cells.str.replace(DAY_AND_MONTH, order).to_pandas(), "ISO8601") for order in orders]


def _convert_texts(texts: pd.Series, pattern: str) -> pd.Series:
    return pd.to_datetime(texts, format=pattern, errors="coerce", utc=True).dt.tz_localize(None)


def find_previous_rows(rows: FrameSource, time_column: str | None, unit_columns: Sequence[str]) -> Indices:
    """For each row of the table, return the index of the one before it among `rows` of its unit, or else -1."""
    indices, times = rows.row_indices, _rank_times(rows, time_column)
    keys = pd.DataFrame({name: rows.get_column(name).iloc[indices].array for name in unit_columns})
    units = keys.groupby(list(unit_columns), dropna=False).ngroup().to_numpy() if unit_columns else indices * 0
    order = np.lexsort((times, units))
    order = order[~np.isnan(times[order])]
    is_same_unit = np.diff(units[order]) == 0
    # Rows of one date may differ by a column of hours, if the file is already in order.
    is_refined = any(is_time_part(name) for name in rows.all_names if name != time_column)
    if len(ties := np.flatnonzero(is_same_unit & (np.diff(times[order]) == 0))) and not (
        is_refined and (np.diff(order)[is_same_unit] > 0).all()
    ):
        first, second = indices[order[ties[0] : ties[0] + 2]]
        key = join_items(
            format_cell(rows.get_column(name).iloc[first]) for name in (*unit_columns, time_column) if name
        )
        raise DataError(
            f"Rows {first + 1:,} and {second + 1:,} are both for {key or 'one time'}, so neither follows the other. "
            "Make the columns that tell the series apart the row names, or keep one series by a condition."
        )
    previous = np.full(len(rows.frame), -1)
    previous[indices[order[1:][is_same_unit]]] = indices[order[:-1][is_same_unit]]
    return previous


def _rank_times(rows: FrameSource, time_column: str | None) -> Floats:
    index = rows.frame.index
    if time_column is None and not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return rows.row_indices.astype(float)
    column = index.to_series() if time_column is None else rows.get_column(time_column)
    times = parse_times(column.iloc[rows.row_indices], time_column or "the index")
    return times.rank(method="dense").to_numpy(float, na_value=np.nan)
