"""Columns that drift over time: differences or log returns."""

import re
from contextlib import suppress

import numpy as np

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.presets.measurements import Changes, Measurements, Proposal, compute_correlations
from pca_core.readers.column_names import normalize_name
from pca_core.recipe import Recipe
from pca_core.schema.times import find_previous_rows, parse_times
from pca_core.sources.base import HEAD_ROWS, Source
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import quote

TIME_NAME = re.compile(r"t|(time|day|week|month|quarter|year|period|hour|minute|second)s?( (s|ms|sec|min|h|index))?")
RATE_NAME = re.compile(r"(?i)(?<![a-z])(yields?|interest|temp(erature)?|percent(age)?|pct)(?![a-z])|%")
MAX_TIME_CANDIDATES = 30
# A random walk stays one when it is thinned to this many rows, whereas a stationary series loses its autocorrelation.
MAX_TESTED_ROWS, MIN_ROWS, MIN_UNDATED_ROWS = 400, 12, 50
MIN_AUTOCORRELATION = 0.85
MIN_UNDATED_COLUMNS = 3  # two may be the coordinates of a path
# The share of steps that reverse the last: 1/2 in a random walk, 2/3 in a sorted table, and near 0 on a smooth surface.
MIN_REVERSAL_SHARE, MAX_REVERSAL_SHARE = 0.3, 0.6
MAX_STEP_SHARE = 0.5  # of the range; a larger step starts another group
LOG_PREFERENCE = 0.1  # in log-likelihood per step


def build_changes(source: Source, recipe: Recipe) -> Changes:
    table = Measurements.from_source(source.require_rows("The time-series preset"), recipe)
    time = _find_time_column(table)
    return _choose_steps(table, time, _read_series(table, time))


def find_proposal(analysis: Analysis, table: Measurements) -> Proposal | None:
    time = _find_time_column(table)
    if table.row_count < (MIN_ROWS if time else MIN_UNDATED_ROWS) or table.row_count < len(table.columns) / 10:
        return None
    series = _read_series(table, time)
    is_drifting = _find_drifting_columns(series)
    count, total = np.count_nonzero(is_drifting), len(is_drifting)
    if count < (2 if time else MIN_UNDATED_COLUMNS) or 2 * count <= total:
        return None
    if not (_is_single_series(table, time) if time else _is_random_walk(table, series[:, is_drifting])):
        return None
    changes = _choose_steps(table, time, series)
    subject = f"{count:,} of the {total:,}" if count < total else "Both" if count == 2 else f"All {count:,}"
    sentence = (
        f"{subject} columns drift {f'with {quote(time)}' if time else 'down the table'}, which can make unrelated "
        f"columns look related; the time-series preset would use each row’s "
        f"{'relative change (log return)' if changes['difference'] == 'log' else 'change'} from the one before."
    )
    return Proposal(sentence, changes)


def _choose_steps(table: Measurements, time: str | None, series: Floats) -> Changes:
    changes = {"difference": "log" if _are_prices(table, time, series) else "absolute"}
    return changes | {"time": time} if time else changes


def _find_time_column(table: Measurements) -> str | None:
    """Return the schema's time column, or else a numeric one that is named for time and strictly increases."""
    if (time := table.profile.schema.label_roles.time) or table.recipe.time is not None:
        return time
    for column in _list_time_candidates(table):
        if (np.diff(table.rows.read_rows(_thin_rows(table), np.array([column]))[:, 0]) > 0).all():
            return table.rows.numeric_names[column]
    return None


def _list_time_candidates(table: Measurements) -> list[int]:
    names = table.rows.numeric_names[:MAX_TIME_CANDIDATES]
    return [column for column, name in enumerate(names) if TIME_NAME.fullmatch(normalize_name(name))]


def _thin_rows(table: Measurements) -> Indices:
    return np.linspace(0, table.row_count - 1, min(table.sample_size, MAX_TESTED_ROWS)).round().astype(np.intp)


def _read_series(table: Measurements, time: str | None) -> Floats:
    """Return evenly spaced rows without the `time` column, in time order if their times can be read."""
    indices, rows = _thin_rows(table), table.rows.sample_frame
    values = table.read_rows(indices)
    if not time:
        return values
    with suppress(DataError):
        times = parse_times(rows.get_column(time).iloc[rows.row_indices[indices]], time)
        values = values[np.argsort(times.rank(method="first").to_numpy(float, na_value=np.nan))]
    return values[:, table.columns != rows.numeric_index.get(time, -1)]


def _find_drifting_columns(series: Floats) -> Mask:
    """A column that changes in only a few rows marks groups."""
    has_steps = np.count_nonzero(np.abs(np.diff(series, axis=0)) > 0, axis=0) >= len(series) / 4
    return has_steps & (compute_correlations(series[1:], series[:-1]) >= MIN_AUTOCORRELATION)


def _is_single_series(table: Measurements, time: str) -> bool:
    """Whether the first rows have one time each, and no column that tells the series of a panel apart varies."""
    rows = table.rows.sample_frame
    for name in table.profile.schema.label_roles.unit_columns:
        if rows.get_column(name).iloc[rows.row_indices[_thin_rows(table)]].nunique() > 1:
            return False
    try:
        find_previous_rows(rows.take_rows(np.arange(min(table.row_count, HEAD_ROWS))), time, ())
    except DataError:
        return False
    return True


def _is_random_walk(table: Measurements, series: Floats) -> bool:
    """Without a time column, the steps must differ from those of a table that is sorted or stacked."""
    if _list_time_candidates(table):
        return False
    steps = np.nan_to_num(np.diff(series, axis=0))
    if np.median(np.abs(steps).max(axis=0) / (np.nanmax(series, axis=0) - np.nanmin(series, axis=0))) > MAX_STEP_SHARE:
        return False
    signs = np.sign(steps)
    if ((signs >= 0).all(axis=0) | (signs <= 0).all(axis=0)).any():
        return False
    products = signs[1:] * signs[:-1]
    reversal_share = np.mean(products < 0) / (np.mean(products != 0) or 1)
    return bool(MIN_REVERSAL_SHARE <= reversal_share <= MAX_REVERSAL_SHARE)


def _are_prices(table: Measurements, time: str | None, series: Floats) -> bool:
    """Whether the columns are positive, and their steps grow with their level (the Box-Cox likelihood)."""
    is_series = table.columns != table.rows.numeric_index.get(time or "", -1)
    rate_count = sum(bool(RATE_NAME.search(name)) for name in table.names)
    if (table.statistics.minimum[is_series] <= 0).any() or 2 * rate_count >= is_series.sum():
        return False
    if len(series := series[np.isfinite(series).all(axis=1)]) < MIN_ROWS:
        return True
    logs = np.log(series)
    absolute, relative = (np.diff(values, axis=0).std(axis=0) for values in (series, logs))
    is_varied = (absolute > 0) & (relative > 0)
    gains = np.log(absolute[is_varied] / relative[is_varied]) - logs.mean(axis=0)[is_varied]
    return bool(gains.sum() >= -LOG_PREFERENCE * len(gains))
