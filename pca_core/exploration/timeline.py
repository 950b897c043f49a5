"""Each used row's time and unit, and the series of scores that they define."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.exploration.colors import resolve_colors
from pca_core.exploration.labels import NO_COLOR, Groups, Labels, build_groups
from pca_core.projection import Projection
from pca_core.readers.column_names import YEAR, normalize_name
from pca_core.schema.label_roles import MAX_COLORED_GROUPS
from pca_core.schema.times import CLOCK_NAME, parse_times
from pca_core.stats.arrays import Floats, Indices, sample_indices
from pca_core.stats.curves import decimate_curves
from pca_core.utils.text import quote

type SeriesKind = Literal["rows", "units", "group means", "mean"]

MAX_HIGHLIGHTED_UNITS, MAX_BACKGROUND_UNITS = 8, 200
MAX_COLORED_POINTS, MAX_BACKGROUND_POINTS = 6000, 12_000
CLOCK_TEXT = re.compile(r"^(\d\d?)[:.](\d\d)(?:[:.](\d\d))?$")


@dataclass(frozen=True, eq=False)
class Timeline:
    name: str
    times: np.ndarray  # the distinct numbers or datetime64 values, ascending
    codes: Indices  # for each used row, an index into `times`, or -1 if it has no time
    units: Groups | None  # of a panel


@dataclass(frozen=True, eq=False)
class ScoreSeries:
    name: str
    color: int  # a palette index, or NO_COLOR
    times: np.ndarray
    points: Floats  # (times, axes)
    is_decimated: bool


@dataclass(frozen=True, eq=False)
class Trajectories:
    timeline: Timeline
    titles: list[str]
    shares: Floats
    kind: SeriesKind  # of `colored`
    label: str  # the name of the groups, if `kind` is "group means"
    colored: list[ScoreSeries]
    background: list[ScoreSeries]  # the other units, or a sample of them
    has_unit_means: bool  # some unit has several rows at one time


def has_timeline(result: Projection) -> bool:
    """Whether the used rows have more than one time. This parses no dates."""
    if (column := _get_time_column(result)) is None:
        return False
    columns = [column, *_get_time_parts(result).values()]
    return any(len(cells := part.dropna()) and bool((cells != cells.iloc[0]).any()) for part in columns)


def build_timeline(result: Projection) -> Timeline:
    """Raise DataError if the used rows have no times, or none that can be read."""
    if (column := _get_time_column(result)) is None:
        raise DataError("The table has no time column. Name one with the time option.")
    name = str(column.name)
    codes, times = pd.factorize(_refine_times(parse_times(column, name), name, _get_time_parts(result)), sort=True)
    if len(times) < 2:
        raise DataError(f"{quote(name)} holds fewer than two different times among the rows in the analysis.")
    return Timeline(name, times.to_numpy(), codes, _build_units(result))


def _read_column(result: Projection, name: str) -> pd.Series:
    return result.table.get_column(name).iloc[result.used_rows.row_indices].reset_index(drop=True).rename(name)


def _get_time_column(result: Projection) -> pd.Series | None:
    if name := result.schema.label_roles.time:
        return _read_column(result, name)
    if isinstance(index := result.index, pd.DatetimeIndex | pd.PeriodIndex):
        return pd.Series(
            index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index, name=index.name or "Time"
        )
    return pd.Series(result.used_rows.row_indices + 1, name="Row") if result.recipe.difference else None


def _get_time_parts(result: Projection) -> dict[str, pd.Series]:
    """Return the columns that refine the time column, under the keys "month", "day" and "clock"."""
    parts, schema = {}, result.schema
    if schema.label_roles.time:
        for name in result.table.all_names:
            word = name.strip().lower()
            part = "clock" if CLOCK_NAME.fullmatch(word) and word != "minute" else word
            is_candidate = name != schema.label_roles.time and name not in schema.key_choices.ignored
            if part in ("month", "day", "clock") and is_candidate:
                parts[part] = _read_column(result, name)
    return parts


def _refine_times(times: pd.Series, name: str, parts: dict[str, pd.Series]) -> pd.Series:
    """Add months and days to years, and clock times to dates, where every row has a valid one."""
    if YEAR.fullmatch(normalize_name(name)) and times.dtype.kind in "iuf" and "month" in parts:
        fields = pd.DataFrame({"year": times, "month": parts["month"], "day": parts.get("day", 1)})
        if all(dtype.kind in "iuf" for dtype in fields.dtypes) and fields.notna().all(axis=None):
            dates = pd.to_datetime(fields, errors="coerce")
            times = dates if dates.notna().all() else times
    if times.dtype.kind == "M" and "clock" in parts and (times.isna() | (times == times.dt.normalize())).all():
        hours = _parse_hours(parts["clock"])
        if (times.isna() | hours.between(0, 24)).all():
            return times + pd.to_timedelta((hours.where(times.notna()) * 3600).round(), unit="s")
    return times


def _parse_hours(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        # A number under "time" may be a duration.
        return column.astype(float) if str(column.name).strip().lower() != "time" else column * np.nan
    codes, levels = pd.factorize(column)
    fields = pd.Series(levels.astype("str")).str.extract(CLOCK_TEXT).astype(float)
    return pd.Series(np.append(fields[0] + fields[1] / 60 + fields[2].fillna(0) / 3600, np.nan)[codes])


def _build_units(result: Projection) -> Groups | None:
    if not (names := result.schema.label_roles.unit_columns):
        return None
    columns = (_read_column(result, name) for name in names)
    keys = reduce(lambda left, right: left.astype("str") + ", " + right.astype("str"), columns)
    units = build_groups(", ".join(names), keys)
    return units if len(units.names) > 1 else None


def build_trajectories(
    result: Projection,
    timeline: Timeline,
    axes: Sequence[int],
    labels: Labels | None = None,
    highlighted: Sequence[str] = (),
) -> Trajectories:
    """Color the `highlighted` units, or all if they are few. Otherwise color each time's mean, for each group."""
    scores, units = result.project(axes), timeline.units
    points, time_count = scores.to_numpy(), len(timeline.times)

    def has_ties(codes: Indices | int) -> bool:
        return not pd.Index((codes * time_count + timeline.codes)[timeline.codes >= 0]).is_unique

    kind: SeriesKind = "mean" if has_ties(0) else "rows"
    groups = Groups("", np.zeros(len(points), np.intp), ["Mean" if kind == "mean" else ""], [0])
    colors, background = {0: 0}, []
    if isinstance(labels, Groups) and kind == "mean" and _spans_times(labels, timeline):
        kind, groups = "group means", labels.merge_small_groups()
        colors = dict(enumerate(groups.colors))
    if units:
        codes = {name: code for code, name in enumerate(units.names)}
        names = [name for name in highlighted if name in codes][:MAX_HIGHLIGHTED_UNITS]
        if names := names or (units.names if len(codes) <= MAX_HIGHLIGHTED_UNITS else []):
            # Units that also color the map have the same colors here.
            source = labels if isinstance(labels, Groups) and labels.name == units.name else units
            assigned = dict(zip(source.names, source.colors, strict=True))
            palette = resolve_colors([assigned.get(name) for name in names], MAX_COLORED_GROUPS)
            kind, groups, colors = "units", units, dict(zip(map(codes.__getitem__, names), palette, strict=True))
        others = np.delete(np.arange(len(codes)), [codes[name] for name in names])
        others = others[sample_indices(len(others), MAX_BACKGROUND_UNITS)]
        gray = dict.fromkeys(others.tolist(), NO_COLOR)
        background = _build_series(timeline, points, units, gray, MAX_BACKGROUND_POINTS)
    colored = _build_series(timeline, points, groups, colors, MAX_COLORED_POINTS)
    titles, shares = scores.columns.tolist(), result.components.get_shares(axes)
    has_unit_means = units is not None and has_ties(units.codes)
    return Trajectories(timeline, titles, shares, kind, groups.name, colored, background, has_unit_means)


