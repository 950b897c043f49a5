"""Detect numbers that stand for a missing value, such as -999."""

import re
from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse

from pca_core.preprocessing.sentinels import MissingValueSentinel
from pca_core.readers.column_names import normalize_name
from pca_core.sources.base import AdditiveTuple, Source
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.stats.column_statistics import ColumnStatistics, compute_column_statistics
from pca_core.stats.sentinel_candidates import CANDIDATES, IS_PRIMARY, IS_SINGLE_DIGIT, IS_TOTAL_LOSS, MAX_SCALE_POINT

PRICE = re.compile(r"\b(price|cost|amount|fee|fare|prix|precio)s?\b|preis\b")

# How far a sentinel lies from the other values, in multiples of their range.
MIN_GAP_BELOW, MIN_GAP_ABOVE, MIN_GAP_SUSPECTED = 1, 1.5, 0.5
MIN_GAP_SINGLE_VALUE, MIN_GAP_SMALL_SAMPLE = 3, 20
MIN_VALUES_FOR_RANGE = 30
MIN_BLOCK_ITEMS = 3
MIN_SUSPECTED_COUNT, MIN_SUSPECTED_SHARE = 3, 0.005


@dataclass(frozen=True)
class _Distribution:
    """The value distribution of the tested columns. 2D arrays have one column for each of `values`."""

    values: Floats  # the candidates that occur
    candidate_indices: Indices  # of `values` in CANDIDATES
    counts: np.ndarray
    low: Floats  # the range of the other values, and of the candidates adjacent to them
    high: Floats
    other_count: np.ndarray
    is_integer: Mask

    @property
    def is_outside(self) -> Mask:
        return (self.counts > 0) & ((self.values < self.low[:, None]) | (self.values > self.high[:, None]))


def find_sentinels(
    source: Source, raw: ColumnStatistics, exempt: Indices
) -> tuple[list[MissingValueSentinel], list[MissingValueSentinel]]:
    """Return the confirmed and the suspected sentinels. Reads the rows only if an extreme is a candidate."""
    has_candidate = np.isin(raw.minimum, CANDIDATES[CANDIDATES < 0]) | np.isin(raw.maximum, CANDIDATES[CANDIDATES >= 9])
    is_tested = has_candidate & ~raw.is_constant
    is_tested[exempt] = False
    # The first rows often show that a 9 or a -1 is adjacent to the other values.
    head, minimum, maximum = source.head[:, is_tested], raw.minimum[is_tested], raw.maximum[is_tested]
    is_adjacent = (maximum == 9) & (head == 6).any(axis=0) & (head == 8).any(axis=0) & (minimum >= 0)
    is_adjacent |= (minimum == -1) & ((head > -1) & (head < -0.5)).any(axis=0) & (maximum < 9)
    if not len(columns := np.flatnonzero(is_tested)[~is_adjacent]):
        return [], []
    distribution = _measure_distribution(source, columns)
    is_price = [raw.maximum[column] < 1000 and _is_price(source.numeric_names[column]) for column in columns]
    is_confirmed = _find_distant_values(distribution, np.array(is_price, bool))
    is_confirmed |= _find_block_values(distribution, raw, columns, source.head)
    is_confirmed |= _find_shared_values(distribution, is_confirmed)
    confirmed = _group_by_value(distribution, is_confirmed, columns)
    # Also mask a sentinel in new rows of columns where the fitted rows happened to contain none.
    nonnegative = np.setdiff1d(np.flatnonzero(raw.minimum >= 0), exempt)
    for value in [sentinel.value for sentinel in confirmed if sentinel.value < 0]:
        confirmed.append(MissingValueSentinel(value, nonnegative[raw.minimum[nonnegative] - value > 1]))
    for sentinel in confirmed.copy():
        if (decimal_value := to_decimal(sentinel.value)) != sentinel.value:
            confirmed.append(MissingValueSentinel(decimal_value, sentinel.columns))
    # Among more columns than rows, some have such a gap by chance.
    is_suspected = _find_suspected_values(distribution) & ~is_confirmed & (len(source.numeric_names) < raw.row_count)
    suspected = _group_by_value(distribution, is_suspected, columns)
    return [sentinel for sentinel in confirmed if len(sentinel.columns)], suspected


def to_decimal(value: float) -> float:
    """Return -99.9 for the float32 nearest to it."""
    is_float32_fraction = value % 1 and abs(value) < 1e30 and np.float32(value) == np.float64(value)
    return float(str(np.float32(value))) if is_float32_fraction else value


def _is_price(name: str) -> bool:
    return bool(PRICE.search(normalize_name(name)) or set(name) & set("$€£"))


def _count_candidates(block: Floats) -> AdditiveTuple:
    """Return the statistics of the other values, their count of fractions, and the (column, candidate) counts."""
    indices = np.searchsorted(CANDIDATES, block).clip(max=len(CANDIDATES) - 1)
    is_candidate = CANDIDATES[indices] == block
    cells = np.nonzero(is_candidate)[1], indices[is_candidate]
    counts = sparse.csr_array((np.ones(len(cells[0]), np.int64), cells), (block.shape[1], len(CANDIDATES)))
    others = np.where(is_candidate, np.nan, block)
    return AdditiveTuple(compute_column_statistics(others), np.count_nonzero(np.floor(others) < others, axis=0), counts)


