"""Rows that sum up others: totals, subtotals, means, standard deviations and the like.

A label alone proves nothing, as "Average" is also a grade and "SD" a state, so the numbers must agree too.
"""

from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from pca_core.notes import SkipNote
from pca_core.readers.cells import CELL, evaluate_masks
from pca_core.readers.conversion import ConvertedTable
from pca_core.readers.raw_table import TEXT
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import format_count, join_quoted

MAX_LABEL_COLUMNS, MAX_LABEL_COLUMN_INDEX, MAX_COMPARED_COLUMNS = 3, 50, 12
TOTAL = r"(sub-?|grand )?totals?|sum|(zwischen|gesamt)?summe|(ins)?gesamt|totale|totaal|totalt|suma|razem|итого|всего"
MEAN = r"means?|average|avg|mittelwert|moyenne|promedio|gemiddelde"
QUANTILE = r"median|(25|50|75)%"
# These count only in a run of summary rows that has a total or a mean in it.
SECONDARY = (
    r"s\.?[de]\.?(m\.?)?|st(d|andard)?\.? ?(dev(iation)?|err(or)?)?\.?|var(iance)?|cv|rsd"
    rf"|min(imum)?|max(imum)?|n|count|{QUANTILE}"
)
SUMMARY_LABEL = rf"(?i)(^|[ _%])({TOTAL}|{MEAN}|{SECONDARY})($|[ _:(%])|^all:?$"
# The label of a last row that lacks the name that the other rows have.
UNLABELLED = ""
# Rounding that is coarser than this share of a column's standard deviation would match too much by chance.
MAX_ROUNDING, MAX_DECIMALS, TOTAL_TOLERANCE = 0.1, 10, 5e-3
MIN_AGREEING_SHARE = 0.75
# Between "Low" and "High", a scenario called "Average" is a row like them.
MIN_SUMMARIZED_ROWS = 3
MAX_SUBTOTAL_DEPTH = 3


@dataclass(frozen=True)
class Segments:
    """Column statistics of consecutive rows, with shape (segments, columns). Those of a file's chunks add up.

    Each row with a summary's label is a segment of its own, and any other segment has a null label.
    """

    labels: np.ndarray
    line_numbers: Indices
    counts: Floats
    sums: Floats
    squares: Floats  # of the deviations from the segment's mean
    lows: Floats
    highs: Floats

    @classmethod
    def concatenate(cls, parts: list[Segments]) -> Segments:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def drop_summary_rows(table: ConvertedTable) -> None:
    """For a whole file."""
    rows, labels = find_summary_labels(table, is_last_chunk=True)
    if len(rows):
        line_numbers, notes = find_summary_lines(measure_segments(table, rows, labels))
        table.drop_rows(np.isin(table.raw.line_numbers, line_numbers))
        table.raw.notes += notes


def find_summary_labels(table: ConvertedTable, is_last_chunk: bool) -> tuple[Indices, np.ndarray]:
    """Return the indices of the rows that are labelled like summaries, and their labels."""
    raw = table.raw
    labels, is_labelled = np.full(raw.row_count, None), np.zeros(raw.row_count, bool)
    columns = np.flatnonzero(raw.kinds[:MAX_LABEL_COLUMN_INDEX] == TEXT)
    # Columns of names come first, but "Total" may also stand in a first column of numbers.
    columns = columns[~table.plan.is_numeric[columns] | (columns == 0)][:MAX_LABEL_COLUMNS]
    texts = [raw.get_text(column) for column in columns]
    for text in reversed(texts):
        (matches,) = evaluate_masks(text, CELL.str.contains(SUMMARY_LABEL))
        labels[matches] = text.filter(matches).to_list()
        is_labelled |= matches
    is_last_unnamed = raw.row_count > 1 and texts and texts[0][-2] and not any(text[-1] for text in texts)
    if is_last_chunk and is_last_unnamed:
        labels[-1], is_labelled[-1] = UNLABELLED, True
    return np.flatnonzero(is_labelled), labels[is_labelled]


@np.errstate(all="ignore")
def measure_segments(table: ConvertedTable, rows: Indices, labels: np.ndarray) -> Segments:
    """`rows` and `labels` come from `find_summary_labels`."""
    values, row_count = table.values[:, :MAX_COMPARED_COLUMNS].T, table.raw.row_count
    starts = np.unique(np.concatenate([[0, max(row_count - 1, 0)], rows, rows + 1]))
    starts = starts[starts < row_count]
    segment_labels, lengths = np.full(len(starts), None), np.diff(starts, append=row_count)
    segment_labels[np.searchsorted(starts, rows)] = labels
    statistics = np.empty((5, len(starts), len(values)))
    for index, column in enumerate(values if row_count else []):
        is_missing = ~np.isfinite(column)
        counts = lengths - np.add.reduceat(is_missing, starts, dtype=np.intp) if is_missing.any() else lengths
        sums = np.add.reduceat(np.where(is_missing, 0, column) if is_missing.any() else column, starts)
        deviations = column - np.repeat(sums / counts, lengths)
        deviations[is_missing] = 0
        extremes = np.fmin.reduceat(column, starts), np.fmax.reduceat(column, starts)
        statistics[:, :, index] = counts, sums, np.add.reduceat(deviations**2, starts), *extremes
    return Segments(segment_labels, table.raw.line_numbers[starts], *statistics)