def _spans_times(groups: Groups, timeline: Timeline) -> bool:
    """Whether some group has rows at two times, which a label made from the time itself has not."""
    group_times = np.empty(len(groups.names), np.intp)
    group_times[groups.codes] = timeline.codes
    return bool((group_times[groups.codes] != timeline.codes).any())


def _build_series(
    timeline: Timeline, points: Floats, groups: Groups, colors: dict[int, int], max_points: int
) -> list[ScoreSeries]:
    """Return the mean of `points` at each time, for each group whose code is a key of `colors`."""
    time_count, series = len(timeline.times), []
    rows = np.flatnonzero(np.isin(groups.codes, list(colors)) & (timeline.codes >= 0))
    keys, cells = np.unique(groups.codes[rows] * time_count + timeline.codes[rows], return_inverse=True)
    means = np.column_stack([np.bincount(cells, column[rows]) / np.bincount(cells) for column in points.T])
    for code, color in colors.items():
        start, stop = np.searchsorted(keys, [code * time_count, (code + 1) * time_count]).tolist()
        if len(kept := start + decimate_curves(means[start:stop], max_points // len(colors))):
            times = timeline.times[keys[kept] % time_count]
            series.append(ScoreSeries(groups.names[code], color, times, means[kept], len(kept) < stop - start))
    return series
