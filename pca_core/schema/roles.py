"""Numeric columns that are not measurements: IDs, dates and labels."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from pca_core.readers.column_names import (
    DATE,
    ID,
    LABEL,
    PART_OF_YEAR,
    POSSIBLE_ID,
    QUALIFIER,
    RANK,
    ROW_NAMES,
    SEX,
    YEAR,
    iter_hinted_names,
)
from pca_core.stats.arrays import Floats, Mask
from pca_core.stats.column_statistics import ColumnStatistics

type Role = Literal["ID", "date", "label", "row name", "ignored"]

# With fewer rows, consecutive integers occur too often by chance.
MIN_COUNTER_ROWS = 5

MIN_YEAR, MAX_YEAR = 1800, 2100


def find_roles(
    names: list[str], head: Floats, statistics: ColumnStatistics, label_columns: Collection[str] = ()
) -> dict[int, Role]:
    """Return the role of each non-measurement column by index. `label_columns` are those that the file declares."""
    roles: dict[int, Role] = {}
    minimum, maximum, varying_count = statistics.minimum, statistics.maximum, np.count_nonzero(~statistics.is_constant)
    date_columns = []
    for column, normalized_name in iter_hinted_names(names):
        if role := _infer_role_from_name(normalized_name, head[:, column]):
            roles[column] = role
        elif YEAR.fullmatch(normalized_name) and minimum[column] >= MIN_YEAR and maximum[column] <= MAX_YEAR:
            date_columns.append(column)
    if date_columns:
        date_columns += [
            column
            for column, name in enumerate(names)
            if PART_OF_YEAR.fullmatch(name.lower()) and 0 <= minimum[column] <= maximum[column] <= 53
        ]
        # In a series of one measurement, the year is half of the data.
        if varying_count - len(roles) - len(date_columns) >= 2:
            roles.update(dict.fromkeys(date_columns, "date"))
    if declared := set(label_columns):
        for column, name in enumerate(names):
            if name in declared:
                roles.setdefault(column, "label")
    for column in np.flatnonzero((minimum >= 1900_01_01) & (maximum <= 2100_12_31) & ~statistics.is_constant).tolist():
        if _are_dates(head[:, column]):
            roles.setdefault(column, "date")
    counters = [column for column in np.flatnonzero(_find_counters(head, statistics)).tolist() if column not in roles]
    # In a textbook's x = 1, 2, 3, ... against y, the counter is half of the data.
    if statistics.row_count >= MIN_COUNTER_ROWS and varying_count - len(roles) - len(counters) >= 2:
        roles.update(dict.fromkeys(counters, "ID"))
    return roles


def _find_counters(head: Floats, statistics: ColumnStatistics) -> Mask:
    """Flag consecutive integers, including a rank that is missing in a few rows, as for "World" above countries."""
    is_counter = statistics.is_counter.copy()
    has_few_missing = (statistics.missing_counts > 0) & (statistics.missing_counts * 10 <= statistics.row_count)
    has_counter_range = statistics.maximum == statistics.minimum + statistics.observed_counts - 1
    for column in np.flatnonzero(has_few_missing & has_counter_range):
        values = head[np.isfinite(head[:, column]), column]
        is_counter[column] = len(values) >= MIN_COUNTER_ROWS and (np.diff(values) == 1).all()
    return is_counter


def _infer_role_from_name(normalized_name: str, values: Floats) -> Role | None:
    if LABEL.fullmatch(normalized_name):
        return "label"
    if DATE.fullmatch(unqualified_name := QUALIFIER.sub("", normalized_name)):
        return "date"
    if ROW_NAMES.fullmatch(normalized_name):
        return "ID"
    values = values[np.isfinite(values)]
    # An "ID" with decimals is an inner diameter.
    if not len(values) or (values % 1).any():
        return None
    if SEX.fullmatch(normalized_name) and np.ptp(values) < 10:
        return "label"
    if RANK.fullmatch(normalized_name) and len(values) >= MIN_COUNTER_ROWS and (np.diff(values) >= 0).all():
        return "ID"
    is_unique_key = POSSIBLE_ID.fullmatch(normalized_name) and len(np.unique(values)) >= 0.9 * len(values)
    return "ID" if is_unique_key or ID.fullmatch(unqualified_name) else None


def _are_dates(values: Floats) -> bool:
    """Return whether `values` are dates in YYYYMMDD form."""
    values = values[np.isfinite(values)]
    month, day = values // 100 % 100, values % 100
    is_valid = (values % 1 == 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return len(values) >= MIN_COUNTER_ROWS and bool(is_valid.all())