@np.errstate(all="ignore")
def find_summary_lines(segments: Segments) -> tuple[Indices, list[str]]:
    """Return the line numbers of the labelled rows whose numbers agree with their label, and any note."""
    labels = pl.Series(segments.labels.tolist(), dtype=pl.String)
    is_labelled, is_total, is_mean = evaluate_masks(
        labels, CELL.is_not_null(), _match_label(TOTAL) | _match_whole_label("all|"), _match_label(MEAN)
    )
    is_primary = is_total | is_mean
    runs = np.cumsum(is_labelled & ~np.append(False, is_labelled[:-1]))
    is_candidate = is_labelled & np.isin(runs, runs[is_primary])
    if not is_candidate.any() or not segments.sums.shape[1]:
        return np.empty(0, np.intp), []
    is_summary = np.zeros(len(labels), bool)
    # The second round counts a row such as "Total Recall", which the first has refuted, among the rows above a total.
    for _ in range(2):
        is_summary[is_candidate] = _test_candidates(segments, is_candidate, labels.filter(is_candidate))
        is_candidate &= is_summary | ~_find_refuted_neighbors(is_candidate, is_summary, labels)
        if not is_candidate.any():
            break
    # Among many rows that are graded "Average", one may be the mean by chance.
    codes = np.unique(labels.fill_null(UNLABELLED).to_numpy(), return_inverse=True)[1]
    is_summary &= (2 * np.bincount(codes, is_summary) > np.bincount(codes, is_labelled))[codes] | ~is_primary
    is_summary &= np.isin(runs, runs[is_summary & is_primary])
    line_numbers = segments.line_numbers[is_summary]
    if not len(line_numbers):
        return line_numbers, []
    names = [label for label in labels.filter(is_summary).unique(maintain_order=True).to_list() if label]
    count_text = format_count(len(line_numbers), "row")
    text = f"Skipped {count_text} that only summed up others, starting on line {line_numbers[0]:,}"
    return line_numbers, [SkipNote(f"{text}: {join_quoted(names)}." if names else f"{text}.", len(line_numbers))]


def describe_unlabeled_total(segments: Segments) -> list[str]:
    """For a stream, whose rows the data-quality checks never see."""
    last, above = segments.sums[-1:], segments.sums[:-1].sum(axis=0)
    if segments.counts.sum(axis=0).max(initial=0) <= MIN_SUMMARIZED_ROWS or not (
        last.any() and np.allclose(last, above, 1e-6, 0)
    ):
        return []
    line = segments.line_numbers[-1]
    return [
        f"Line {line:,} is the sum of the rows above, but has no label, so it was kept. Delete it if it is a total."
    ]


def _find_refuted_neighbors(is_candidate: Mask, is_summary: Mask, labels: pl.Series) -> Mask:
    """Find the candidates that failed and whose label has more to it than the name of a statistic."""
    (is_bare,) = evaluate_masks(labels, _match_whole_label(f"{TOTAL}|{MEAN}|{SECONDARY}|all|"))
    return is_candidate & ~is_summary & ~is_bare


