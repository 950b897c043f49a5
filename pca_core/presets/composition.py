"""Parts of a whole, or concentrations that dilution dominates: the centered log-ratio."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.presets.measurements import (
    Changes,
    Measurements,
    Proposal,
    check_nonnegative,
    compute_correlations,
    compute_level_share,
    describe_level_share,
    find_whole_columns,
)
from pca_core.recipe import Recipe
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats, Indices

# Shares, hours, percentages, per mille, minutes and parts per million.
CONVENTIONAL_TOTALS = np.array([1, 24, 100, 1000, 1440, 1e6])
MIN_PARTS, MIN_ROWS, MAX_SIDE_COLUMNS = 3, 5, 12
TOTAL_TOLERANCE, MIN_CLOSED_SHARE = 0.02, 0.9
MAX_SPREAD_RATIO = 0.25  # of the SD of the sum to that of a sum of independent columns

MIN_DILUTED_COLUMNS, MAX_ZERO_SHARE = 15, 0.1
# SDs of natural logs. Body measurements vary less than this, both in size and in shape.
MIN_LEVEL_SPREAD, MIN_RATIO_SPREAD, MIN_COLUMN_SPREAD = 0.35, 0.2, 0.6
MIN_LEVEL_CORRELATION, MIN_LEVEL_SHARE = 0.3, 0.7


def build_changes(source: Source, recipe: Recipe) -> Changes:
    table = Measurements.from_source(source, recipe)
    return _choose_steps(table, table.choose_subset(_find_parts(table)))


def find_proposal(analysis: Analysis, table: Measurements) -> Proposal | None:
    if len(parts := _find_parts(table)) and table.can_narrow(parts):
        total = float(f"{np.nanmedian(table.sample[:, parts].sum(axis=1)):.3g}")
        reason = f"These look like parts of a whole, as {len(parts):,} columns add up to about {total:,.10g} a row"
    elif (share := _measure_dilution(analysis, table)) >= MIN_LEVEL_SHARE:
        parts = np.arange(len(table.columns))
        reason = f"{describe_level_share(share)}, as when samples differ in dilution"
    else:
        return None
    sentence = (
        f"{reason}; the composition preset would {table.describe_selection(parts, 'parts')}"
        "compare the ratios within each row (CLR) and leave the columns unscaled."
    )
    return Proposal(sentence, _choose_steps(table, parts))


def _choose_steps(table: Measurements, parts: Indices) -> Changes:
    minimum = table.statistics.minimum[parts]
    check_nonnegative("composition", table.rows, table.columns[parts], minimum)
    changes = table.build_selection(parts) | {"normalization": "clr", "scaling": "none"}
    if (minimum == 0).any():
        # Half the detection limit, which the smallest positive value estimates.
        smallest = min(table.rows.reduce(_find_smallest_positive, table.columns[parts]))
        changes["pseudocount"] = float(f"{smallest / 2:.2g}")
    return changes


def _find_smallest_positive(block: Floats) -> list[float]:
    return [block.min(where=block > 0, initial=np.inf)]


def _find_parts(table: Measurements) -> Indices:
    """Return the adjacent columns whose sum is the most nearly constant, or none."""
    best_ratio, parts = MAX_SPREAD_RATIO, np.empty(0, np.intp)
    for start, stop in _list_candidate_ranges(table):
        values = table.sample[:, start:stop]
        totals = values.sum(axis=1)
        if len(totals := totals[is_complete := np.isfinite(totals)]) < max(MIN_ROWS, len(values) / 2):
            continue
        deviations = np.abs(totals - (total := np.median(totals)))
        deviation = np.quantile(deviations, MIN_CLOSED_SHARE)
        if deviation > TOTAL_TOLERANCE * total or not (spread := np.sqrt(values[is_complete].var(axis=0).sum())):
            continue
        # Indicators and rankings have a fixed sum too.
        is_coded = table.statistics.maximum[start:stop].max() <= stop - start and find_whole_columns(values).all()
        if (ratio := deviation / 1.645 / spread) < best_ratio and not is_coded:
            best_ratio, parts = ratio, np.arange(start, stop)
    return parts


def _list_candidate_ranges(table: Measurements) -> list[tuple[int, int]]:
    """From the column means alone: all columns, and the ranges with a conventional total. The longest come first."""
    statistics, count = table.statistics, len(table.columns)
    sums, negative_counts = (np.append(0, np.cumsum(values)) for values in (statistics.mean, statistics.minimum < 0))
    ranges = [
        (start, stop)
        for start in range(min(count, MAX_SIDE_COLUMNS + 1))
        for stop in range(max(start + MIN_PARTS, count - MAX_SIDE_COLUMNS), count + 1)
        if negative_counts[start] == negative_counts[stop]
        and (
            stop - start == count
            or (np.abs((sums[stop] - sums[start]) / CONVENTIONAL_TOTALS - 1) <= TOTAL_TOLERANCE).any()
        )
    ]
    return sorted(ranges, key=lambda bounds: bounds[0] - bounds[1])[:MAX_SIDE_COLUMNS]


def _measure_dilution(analysis: Analysis, table: Measurements) -> float:
    """Return the share of PC1 that a factor common to every column explains, or 0 unless these are concentrations."""
    if len(table.columns) < MIN_DILUTED_COLUMNS or table.statistics.minimum.min() < 0:
        return 0
    # Columns of one magnitude are repeated measurements of one quantity, such as years or samples.
    if table.statistics.mean.min() <= 0 or np.log(table.statistics.mean).std() < MIN_COLUMN_SPREAD:
        return 0
    is_positive = (values := table.sample) > 0
    if 1 - is_positive.mean() > MAX_ZERO_SHARE or not (is_positive.any(axis=0).all() and is_positive.any(axis=1).all()):
        return 0
    logs = np.log(np.where(is_positive, values, np.nan))
    logs -= np.nanmean(logs, axis=0)
    levels = np.nanmean(logs, axis=1, keepdims=True)
    if levels.std() < MIN_LEVEL_SPREAD or np.median(np.nanstd(logs - levels, axis=0)) < MIN_RATIO_SPREAD:
        return 0
    if np.quantile(compute_correlations(logs, levels), 0.1) < MIN_LEVEL_CORRELATION:
        return 0
    return compute_level_share(analysis, values, np.exp(levels[:, 0]))
