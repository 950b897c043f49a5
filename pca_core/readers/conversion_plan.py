"""Decide from the evidence which columns hold numbers, and what their points, commas and units mean.

Every rule compares shares, so that neither one cell nor the number or order of the rows can decide.
"""

from dataclasses import dataclass, field, fields

import numpy as np

from pca_core.errors import DataError
from pca_core.readers.cells import Kind
from pca_core.readers.column_names import find_code_columns
from pca_core.readers.evidence import AMBIGUOUS, CENSORED, COMMA, FRACTION, MAX_DISTINCT_WORDS, PERCENT, POINT, Evidence
from pca_core.readers.raw_table import RawTable
from pca_core.stats.arrays import Floats, Mask
from pca_core.utils.text import format_count, join_items, join_quoted, quote

MAX_WORD_SHARE, MAX_PADDED_SHARE = 0.2, 0.2
# Whole numbers over a smaller range may be categories beside the words, as 2, 3 and 4 are beside "5more".
MIN_MEASUREMENT_RANGE = 4
# Up to this share, cells that contradict the rest of their column are typing errors.
MAX_TYPO_SHARE = 0.02
FILE_VOTE_MARGIN = 9


@dataclass
class ConversionPlan:
    """One entry for each column. A setting that no cell has called for is at its default."""

    is_numeric: Mask
    is_dropped: Mask  # it has neither a name nor a value
    has_decimal_comma: Mask
    rejected_kinds: np.ndarray  # a Kind that is no number in this column, or BLANK
    units: np.ndarray  # cells in another unit are no numbers; "" for none
    requires_unit: Mask
    limit_values: Floats  # for "<LOD"
    errors: list[str] = field(default_factory=list)

    def matches(self, other: ConversionPlan) -> bool:
        names = [field.name for field in fields(self)[:-1]]
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    @property
    def needs_text(self) -> Mask:
        """The columns that a chunk's parser must not read as plain floats."""
        return ~self.is_numeric | self.has_decimal_comma | (self.rejected_kinds > 0) | self.requires_unit

    def raise_errors(self) -> None:
        if self.errors:
            raise DataError(self.errors[0])


def plan_conversion(table: RawTable, evidence: Evidence, decimal: str | None) -> ConversionPlan:
    """`table` supplies the names and the file's declarations. `decimal` is the user's choice."""
    size, filled = len(table.names), evidence.filled_count
    units, unit_count, other_unit_count = _choose_units(evidence)
    rejected_kinds = np.zeros(size, np.uint8)
    if decimal:
        rejected = Kind.COMMA if decimal == "." else Kind.POINT
        rejected_kinds[evidence.kind_counts[rejected] > 0] = rejected
        other_unit_count = other_unit_count + evidence.kind_counts[rejected]
    is_numeric = _find_numeric_columns(evidence, other_unit_count) & ~_find_codes(table, evidence)
    is_numeric &= np.array([name not in table.text_columns for name in table.names], bool)
    is_empty = filled + evidence.kind_counts[Kind.CATEGORY_WORD] == 0
    plan = ConversionPlan(
        is_numeric,
        is_dropped=is_empty & np.array([not name for name in table.names], bool),
        has_decimal_comma=is_numeric & (evidence.ambiguous_count > 0) & (decimal == ","),
        rejected_kinds=rejected_kinds * is_numeric,
        units=np.where(is_numeric, units, ""),
        requires_unit=np.zeros(size, bool),
        limit_values=np.full(size, np.inf),
    )
    if not decimal:
        _choose_decimal_marks(plan, table, evidence)
    _check_percentages(plan, table, evidence, unit_count)
    has_limit = is_numeric & (evidence.kind_counts[Kind.BELOW_LIMIT] > 0)
    plan.limit_values[has_limit] = np.where(plan.has_decimal_comma, *evidence.min_positive[::-1])[has_limit] / 2
    return plan