def _test_candidates(segments: Segments, is_candidate: Mask, labels: pl.Series) -> Mask:
    """Compare each candidate with the rows above its run, with those below it, and with all."""
    is_run_start = is_candidate & ~np.append(False, is_candidate[:-1])
    groups = np.cumsum(is_run_start)
    runs = groups[is_candidate] - 1
    by_group = _merge_segments(segments, ~is_candidate, groups, groups[-1] + 1)
    whole = _merge_segments(segments, ~is_candidate, np.zeros_like(groups), 1)
    values = np.where(segments.counts[is_candidate] > 0, segments.sums[is_candidate], np.nan)
    is_total, is_bare_total, is_unlabelled, is_mean, is_quantile = evaluate_masks(
        labels,
        _match_label(TOTAL) | _match_whole_label("all|"),
        _match_whole_label(f"{TOTAL}|all"),
        CELL == UNLABELLED,
        _match_label(MEAN),
        _match_label(QUANTILE),
    )
    std_devs = np.sqrt(whole[2] / (whole[0] - 1))
    is_compared = np.isfinite(values) & (std_devs > 0)
    tolerances = np.minimum(_estimate_rounding(values), MAX_ROUNDING * std_devs) + 1e-4 * np.abs(values)
    # A row that calls itself just "Total" may hold averages too.
    required_share = np.select([is_unlabelled, is_bare_total], [1, 0.5], MIN_AGREEING_SHARE)
    required_counts = np.maximum(required_share * is_compared.sum(axis=1), np.where(is_bare_total, 1, 2))

    def is_close(expected: Floats, tolerance: Floats | float = 0) -> Mask:
        is_equal = (np.abs(values - expected) <= np.maximum(tolerances, tolerance)) & is_compared
        return (is_equal.sum(axis=1) >= required_counts) & (is_equal & (values != 0)).any(axis=1)

    def is_sum(sums: Floats) -> Mask:
        return is_total & is_close(sums, TOTAL_TOLERANCE * np.abs(sums) * ~is_unlabelled[:, None])

    min_rows = np.select([is_unlabelled, is_bare_total], [MIN_SUMMARIZED_ROWS + 1, 2], MIN_SUMMARIZED_ROWS)
    is_summary, is_small_subtotal = np.zeros((2, len(values)), bool)
    for counts, sums, squares, lows, highs in (whole, by_group[:, runs], by_group[:, runs + 1]):
        means, variances = sums / counts, squares / (counts - 1)
        spreads = np.sqrt(variances)
        secondary = [spreads, np.sqrt(squares / counts), spreads / np.sqrt(counts), variances, counts, lows, highs]
        secondary += [spreads / means, 100 * spreads / means]
        # Quantiles do not add up over chunks, so they need only be plausible.
        is_secondary = np.where(
            is_quantile, is_close(means, 2 * spreads), np.any(list(map(is_close, secondary)), axis=0)
        )
        # Where most columns are rates, which do not add up, a few sums that no single row could reach are proof.
        is_exact_sum = (
            is_compared
            & (np.abs(values - sums) <= TOTAL_TOLERANCE * np.abs(sums))
            & (values > 1.2 * highs)
            & (lows >= 0)
        )
        has_sums = is_total & ~is_unlabelled & (is_exact_sum.sum(axis=1) >= np.maximum(is_compared.sum(axis=1) / 4, 2))
        matches = np.where(is_mean, is_close(means), np.where(is_total, is_sum(sums) | has_sums, is_secondary))
        is_summary |= matches & (counts.max(axis=1) >= min_rows)
        is_small_subtotal |= matches & ~is_unlabelled
    # A sum that was dragged over the whole column counts the other summaries too.
    has_enough_rows = whole[0].max() >= min_rows
    is_summary |= has_enough_rows & is_sum(whole[1] + np.nansum(values, axis=0) - np.nan_to_num(values))
    # The second total of a run covers the groups since the last run of two or more, and so on.
    run_lengths, cumulative = np.bincount(runs), np.cumsum(by_group[1], axis=0)
    for depth in range(2, MAX_SUBTOTAL_DEPTH + 1):
        previous = np.maximum.accumulate(np.append(-1, np.where(run_lengths >= depth, np.arange(len(run_lengths)), -1)))
        earlier = np.where(previous[runs, None] >= 0, cumulative[previous[runs]], 0)
        is_summary |= has_enough_rows & (run_lengths[runs] >= depth) & is_sum(cumulative[runs] - earlier)
    # Where other groups have their summaries, so may a group of one or two rows.
    return is_summary | (is_small_subtotal & (len(np.unique(runs[is_summary])) >= 2))


def _merge_segments(segments: Segments, is_member: Mask, groups: Indices, group_count: int) -> Floats:
    """Return the five statistics of `Segments` for each group, with shape (5, groups, columns)."""
    groups = groups[is_member]
    counts, sums, squares, lows, highs = result = np.zeros((5, group_count, segments.sums.shape[1]))
    lows[:] = highs[:] = np.nan
    member_counts, member_sums = segments.counts[is_member], segments.sums[is_member]
    np.add.at(counts, groups, member_counts)
    np.add.at(sums, groups, member_sums)
    offsets = np.nan_to_num(member_sums / member_counts - (sums / counts)[groups])
    np.add.at(squares, groups, segments.squares[is_member] + member_counts * offsets**2)
    np.fmin.at(lows, groups, segments.lows[is_member])
    np.fmax.at(highs, groups, segments.highs[is_member])
    return result


def _estimate_rounding(values: Floats) -> Floats:
    """Return half a unit of each value's last decimal."""
    result = np.zeros(values.shape)
    for decimals in reversed(range(MAX_DECIMALS)):
        result[values.round(decimals) == values] = 0.5 * 10.0**-decimals
    return result


def _match_label(words: str) -> pl.Expr:
    """Perhaps with the name of a group or a unit on either side."""
    return CELL.str.contains(rf"(?i)(^|[ _%])({words})($|[ _:(%])")


def _match_whole_label(words: str) -> pl.Expr:
    return CELL.str.contains(rf"(?i)^({words}):?$")
