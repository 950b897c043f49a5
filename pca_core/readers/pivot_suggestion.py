"""Recognize a long table, and find the pivot that makes it wide."""

import re

import pandas as pd

from pca_core.readers.column_names import DATE, ENTITY, PART_OF_YEAR, YEAR, is_identifier_name, normalize_name
from pca_core.readers.frames import has_fractions
from pca_core.readers.options import Pivot
from pca_core.readers.pivot import combine_codes, encode_column
from pca_core.stats.arrays import sample_indices
from pca_core.utils.text import join_quoted, quote

PIVOT_ADVICE = "To make it wide, pivot on those columns."
MAX_COLUMNS = 50  # an OECD export has a code and a label for each of about 20 fields
SAMPLE_ROWS, MIN_SAMPLED_LEVELS = 20_000, 20
MIN_WIDE_ROWS, MIN_UNNAMED_INDICATORS, MIN_FILLED_SHARE = 3, 3, 0.3
# Matched against the result of `normalize_name`.
VALUE = re.compile(r"(obs |observation |data |numeric |result )?values?|val|wert|valeur|valor")
INDICATOR = re.compile(
    r"(indicator|indic|variable|series|item|element|measure|measurement|metric|parameter|feature|attribute|trait"
    r"|characteristic|question|analyte|compound|metabolite|pollutant|gene|transcript|protein|otu|asv|taxon)s?"
    r"( (name|label|code|id|symbol|description))?"
)
TIME = re.compile(rf"{YEAR.pattern}|{DATE.pattern}|{PART_OF_YEAR.pattern}|time( ?point| period)?|period|visit|wave")
KEY = re.compile(rf"{TIME.pattern}|{ENTITY}|rep|replicate|.* code .*")
# These describe one value, and never identify a row.
ANNOTATION = re.compile(r"(.* )?(units?|flags?|status|(foot)?notes?|comments?|decimals?|multiplier|power code)( .*)?")


def suggest_pivot(frame: pd.DataFrame) -> Pivot | None:
    """Return the `pivot` option for a table with one column of values and one of indicator names, or else None.

    A factorial experiment has the same structure, so one of those two columns must also have a conventional name.
    """
    if not 3 <= frame.shape[1] <= MAX_COLUMNS or len(frame) < 2 * MIN_WIDE_ROWS or not frame.columns.is_unique:
        return None
    words = {name: normalize_name(name) for name in frame.columns if isinstance(name, str)}
    words = {name: text for name, text in words.items() if not ANNOTATION.fullmatch(text)}
    numeric = [name for name in words if frame[name].dtype.kind in "iuf"]
    measurements = [name for name in numeric if not (is_identifier_name(name) or KEY.fullmatch(words[name]))]
    named_values = [name for name in measurements if VALUE.fullmatch(words[name])]
    if len(named_values or measurements) != 1:
        return None
    (value,) = named_values or measurements
    text = [name for name in words if frame[name].dtype.kind == "O" and not TIME.fullmatch(words[name])]
    # In OECD's files, SUBJECT is what was measured. Elsewhere it is who was.
    indicators = [name for name in text if INDICATOR.fullmatch(words[name]) or name == "SUBJECT"]
    min_level_count = 2
    if not indicators and named_values:
        # melt() and pivot_longer() put the names directly before the values.
        preceding = list(words)[: list(words).index(value)][-1:]
        indicators = [name for name in preceding if name in text and not KEY.fullmatch(words[name])]
        min_level_count = MIN_UNNAMED_INDICATORS
    if not indicators:
        return None
    keys = [name for name in words if name != value and (TIME.fullmatch(words[name]) or not has_fractions(frame[name]))]
    found = _find_keys(_sample_groups(frame[keys], indicators), indicators, min_level_count)
    if found is None or (min_level_count > 2 and all(TIME.fullmatch(words[name]) for name in found[0])):
        return None
    row_keys, column = found
    return row_keys[0] if len(row_keys) == 1 else tuple(row_keys), column, value


def describe_pivot(pivot: Pivot) -> str:
    row, column, value = pivot
    keys = join_quoted([row] if isinstance(row, str) else row)
    return (
        f"This table looks long: made wide, it would have a row for each {keys}, and a column for each "
        f"{quote(column)}, filled from {quote(value)}."
    )


def _sample_groups(frame: pd.DataFrame, indicators: list[str]) -> pd.DataFrame:
    """Keep all rows of some levels of one key, as a sample of single rows would hide which pairs occur."""
    if len(frame) <= SAMPLE_ROWS:
        return frame
    sample = frame.take(sample_indices(len(frame), SAMPLE_ROWS))
    levels = {
        name: column.dropna().unique()
        for name, column in sample.items()
        if name not in indicators and not (column.is_unique and column.dtype.kind in "iuf" and frame[name].is_unique)
    }
    if not levels:
        return sample
    name = max(levels, key=lambda name: len(levels[name]))
    level_count = max(len(levels[name]) * SAMPLE_ROWS // len(frame), MIN_SAMPLED_LEVELS)
    return frame[frame[name].isin(levels[name][sample_indices(len(levels[name]), level_count)])]


def _find_keys(frame: pd.DataFrame, indicators: list[str], min_level_count: int) -> tuple[list[str], str] | None:
    """Return a minimal set of row keys, and the indicator column, whose pairs are unique and fill the wide table."""
    codes = {name: encode_column(frame[name]) for name in frame.columns if len(frame) and frame[name].notna().all()}
    level_counts = {name: int(values.max()) + 1 for name, values in codes.items()}
    # Of a code and a name for the same levels, the name ranks higher.
    ranked = sorted(
        (name for name in reversed(codes) if 1 < level_counts[name] < len(frame)),
        key=lambda name: (level_counts[name], not (is_identifier_name(name) or name.isupper() or " Code" in name)),
    )

    def count_combinations(names: list[str]) -> int:
        return int(combine_codes(codes[name] for name in names).max()) + 1

    column = next((name for name in reversed(ranked) if name in indicators), None)
    if column is None or level_counts[column] < min_level_count:
        return None
    row_keys = [name for name in ranked if count_combinations([column, name]) > level_counts[column]]
    if count_combinations([column, *row_keys]) < len(frame):
        return None
    for name in row_keys.copy():
        if count_combinations([column, *(key for key in row_keys if key != name)]) == len(frame):
            row_keys.remove(name)
    row_count = count_combinations(row_keys)
    if row_count < MIN_WIDE_ROWS or len(frame) < row_count * max(MIN_FILLED_SHARE * level_counts[column], 1.5):
        return None
    return [name for name in codes if name in row_keys], column
