"""Find the pair of columns by which a sample sheet joins a table."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
import polars as pl

from pca_core.readers.column_names import ENTITY, ID, POSSIBLE_ID, ROW_NAMES, YEAR, iter_hinted_names, normalize_name
from pca_core.readers.frames import format_labels, has_fractions
from pca_core.sources.key_matching import UNMATCHED, Identifiers, match_identifiers
from pca_core.stats.arrays import Indices

MAX_CANDIDATES = 20
MIN_MATCHED_SHARE, MIN_DISTINCT_SHARE = 0.5, 0.8
# Matched against the result of `normalize_name`. An unnamed index has an empty name.
ID_NAME = re.compile(rf"{ID.pattern}|{ENTITY}( name)?")
ROW_NUMBER_NAME = re.compile(rf"{POSSIBLE_ID.pattern}|{ROW_NAMES.pattern}|x|1|")


@dataclass(frozen=True, eq=False)
class Key:
    """A column, an index level or a header that may identify the samples."""

    name: str
    values: pd.Series
    column_index: int | None = None  # None for an index level or a header

    @cached_property
    def words(self) -> str:
        return normalize_name(self.name)

    @cached_property
    def _factorized(self) -> tuple[Indices, Identifiers]:
        codes, distinct = pd.factorize(self.values)
        return codes, Identifiers(format_labels(distinct))

    @property
    def codes(self) -> Indices:
        """Each row's index in `identifiers`, or UNMATCHED for a blank."""
        return self._factorized[0]

    @property
    def identifiers(self) -> Identifiers:
        return self._factorized[1]

    @cached_property
    def repeat_count(self) -> int:
        return int(np.count_nonzero(self.codes != UNMATCHED)) - len(self.identifiers)

    @property
    def is_mostly_distinct(self) -> bool:
        distinct_count = len(self.identifiers)
        return distinct_count >= MIN_DISTINCT_SHARE * (distinct_count + self.repeat_count)

    @property
    def is_leading(self) -> bool:
        return not self.column_index

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "iuf"

    @cached_property
    def has_id_name(self) -> bool:
        return bool(ID_NAME.fullmatch(self.words))

    @cached_property
    def may_be_measurement(self) -> bool:
        is_named = self.has_id_name or ROW_NUMBER_NAME.fullmatch(self.words) or YEAR.fullmatch(self.words)
        return self.is_numeric and self.column_index is not None and not is_named

    @cached_property
    def _numbers(self) -> pl.Series:
        return self.identifiers.exact.cast(pl.Int64, strict=False)

    @cached_property
    def is_counter(self) -> bool:
        """Whether the IDs are small integers that another file would share by chance, as 1 to n are."""
        return not self._numbers.has_nulls() and self._numbers.is_between(0, 2 * len(self.values)).all()

    @property
    def is_in_row_order(self) -> bool:
        return self.is_counter and not self.repeat_count and bool((self._numbers.diff() == 1).all())


@dataclass(frozen=True, eq=False)
class KeyPair:
    table: Key
    sheet: Key

    @cached_property
    def _match(self) -> tuple[Indices, list[str]]:
        return match_identifiers(self.table.identifiers, self.sheet.identifiers)

    @property
    def ignored_differences(self) -> list[str]:
        return self._match[1]

    @cached_property
    def matched_count(self) -> int:
        """The number of distinct IDs of the sheet that the table has."""
        return int(np.count_nonzero(np.bincount(self._match[0] + 1)[1:]))

    @property
    def max_matched_count(self) -> int:
        return min(len(self.table.identifiers), len(self.sheet.identifiers))

    @cached_property
    def sheet_codes(self) -> Indices:
        """Each table row's index in the sheet's `identifiers`, or UNMATCHED."""
        return np.append(self._match[0], UNMATCHED)[self.table.codes]

    @cached_property
    def sheet_rows(self) -> Indices:
        """Each table row's index in a sheet without duplicate keys, or UNMATCHED."""
        return np.append(np.flatnonzero(self.sheet.codes != UNMATCHED), UNMATCHED)[self.sheet_codes]

    @property
    def has_same_name(self) -> bool:
        return self.table.words == self.sheet.words

    @property
    def has_counter(self) -> bool:
        return self.table.is_counter or self.sheet.is_counter

    @property
    def is_named_alike(self) -> bool:
        return self.has_same_name and not ROW_NUMBER_NAME.fullmatch(self.table.words)

    @property
    def is_positional(self) -> bool:
        return self.table.is_in_row_order and self.sheet.is_in_row_order

    @property
    def name_score(self) -> int:
        return self.table.has_id_name + self.sheet.has_id_name + 2 * self.is_named_alike

    def is_plausible(self) -> bool:
        table, sheet = self.table, self.sheet
        min_count = max(MIN_MATCHED_SHARE * self.max_matched_count, min(2, len(sheet.values), len(table.values)))
        larger_count = max(len(table.identifiers), len(sheet.identifiers))
        if not (sheet.is_leading or sheet.has_id_name):
            min_count = max(min_count, min(3, len(sheet.values)))
        # Numbers coincide by chance, so they need the support of their names or of a close match.
        measurements = [key for key in (table, sheet) if key.may_be_measurement]
        if measurements and not (self.has_same_name and sheet.is_leading):
            if not self.has_same_name and not all(key.is_leading for key in measurements):
                return False
            if not all(key.is_mostly_distinct for key in measurements):
                return False
            min_count = max(min_count, MIN_DISTINCT_SHARE * larger_count)
        elif not self.has_same_name and (self.has_counter or (table.is_numeric and sheet.is_numeric)):
            is_named = table.has_id_name and sheet.has_id_name and table.is_mostly_distinct
            min_count = max(min_count, 0 if is_named else MIN_MATCHED_SHARE * larger_count)
        return self.max_matched_count >= min_count and self.matched_count >= min_count


