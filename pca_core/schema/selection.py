"""Resolve names, patterns and ranges to column names."""

import fnmatch
import re
from collections.abc import Sequence
from contextlib import suppress

from pca_core.errors import DataError
from pca_core.utils.column_errors import make_unknown_column_error
from pca_core.utils.text import join_quoted, quote


def select_columns(selectors: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the matching names in selector order. A selector that equals a column name matches only that column."""
    if not selectors:
        return []
    indices = {name: index for index, name in enumerate(names)}
    selected: list[str] = []
    for selector in selectors:
        if selector in indices:
            selected.append(selector)
        elif selector == "*" and names:
            selected += names
        elif matches := _match_range(selector, names, indices) or _match_pattern(selector, names):
            selected += matches
        else:
            raise make_unknown_column_error(selector, names)
    return list(dict.fromkeys(selected))


def filter_selectors(selectors: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the selectors that match any of `names`."""

    def has_match(selector: str) -> bool:
        with suppress(DataError):
            return bool(select_columns([selector], names))
        return False

    return list(filter(has_match, selectors))


def resolve_column(selector: str, names: Sequence[str]) -> str:
    """Return the one column that `selector` matches."""
    first, *others = select_columns([selector], names)
    if others:
        raise DataError(f"{quote(selector)} must name one column, but matches {join_quoted([first, *others])}.")
    return first


def is_pattern(selector: str) -> bool:
    return "*" in selector or "?" in selector


def _match_range(selector: str, names: Sequence[str], indices: dict[str, int]) -> Sequence[str]:
    """Match "first:last", inclusive. A bound is a name, a 1-based number ("#3" if a column is named 3) or empty."""

    def parse_bound(bound: str, default: int) -> int | None:
        if bound in indices:
            return indices[bound]
        if re.fullmatch(r"#?0*[1-9]\d{0,8}", bound):
            return int(bound.lstrip("#")) - 1
        return None if bound else default

    for colon in re.finditer(":", selector):
        first = parse_bound(selector[: colon.start()], 0)
        last = parse_bound(selector[colon.end() :], len(names) - 1)
        if first is not None and last is not None:
            return names[first : last + 1]
    return []


def _match_pattern(selector: str, names: Sequence[str]) -> list[str]:
    if not is_pattern(selector):
        return []
    # Brackets are far more often units, as in "mass [kg]", than a character class.
    return list(filter(re.compile(fnmatch.translate(selector.replace("[", "[[]")), re.IGNORECASE).match, names))