def describe_conversion(plan: ConversionPlan, evidence: Evidence, names: list[str]) -> list[str]:
    def quote_names(mask: Mask) -> str:
        return join_quoted(names[column] for column in np.flatnonzero(mask))

    notes = []
    has_points, has_commas = plan.is_numeric & (evidence.kind_counts[[Kind.POINT, Kind.COMMA]] > 0)
    is_unanimous = plan.rejected_kinds == 0
    if (is_mixed := has_points & has_commas & is_unanimous).any():
        notes.append(f"Decimal points and decimal commas both occur in {quote_names(is_mixed)}, and both were read.")
    elif (plan.has_decimal_comma | (has_commas & is_unanimous)).any():
        notes.append("The decimal mark is a comma.")
    has_thousands = plan.is_numeric & ~plan.has_decimal_comma & (evidence.kind_counts[Kind.AMBIGUOUS_COMMA] > 0)
    if has_thousands.any() and not has_points.any():
        notes.append(f"Read the commas in {quote_names(has_thousands)} as separating thousands.")
    if (has_unit := plan.units != "").any():
        units = join_items(dict.fromkeys(plan.units[has_unit]))
        notes.append(f"Took {units} off the numbers in {quote_names(has_unit)}, without rescaling them.")
    if (has_scale_points := plan.is_numeric & (evidence.kind_counts[Kind.SCALE_POINT] > 0)).any():
        notes.append(f"Took the words off scale points such as “1 = Never” in {quote_names(has_scale_points)}.")
    if (is_censored := plan.is_numeric & (evidence.censored_count > 0)).any():
        values = format_count(int(evidence.censored_count[is_censored].sum()), "value")
        example = quote(evidence.examples[CENSORED, is_censored][0])
        notes.append(
            f"{quote_names(is_censored)}: {values} beyond a limit, such as {example}. Read <x as half of x "
            "(as x if x is negative), >x as x, and <LOD as half the column’s lowest positive value."
        )
    return notes


