"""Parse cells of text as numbers, before it is known whether the decimal mark is a point or a comma."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from pca_core.readers.raw_table import STORED_NUMBER_SUFFIX, strip_number_marks
from pca_core.stats.arrays import Floats, Mask

# Compared in lower case.
BLANKS = [
    *("", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", r"\n"),
    *("?", ".", "..", "...", "-", "--", "---", "–", "—", "…"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?", "#spill!", "#calc!"),
]
# Blanks among numbers, but real categories among words.
CATEGORY_WORDS = ["none", "missing", "unknown"]
BLANKS_AMONG_NUMBERS = [*CATEGORY_WORDS, "nil", "nd", "n.d.", "n/d", ":", "*"]
# Whole numbers with more digits than this lose some as floats.
MAX_EXACT_DIGITS = 15

DOTTED_THOUSANDS = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"
CURRENCY = r"(?:[A-Z]{1,2}\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr|zł)"
UNITS = (
    r"(?:%|‰|°[CF]?|[kmμ]?g|[kcmμn]?m[23]?|m?[lL]|m?s|min|h|lbs?|oz|ft|in|mi|mph|km/h|m/s"
    r"|k?Hz|k?Wh?|kcal|hp|pp[mb]|[mμ]g/(?:[lL]|kg)|dB|bpm|years?|days?)"
)
# As in papers and on Wikipedia, and the flags for estimated and provisional values.
FOOTNOTE_MARK = r"(?: ?(?:[*†‡#]+|(?:\[[a-z0-9 ]{1,8}\])+)| [ep]{1,2})"
FORMATTED_NUMBER = (
    rf"^(?P<bound>[<>]=?|[≤≥])? ?(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-+(])?"
    r"(?P<digits>[0-9.,](?:[0-9.,]|[ '’][0-9]{3})*(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-)? ?(?P<after>{CURRENCY}|{UNITS})?(?P<close>\))?{FOOTNOTE_MARK}?$"
)
DECIMAL_COMMA = r"^-?(?:[0-9]+,[0-9]{1,2}|0,[0-9]+|[0-9]+,[0-9]{4,})$"
BELOW_LIMIT = r"(?i)^(?:[<≤] ?(?:l?lo[dqr]|[mip]?[dqr]\.?l\.?|ld|lq|nwg|bg)|b\.?[dq]\.?l\.?|blo[dq])$"
SCALE_POINT = r"^(-?[0-9]{1,3})(?: ?= ?| [-–] )\p{L}"
IP_ADDRESS = r"^(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})\.){3}(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})$"

CELL = pl.col("cell")
# Normalizing is slow, and changes only such cells.
IS_NOT_ASCII = CELL.str.len_bytes() != CELL.str.len_chars()


class Kind(IntEnum):
    """Those from BELOW_LIMIT on are numbers."""

    BLANK = 0
    CATEGORY_WORD = 1
    WORD = 2
    ADDRESS = 3  # an IP address, which may also be a number with dots between its thousands
    BELOW_LIMIT = 4  # "<LOD", whose value depends on the column
    SCALE_POINT = 5  # "7 = Very likely"
    PLAIN = 6  # the same under either decimal mark
    PADDED = 7  # "007"
    LONG = 8  # more significant digits than a float holds
    POINT = 9  # only a number under a decimal point
    COMMA = 10
    AMBIGUOUS_POINT = 11  # "1.234", which under a decimal comma is 1000 times the value
    AMBIGUOUS_COMMA = 12  # "1,234", which under a decimal comma is a thousandth of the value


class Cells(NamedTuple):
    """Arrays of one shape. `values` holds the reading under a decimal point, where there is one."""

    values: Floats
    kinds: np.ndarray
    is_censored: Mask  # "<2", ">50" or "<LOD"
    unit_codes: np.ndarray  # 0, or 1 + an index into `units`
    units: list[str]

    @property
    def is_number(self) -> Mask:
        return self.kinds >= Kind.BELOW_LIMIT

    @property
    def is_filled(self) -> Mask:
        return self.kinds >= Kind.WORD

    def slice(self, rows: slice, width: int) -> Cells:
        index = rows, slice(width)
        return Cells(self.values[index], self.kinds[index], self.is_censored[index], self.unit_codes[index], self.units)


def parse_cells(text: pl.Series, shape: tuple[int, ...]) -> Cells:
    """`text` holds stripped cells, or nulls, in the C order of `shape`."""
    values = strip_number_marks(text).cast(pl.Float64, strict=False).to_numpy(writable=True)
    is_parsed, is_filled = ~np.isnan(values), text.is_not_null().to_numpy()
    masks = evaluate_masks(
        text.filter(is_parsed),
        CELL.str.contains(DOTTED_THOUSANDS),
        CELL.str.contains(".", literal=True) & ~CELL.str.ends_with(STORED_NUMBER_SUFFIX),
        CELL.str.contains(r"^0[0-9]+$"),
        CELL.str.contains(rf"^-?[0-9]{{{MAX_EXACT_DIGITS},}}[1-9]0*$"),
    )
    kinds = np.zeros(len(text), np.uint8)
    choices = np.array([Kind.AMBIGUOUS_POINT, Kind.POINT, Kind.PADDED, Kind.LONG], np.uint8)
    kinds[is_parsed] = np.select(masks, list(choices), np.uint8(Kind.PLAIN))
    cells = Cells(values, kinds, np.zeros(len(text), bool), np.zeros(len(text), np.uint8), [])
    # Most cells are plain numbers, and only the rest need the patterns.
    if (is_left := is_filled & ~is_parsed).any():
        _parse_other_cells(text.filter(is_left), np.flatnonzero(is_left), cells)
    return Cells(
        values.reshape(shape),
        kinds.reshape(shape),
        cells.is_censored.reshape(shape),
        cells.unit_codes.reshape(shape),
        cells.units,
    )


def evaluate_masks(text: pl.Series, *tests: pl.Expr) -> list[Mask]:
    """Tests of CELL, false for nulls. On a short series, one query for them all costs a fraction of one for each."""
    named = (test.fill_null(False).alias(str(index)) for index, test in enumerate(tests))
    return [column.to_numpy(writable=True) for column in text.to_frame("cell").select_seq(named).get_columns()]


def parse_rows(rows: Sequence[Sequence[str]], width: int) -> Cells:
    """Parse the first `width` cells of each row into (rows, width) arrays."""
    return parse_cells(flatten_rows(rows, width).str.strip_chars(), (len(rows), width))


def flatten_rows(rows: Sequence[Sequence[str]], width: int) -> pl.Series:
    return pl.Series([*(*row[:width], *[""] * (width - len(row))) for row in rows], dtype=pl.String)


def _parse_other_cells(text: pl.Series, indices: np.ndarray, cells: Cells) -> None:
    """Write the readings of `text` into the flat `cells`, at `indices`."""
    (has_comma,) = evaluate_masks(text, CELL.str.contains(DECIMAL_COMMA))
    if has_comma.any():
        cells.values[indices[has_comma]] = text.filter(has_comma).str.replace(",", ".", literal=True).cast(pl.Float64)
        cells.kinds[indices[has_comma]] = Kind.COMMA
        text, indices = text.filter(~has_comma), indices[~has_comma]
    lowercase = CELL.str.to_lowercase()
    is_blank, is_category, is_below_limit, is_address, is_scale_point, may_be_number = evaluate_masks(
        text,
        lowercase.is_in(BLANKS + BLANKS_AMONG_NUMBERS),
        lowercase.is_in(CATEGORY_WORDS),
        CELL.str.contains(BELOW_LIMIT),
        CELL.str.contains(IP_ADDRESS),
        CELL.str.contains(SCALE_POINT),
        CELL.str.contains(r"\d") & (CELL.str.contains(FORMATTED_NUMBER) | IS_NOT_ASCII),
    )
    conditions = [is_category, is_blank, is_below_limit]
    cells.kinds[indices] = np.select(conditions, [Kind.CATEGORY_WORD, Kind.BLANK, Kind.BELOW_LIMIT], Kind.WORD)
    cells.is_censored[indices] = is_below_limit
    if may_be_number.any():
        targets, parsed = indices[may_be_number], _parse_formatted_numbers(text.filter(may_be_number))
        point, comma = parsed["point"].to_numpy(), parsed["comma"].to_numpy()
        no_point, no_comma = np.isnan(point), np.isnan(comma)
        cells.values[targets] = np.where(no_point, comma, point)
        cells.kinds[targets] = np.select(
            [no_point & no_comma, no_comma, no_point, np.abs(point) < np.abs(comma), np.abs(point) > np.abs(comma)],
            [Kind.WORD, Kind.POINT, Kind.COMMA, Kind.AMBIGUOUS_POINT, Kind.AMBIGUOUS_COMMA],
            Kind.PLAIN,
        )
        cells.is_censored[targets] = parsed["bound"].is_not_null().to_numpy() & ~(no_point & no_comma)
        cells.units.extend(parsed["unit"].drop_nulls().unique(maintain_order=True).to_list()[:255])
        codes = parsed["unit"].replace_strict(cells.units, range(1, len(cells.units) + 1), default=0).to_numpy()
        cells.unit_codes[targets] = np.where(no_point & no_comma, 0, codes)
    cells.kinds[indices[is_address]] = Kind.ADDRESS
    if is_scale_point.any():
        cells.values[indices[is_scale_point]] = text.filter(is_scale_point).str.extract(SCALE_POINT).cast(pl.Float64)
        cells.kinds[indices[is_scale_point]] = Kind.SCALE_POINT


def _build_number_pattern(decimal: str, group: str) -> str:
    # Groups of two are India's: 12,34,567.
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}|[0-9]*)"
    return rf"^{whole}(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?$"


def _parse_formatted_numbers(text: pl.Series) -> pl.DataFrame:
    """Remove bounds, signs, brackets, currencies, units and thousands separators. "<x" is x/2 for a positive x."""
    # NFKC would turn "45²" into 452. A trailing minus after one digit is a grade, as in "3-".
    text = text.str.replace(r"[0-9]\p{No}|^[0-9][-−–]$", "?")
    normalized = text.str.normalize("NFKC").str.replace_all("[−–]", "-")
    digits = pl.col("digits").str.replace_all("[ '’]", "")
    is_bracketed = pl.col("open").is_not_null() | pl.col("inner").eq_missing("(")
    is_negative = (
        is_bracketed | pl.col("sign").eq_missing("-") | pl.col("inner").eq_missing("-") | pl.col("minus").is_not_null()
    )
    # The "m" of "$2m" is no unit.
    has_multiplier = (pl.col("before").is_not_null() & ~pl.col("after").str.contains(CURRENCY)).fill_null(False)
    is_halved = pl.col("bound").str.contains("[<≤]").fill_null(False)
    factor = pl.when(is_negative).then(-1.0).when(is_halved).then(0.5).otherwise(1.0)

    def parse_as(decimal: str, group: str) -> pl.Expr:
        value = digits.str.replace_all(group, "", literal=True).str.replace(decimal, ".", literal=True)
        is_balanced = is_bracketed == pl.col("close").is_not_null()
        is_valid = is_balanced & ~has_multiplier & digits.str.contains(_build_number_pattern(decimal, group))
        return pl.when(is_valid).then(value.cast(pl.Float64, strict=False) * factor)

    parts = normalized.str.extract_groups(FORMATTED_NUMBER).struct.unnest()
    return parts.select(
        "bound", point=parse_as(".", ","), comma=parse_as(",", "."), unit=pl.coalesce("before", "after")
    )
