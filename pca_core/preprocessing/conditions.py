"""Conditions on rows. They are data, and are never evaluated as code."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from numbers import Integral, Real
from typing import Any

import numpy as np

from pca_core.errors import DataError
from pca_core.utils.text import format_cell, join_items, join_quoted

type Condition = tuple[str, str, Any]  # a column, an operator, and a value or a tuple of them. None is a blank.

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LIST_OPERATORS, NEGATED_OPERATORS = ("in", "not in"), ("!=", "not in")
OPERATOR_PHRASES = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "in": "is one of",
    "not in": "is none of",
}
OPERATOR_PATTERN = re.compile(r"==|!=|<=|>=|=|<|>| not in | in ")


def normalize_conditions(conditions: Any) -> tuple[Condition, ...]:
    items = list(conditions) if isinstance(conditions, Iterable) else [conditions]
    if not all(isinstance(item, list | tuple) and len(item) == 3 for item in items):
        raise DataError(f'Recipe.where must list conditions, as in [("year", "==", 2007)]; got {conditions!r}.')
    return tuple(dict.fromkeys(_normalize_condition(*item) for item in items))


def _normalize_condition(column: object, symbol: object, value: object) -> Condition:
    symbol = "==" if symbol == "=" else str(symbol)
    if symbol not in OPERATOR_PHRASES:
        allowed = join_quoted(OPERATOR_PHRASES, len(OPERATOR_PHRASES))
        raise DataError(f"An operator in Recipe.where is {symbol!r}, but must be one of {allowed}.")
    if symbol not in LIST_OPERATORS:
        return str(column), symbol, _normalize_value(value)
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return str(column), symbol, tuple(map(_normalize_value, values))


def _normalize_value(value: object) -> str | float | None:
    """Return a value that JSON can hold."""
    if value is None or isinstance(value, str):
        return value and str(value)
    if isinstance(value, bool | np.bool | date | np.datetime64):
        return str(value)
    if isinstance(value, Real) and math.isfinite(value):
        return int(value) if isinstance(value, Integral) else float(value)
    raise DataError(f"A value in Recipe.where must be text, a finite number, a date or None; got {value!r}.")


def parse_condition(text: str, column_names: Sequence[str]) -> Condition:
    """Parse "year == 2007" or "continent in Asia,Europe". A name may itself hold an operator, as "Mass in kg" does."""
    splits = [
        (text[: match.start()].strip(), match[0].strip(), text[match.end() :].strip())
        for match in OPERATOR_PATTERN.finditer(text)
    ]
    if not splits:
        raise DataError(f'The condition {text!r} has no operator. Write it as "year=2007" or "age>=18".')
    column, symbol, value = next((split for split in reversed(splits) if split[0] in column_names), splits[0])
    values = [_remove_quotes(part) for part in (value.split(",") if symbol in LIST_OPERATORS else [value])]
    return _normalize_condition(column, symbol, values if symbol in LIST_OPERATORS else values[0])


def _remove_quotes(text: str) -> str | None:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", text.strip()) or None


def describe_conditions(conditions: Sequence[Condition]) -> str:
    """Return a clause such as "year is 2007 and continent is Asia"."""
    clauses = []
    for column, symbol, value in conditions:
        values = ["blank" if item is None else format_cell(item) for item in list_values(symbol, value)]
        clauses.append(f"{column} {OPERATOR_PHRASES[symbol]} {join_items(values, 10) or 'no values'}")
    return " and ".join(clauses)


def list_values(symbol: str, value: Any) -> Sequence[Any]:
    return value if symbol in LIST_OPERATORS else [value]