def _choose_units(evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's commonest unit, its count, and the count of cells in other units."""
    names = ["", *sorted(evidence.unit_counts)]
    counts = np.array([np.zeros(len(evidence.low), np.int64), *(evidence.unit_counts[name] for name in names[1:])])
    return np.array(names, object)[counts.argmax(axis=0)], counts.max(axis=0), counts.sum(axis=0) - counts.max(axis=0)


def _find_numeric_columns(evidence: Evidence, rejected_count: np.ndarray) -> Mask:
    counts, filled = evidence.kind_counts, evidence.filled_count
    word_count = counts[Kind.WORD] + rejected_count
    has_few_words = np.zeros(len(filled), bool)
    has_few_words[[column for column, words in evidence.words.items() if len(words) <= MAX_DISTINCT_WORDS]] = True
    with np.errstate(invalid="ignore"):
        is_varied = (evidence.high - evidence.low >= MIN_MEASUREMENT_RANGE) | (evidence.fraction_count > 0)
    is_varied |= evidence.ambiguous_count > 0
    has_few_words |= counts[Kind.WORD] == 0
    is_mostly_numbers = (word_count <= MAX_WORD_SHARE * filled) | (
        (2 * word_count < filled) & has_few_words & is_varied
    )
    # "<18" and ">65" beside "18-64" are categories, and so are "1 = Rural" and "2 = Urban".
    has_numbers = filled - word_count - evidence.censored_count - counts[Kind.SCALE_POINT] > 0
    # Nothing but "None" is a category, where nothing but "NA" is an empty column.
    is_empty = filled + counts[Kind.CATEGORY_WORD] == 0
    return is_empty | (has_numbers & is_mostly_numbers & (2 * counts[Kind.ADDRESS] <= filled))


def _find_codes(table: RawTable, evidence: Evidence) -> Mask:
    """Find the identifiers and labels whose text a float would alter."""
    counts, filled = evidence.kind_counts, evidence.filled_count
    is_named = np.zeros(len(filled), bool)
    is_named[find_code_columns(table.names)] = True
    is_named |= np.array([name in table.label_columns for name in table.names], bool)
    is_padded = (counts[Kind.PADDED] > 0) & (is_named | (evidence.min_length == evidence.max_length))
    is_padded |= counts[Kind.PADDED] > MAX_PADDED_SHARE * filled
    is_long = (counts[Kind.LONG] > 0) & (is_named | (2 * counts[Kind.LONG] > filled) | (not table.is_hand_edited))
    return ((is_padded | is_long) & (evidence.fraction_count == 0)) | (evidence.trailing_zero_count > 0)


def _choose_decimal_marks(plan: ConversionPlan, table: RawTable, evidence: Evidence) -> None:
    """A column's own unambiguous cells come first, if they are enough, and then the rest of the file."""
    votes = evidence.kind_counts[[Kind.POINT, Kind.COMMA]] * plan.is_numeric
    ambiguous_counts, (file_points, file_commas) = evidence.ambiguous_count, votes.sum(axis=1).tolist()
    for column in np.flatnonzero(plan.is_numeric & (ambiguous_counts > 0)).tolist():
        points, commas = votes[:, column].tolist()
        own = _get_majority_mark(points, commas, 1)
        elsewhere = _get_majority_mark(file_points - points, file_commas - commas, FILE_VOTE_MARGIN)
        own_share = max(points, commas) / (points + commas + ambiguous_counts[column])
        if own and (own_share >= 0.5 or own == elsewhere or (own_share > MAX_TYPO_SHARE and not elsewhere)):
            mark: str | None = own
        elif own and own_share > MAX_TYPO_SHARE:
            mark = None
        elif own == "." and not elsewhere and evidence.high[column] >= 1000:
            mark = own  # as "8,396,126" shows of "1,861"
        else:
            mark = elsewhere or _infer_mark_from_magnitudes(evidence, column, table.has_semicolons)
        if not mark:
            plan.errors.append(_describe_ambiguity(table.names[column], evidence, column, own))
        plan.has_decimal_comma[column] = mark == ","
        if own and mark and own != mark:
            plan.rejected_kinds[column] = Kind.POINT if own == "." else Kind.COMMA


def _get_majority_mark(point_count: int, comma_count: int, margin: int) -> str | None:
    return "." if point_count > margin * comma_count else "," if comma_count > margin * point_count else None


def _infer_mark_from_magnitudes(evidence: Evidence, column: int, has_semicolons: bool) -> str | None:
    """Beside "987", and no ungrouped "2445", the mark in "1.234" or "1,234" may well separate thousands."""
    suggests_thousands = evidence.hundreds_count[column] > 0 and evidence.high[column] < 1000
    point_count, comma_count = evidence.kind_counts[Kind.AMBIGUOUS_POINT :, column]
    is_point = not comma_count and not suggests_thousands
    return "." if not has_semicolons and (is_point or (not point_count and suggests_thousands)) else None


def _quote_example(evidence: Evidence, example: int, column: int) -> str:
    return f"{quote(evidence.examples[example, column])} on line {evidence.example_lines[example, column]:,}"


def _describe_ambiguity(name: str, evidence: Evidence, column: int, own_mark: str | None) -> str:
    digits = "".join(character for character in evidence.examples[AMBIGUOUS, column] if character in "0123456789.,")
    readings = [digits.replace(",", ""), digits.replace(".", "").replace(",", ".")]
    reason = "nothing in the file settles it"
    if own_mark:
        reason = f"{_quote_example(evidence, POINT if own_mark == '.' else COMMA, column)} contradicts the other cells"
    return (
        f"In column {quote(name)}, {_quote_example(evidence, AMBIGUOUS, column)} could be {readings[0]} or "
        f"{readings[1]}, and {reason}. Set the decimal mark to point for the first reading or to comma for the second."
    )


def _check_percentages(plan: ConversionPlan, table: RawTable, evidence: Evidence, unit_count: np.ndarray) -> None:
    """Beside "12%", a bare 0.15 may mean 15% or 0.15%."""
    has_fractions = (evidence.bare_fraction_count > 0) & (evidence.bare_magnitude <= 1)
    for column in np.flatnonzero((plan.units == "%") & has_fractions & (evidence.high > 1)).tolist():
        percent_share = unit_count[column] / (unit_count[column] + evidence.bare_fraction_count[column])
        if percent_share <= MAX_TYPO_SHARE:
            plan.units[column] = ""
        elif percent_share >= 1 - MAX_TYPO_SHARE:
            plan.requires_unit[column] = True
        else:
            plan.errors.append(
                f"Column {quote(table.names[column])} mixes percentages and fractions: "
                f"{_quote_example(evidence, PERCENT, column)} and {_quote_example(evidence, FRACTION, column)}. "
                "Write all of them one way."
            )
