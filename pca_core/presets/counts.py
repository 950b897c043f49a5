"""Counts of genes, OTUs or species: normalize the library size, take logs and keep the most variable columns."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.presets.measurements import Changes, Measurements, Proposal, check_nonnegative, find_whole_columns
from pca_core.recipe import Recipe
from pca_core.schema.selection import select_columns
from pca_core.sources.base import AdditiveTuple, Source
from pca_core.stats.arrays import Floats, Indices, sample_indices
from pca_core.stats.dispersion import estimate_stabilizing_offset

MAX_FEATURES, MIN_PSEUDOCOUNT, MAX_PSEUDOCOUNT = 500, 5, 100
DISPERSION_ROWS, DISPERSION_CELLS = 50, 300_000
# The median ratio rests on the columns without a zero.
MIN_POSITIVE_COLUMNS, MIN_POSITIVE_SHARE = 50, 0.05
SHALLOW_QUANTILE = 0.1

INSPECTED_COLUMNS = 2000
MAX_LOGGED_VALUE = 40
MIN_ESTIMATED_TOTAL = 1000  # percentages and shares add up to less

MIN_COLUMNS, MIN_ZERO_SHARE, MIN_COLUMNS_WITHOUT_ZEROS = 30, 0.1, 500
MIN_LARGEST_COUNT, MIN_ABUNDANCE_RATIO = 20, 10
MAX_SATURATED_SHARE, MAX_BLANK_SHARE, MAX_INDICATOR_SHARE = 0.05, 0.01, 0.1


def has_count_values(source: Source) -> bool:
    """Whether the first rows could be raw or estimated counts, and not logs, shares or intensities."""
    if not source.head.size or np.fmin.reduce(source.head, axis=None) < 0:
        return False
    values = source.head[:, sample_indices(source.head.shape[1], INSPECTED_COLUMNS)]
    largest = np.fmax.reduce(source.head, axis=None)
    if find_whole_columns(values).all():
        return bool(largest > 1)
    mean_total = np.nansum(values) / values.size * source.head.shape[1]
    # An intensity has a background, whereas some estimated count is near zero.
    return bool(largest > MAX_LOGGED_VALUE and mean_total >= MIN_ESTIMATED_TOTAL and (values < 1).any())


def build_changes(source: Source, recipe: Recipe) -> Changes:
    """Makes one pass and no profile, as it precedes the first fit of very wide tables."""
    columns, minimum, totals = source.run_verified(lambda: _summarize_counts(source, recipe))
    check_nonnegative("counts", source, columns, minimum)
    return _choose_steps(source, recipe, columns, minimum, totals)


def find_proposal(analysis: Analysis, table: Measurements) -> Proposal | None:
    if len(table.columns) < MIN_COLUMNS:
        return None
    statistics = table.profile.raw_statistics.take(table.columns)
    largest, (rare, abundant) = statistics.maximum.max(), np.quantile(statistics.mean, [0.1, 0.9])
    if (
        statistics.minimum.min() < 0
        or largest < MIN_LARGEST_COUNT
        or abundant < MIN_ABUNDANCE_RATIO * rare
        or statistics.missing_counts.mean() > MAX_BLANK_SHARE * statistics.row_count
        # Pixels and scores share an upper limit.
        or np.count_nonzero(statistics.maximum >= 0.98 * largest) > max(MAX_SATURATED_SHARE * len(table.columns), 2)
        # An indicator is often 1, whereas a species that never exceeds 1 is rare.
        or np.mean((statistics.maximum == 1) & (statistics.mean > 0.2)) > MAX_INDICATOR_SHARE
    ):
        return None
    if not find_whole_columns(values := table.sample).all():
        return None
    if np.mean(values == 0) < MIN_ZERO_SHARE and len(table.columns) < MIN_COLUMNS_WITHOUT_ZEROS:
        return None
    # A row of zeros cannot be normalized.
    if (totals := np.concatenate(table.rows.reduce(_summarize_block, table.columns)[1])).min() <= 0:
        return None
    try:
        changes = build_changes(analysis.source, table.recipe)
    except DataError:
        return None
    selection = f", keep the {MAX_FEATURES} columns that vary most" if len(table.columns) > MAX_FEATURES else ""
    total_range = f"{totals.min():,.0f}" + (f" to {totals.max():,.0f}" if np.ptp(totals) else "")
    sentence = (
        f"These look like counts, with row totals of {total_range}; the counts preset would put the rows on one "
        f"scale, take logs{selection} and leave the columns unscaled."
    )
    return Proposal(sentence, changes)


def _summarize_counts(source: Source, recipe: Recipe) -> tuple[Indices, Floats, Floats]:
    """Return the selected columns, the minimum of each, and the total of each row."""
    columns = np.arange(len(source.numeric_names))
    for selectors, is_omitted in ((recipe.columns, False), ((*recipe.without, *recipe.ignore), True)):
        if selectors:
            names = source.numeric_index.keys() & select_columns(selectors, source.all_names)
            columns = columns[np.isin(columns, source.get_indices(names), invert=is_omitted)]
    minimum, totals = source.reduce(_summarize_block, columns)
    return columns, np.fmin.reduce(minimum), np.concatenate(totals)


def _summarize_block(block: Floats) -> AdditiveTuple:
    totals = block.sum(axis=1)
    is_incomplete = np.isnan(totals)
    totals[is_incomplete] = np.nansum(block[is_incomplete], axis=1)
    return AdditiveTuple([np.fmin.reduce(block, axis=0, initial=np.inf)], [totals])


def _choose_steps(source: Source, recipe: Recipe, columns: Indices, minimum: Floats, totals: Floats) -> Changes:
    positive_count = np.count_nonzero(minimum > 0)
    is_dense = positive_count >= max(MIN_POSITIVE_COLUMNS, MIN_POSITIVE_SHARE * len(minimum))
    pseudocount = _estimate_dense_pseudocount(source, columns) if is_dense else _estimate_sparse_pseudocount(totals)
    changes: Changes = {
        "normalization": "median-ratio" if is_dense else "total",
        "log": ("*",),
        "pseudocount": round(min(max(pseudocount, MIN_PSEUDOCOUNT), MAX_PSEUDOCOUNT)),
        "max_features": MAX_FEATURES,
        "scaling": "none",
    }
    # 99 and 999 are ordinary counts. `keep_codes` would also override the codes that the user declared.
    return changes if recipe.missing_codes else changes | {"keep_codes": ("*",)}


def _estimate_dense_pseudocount(source: Source, columns: Indices) -> float:
    """With too small a pseudocount, the most variable columns are merely those of low counts."""
    rows = sample_indices(len(source.head), DISPERSION_ROWS)
    columns = columns[sample_indices(len(columns), DISPERSION_CELLS // max(len(rows), 1))]
    values = source.head[np.ix_(rows, columns)]
    return estimate_stabilizing_offset(values[:, np.isfinite(values).all(axis=0)]) or MIN_PSEUDOCOUNT


def _estimate_sparse_pseudocount(totals: Floats) -> float:
    """A shallow row has more zeros, so the pseudocount must outweigh a normalized single read of such a row."""
    if not len(totals := totals[(totals > 0) & np.isfinite(totals)]):
        return MIN_PSEUDOCOUNT
    shallow, median = np.quantile(totals, [SHALLOW_QUANTILE, 0.5])
    return float(MIN_PSEUDOCOUNT * median / shallow)