def list_keys(frame: pd.DataFrame, other: pd.DataFrame) -> list[Key]:
    """Return the index levels and the columns of `frame` that may be a key, the most likely first."""
    keys = []
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        keys = [
            Key("" if name is None else str(name), pd.Series(frame.index.get_level_values(level)))
            for level, name in enumerate(frame.index.names)
        ]
    names = [str(name) for name in frame.columns.tolist()]
    other_names = {str(name).casefold() for name in other.columns.tolist()}
    kinds = [dtype.kind for dtype in frame.dtypes.tolist()]
    named = [index for index, words in iter_hinted_names(names) if ID_NAME.fullmatch(words) or YEAR.fullmatch(words)]
    named += [index for index, name in enumerate(names[:MAX_CANDIDATES]) if ID_NAME.fullmatch(normalize_name(name))]
    shared = [index for index, name in enumerate(names) if name.casefold() in other_names]
    text = [index for index, kind in enumerate(kinds) if kind in "OM"]
    shared_text = [index for index in shared if kinds[index] in "OM"]
    groups = (range(min(len(names), 1)), named, shared_text, text, shared)
    for index in dict.fromkeys(index for group in groups for index in group[:MAX_CANDIDATES]):
        key = Key(names[index], frame.iloc[:, index], index)
        if kinds[index] in "OMiuf" and (key.has_id_name or not has_fractions(key.values)):
            keys.append(key)
    return [key for key in keys if len(key.identifiers)]


def find_key_pair(table_keys: list[Key], sheet_keys: list[Key]) -> KeyPair | None:
    """Return the pair that matches the most distinct IDs. Its sheet key may have duplicates."""
    sheet_keys = [key for key in sheet_keys if _may_identify_rows(key)]
    pairs = [KeyPair(*keys) for keys in product(table_keys, sheet_keys)]
    pairs.sort(key=lambda pair: (pair.max_matched_count, pair.name_score), reverse=True)
    best = None
    for pair in pairs:
        if best and _is_unbeatable(best, pair.max_matched_count):
            break
        if not pair.has_counter and pair.is_plausible() and (not best or _get_rank(pair) > _get_rank(best)):
            best = pair
    if best is None:
        return _find_counter_pair(pairs)
    if best.sheet.repeat_count and best.table.repeat_count:
        # Two people may share a name. Another key is safe if it gives every row the same name in both files.
        alternatives = (pair for pair in pairs if not pair.sheet.repeat_count and pair.is_plausible())
        return next((pair for pair in alternatives if _is_consistent(pair, best)), best)
    return best


def _may_identify_rows(key: Key) -> bool:
    """A key with duplicates stays a candidate, so that they are reported. A label such as sex does not."""
    if key.has_id_name or key.is_mostly_distinct:
        return True
    return (key.is_leading and len(key.identifiers) > 2) or key.repeat_count < min(2, len(key.identifiers))


def _get_rank(pair: KeyPair) -> tuple[int, ...]:
    sheet = pair.sheet
    return pair.matched_count, pair.name_score, -sheet.repeat_count, not pair.ignored_differences, sheet.is_leading


def _is_unbeatable(pair: KeyPair, max_matched_count: int) -> bool:
    is_flawless = not (pair.sheet.repeat_count or pair.ignored_differences)
    return pair.matched_count > max_matched_count or (pair.matched_count == max_matched_count and is_flawless)


def _find_counter_pair(pairs: list[KeyPair]) -> KeyPair | None:
    """Small integers are the last resort: they match in any two files, so nothing may contradict them."""
    failed = [
        pair
        for pair in pairs
        if not (pair.has_counter or pair.table.is_numeric or pair.sheet.is_numeric) and not pair.sheet.repeat_count
        if pair.table.is_mostly_distinct
    ]
    if any(pair.has_same_name and pair.table.has_id_name for pair in failed):
        return None
    candidates = [
        pair for pair in pairs if pair.has_counter and (pair.name_score or not (failed or pair.is_positional))
    ]
    return max(filter(KeyPair.is_plausible, candidates), key=_get_counter_rank, default=None)


def _get_counter_rank(pair: KeyPair) -> tuple[int, ...]:
    is_distinct = pair.sheet.is_mostly_distinct or pair.sheet.repeat_count == 1
    is_positional = pair.is_named_alike and pair.is_positional
    return is_distinct, pair.is_named_alike, not is_positional, pair.name_score, *_get_rank(pair)


def _is_consistent(pair: KeyPair, other: KeyPair) -> bool:
    is_matched = pair.sheet_rows != UNMATCHED
    return bool((other.sheet.codes[pair.sheet_rows[is_matched]] == other.sheet_codes[is_matched]).all())