@np.errstate(invalid="ignore")
def _measure_distribution(source: Source, columns: Indices) -> _Distribution:
    others, fraction_counts, sparse_counts = source.reduce(_count_candidates, columns)
    candidate_indices = np.unique(sparse_counts.indices)
    values, counts = CANDIDATES[candidate_indices], sparse_counts[:, candidate_indices].toarray()
    low, high = others.minimum, others.maximum
    # Moving outwards, a candidate that is close to the range extends it: 7, 8 and 9 continue 5 and 6.
    for index in np.argsort(np.abs(values)):
        value, step = values[index], np.maximum(MIN_GAP_SUSPECTED * (high - low), 1 if values[index] != -1 else 0)
        is_close = (counts[:, index] > 0) & (value >= low - step) & (value <= high + step)
        if abs(value) <= 9:
            is_close &= (fraction_counts > 0) | (high > MAX_SCALE_POINT) | ((value >= low - 1) & (value <= high + 1))
        # A first negative value never extends a nonnegative range.
        is_close &= (value > 0) | (low < 0)
        low, high = np.where(is_close, np.minimum(low, value), low), np.where(is_close, np.maximum(high, value), high)
    return _Distribution(values, candidate_indices, counts, low, high, others.observed_counts, fraction_counts == 0)


@np.errstate(invalid="ignore", divide="ignore")
def _find_distant_values(distribution: _Distribution, is_price: Mask) -> Mask:
    values, counts, candidate_indices = distribution.values, distribution.counts, distribution.candidate_indices
    low, high = distribution.low[:, None], distribution.high[:, None]
    is_varied, is_primary = high > low, IS_PRIMARY[candidate_indices]
    is_below = ((low - values) / (high - low) > MIN_GAP_BELOW) | (is_primary & (values <= -99) & (low >= 0))
    is_below &= ~(IS_TOTAL_LOSS[candidate_indices] & (low < 0))
    gaps = (values - high) / (high - low)
    is_above = (gaps > MIN_GAP_ABOVE) & ~IS_SINGLE_DIGIT[candidate_indices] & ~is_price[:, None]
    # One high value among a few counts is ordinary: a gene read 99 times in one sample of twelve.
    above_counts = (counts * is_above).sum(axis=1, keepdims=True)
    has_few = (distribution.other_count[:, None] < MIN_VALUES_FOR_RANGE) & (above_counts < 3)
    conditions = [has_few & (low == 0), has_few, counts == 1]
    required_gaps = np.select(conditions, [np.inf, MIN_GAP_SMALL_SAMPLE, MIN_GAP_SINGLE_VALUE], MIN_GAP_ABOVE)
    is_distant = (counts > 0) & is_varied & (is_below | is_above)
    is_frequent = counts >= np.where(is_below, 2, 3)
    is_confirmed = is_distant & (is_below | (gaps > required_gaps)) & (is_primary | is_frequent)
    # A confirmed value also confirms the other distant values of the same order of magnitude.
    magnitudes = np.sign(values) * np.floor(np.log10(np.abs(values)) + 1)
    return is_distant & (is_confirmed @ (magnitudes[:, None] == magnitudes))


def _find_block_values(distribution: _Distribution, raw: ColumnStatistics, columns: Indices, head: Floats) -> Mask:
    """Find a value that lies apart from the scale of a whole block of items, as 9 or -1 does from 1 to 5."""
    low, high = raw.minimum.copy(), raw.maximum.copy()
    low[columns], high[columns] = distribution.low, distribution.high
    is_item = (low >= 0) & (high <= MAX_SCALE_POINT) & (low < high) & (np.floor(low) == low) & (np.floor(high) == high)
    is_item[columns] &= distribution.is_integer
    result = np.zeros(distribution.counts.shape, bool)
    scales, sizes = np.unique(np.column_stack([low, high])[is_item], axis=0, return_counts=True)
    for (first, last), size in zip(scales.tolist(), sizes.tolist(), strict=True):
        # Among columns of counts, some end at 5 by chance, and as many at 6 or 7.
        is_scale = size >= MIN_BLOCK_ITEMS and first <= 1 and 4 * np.count_nonzero(is_item & (high == last + 1)) <= size
        if is_scale and last - first >= 2:
            is_member = is_item & (low >= first) & (high <= last)
            # A scale with gaps, such as 1, 3, 5, may go on to 7 and 9.
            is_consecutive = np.isin(np.arange(first + 1, last), head[:, is_member]).all()
            is_separated = (distribution.values < first - 1) | (is_consecutive & (distribution.values > last + 1))
            result |= is_member[columns, None] & is_separated
    return result & distribution.is_outside


def _find_shared_values(distribution: _Distribution, is_confirmed: Mask) -> Mask:
    """A negative sentinel of one column counts in another without negative values, unless it is a level there."""
    values, low = distribution.values, distribution.low[:, None]
    is_level = (values == -1) & distribution.is_integer[:, None] & (distribution.high[:, None] <= 1)
    return is_confirmed.any(axis=0) & (values < 0) & (low >= 0) & distribution.is_outside & ~is_level


def _find_suspected_values(distribution: _Distribution) -> Mask:
    values, counts = distribution.values, distribution.counts
    low, high = distribution.low[:, None], distribution.high[:, None]
    is_repeated = counts >= np.maximum(MIN_SUSPECTED_COUNT, MIN_SUSPECTED_SHARE * distribution.other_count[:, None])
    is_conventional = IS_PRIMARY[distribution.candidate_indices] | ((values == 9) & (low >= 1)) | (values < 0)
    # Beside 0 and 1, -1 is a level, and beside other negative values it is a loss.
    is_separated = (low < high) & ~(IS_TOTAL_LOSS[distribution.candidate_indices] & ((low < 0) | (high <= 1)))
    return distribution.is_outside & is_repeated & is_conventional & is_separated


def _group_by_value(distribution: _Distribution, mask: Mask, columns: Indices) -> list[MissingValueSentinel]:
    indices = np.flatnonzero(mask.any(axis=0))
    return [MissingValueSentinel(float(distribution.values[index]), columns[mask[:, index]]) for index in indices]
