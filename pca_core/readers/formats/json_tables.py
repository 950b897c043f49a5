"""JSON records, JSON Lines and each orient that pandas writes."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from pca_core.errors import DataError
from pca_core.limits import check_density, check_shape
from pca_core.readers.containers import make_unicode_error
from pca_core.readers.layout import ROW_NAME, normalize_name
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import MAX_EXACT_INTEGER, RawTable, format_stored_numbers

NO_TABLE_MESSAGE = 'The JSON holds no table. Expected a list of records, such as [{"a": 1, "b": 2}, ...].'

type Columns = list[tuple[str, Sequence[Any]]]


def matches(data: bytes) -> bool:
    """A comment or a Markdown fence above it makes it invalid JSON, not a table of text."""
    return bool(re.match(rb'(?:(?://|```).*\n)?\s*(\{\s*["}]|\[\s*([{\[\]"]|$|[-\d.\s,]+\]\s*(\[|$)))', data[:4096]))


def read_json(data: bytes, options: ReadOptions) -> RawTable:
    notes: list[str] = []
    try:
        columns, label_columns = _extract_columns(_parse_document(data), notes)
        if len({len(cells) for _, cells in columns}) != 1:
            raise DataError(NO_TABLE_MESSAGE)
        check_shape(len(columns[0][1]), len(columns))
        series = [_convert_cells(cells) for _, cells in columns]
    except DataError:
        raise
    except UnicodeError as error:
        raise make_unicode_error() from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise DataError(NO_TABLE_MESSAGE) from error
    table = RawTable.from_columns(series, [normalize_name(str(name)) for name, _ in columns])
    table.label_columns = label_columns
    table.notes += notes
    return table


def _parse_document(data: bytes) -> Any:
    is_lines = re.match(rb"\s*(\{[^\n]*\}[ \t\r]*\n\s*\{|\[[^\n]*\][ \t\r]*\n\s*\[)", data)
    documents = []
    for index, part in enumerate(parts := data.rstrip().split(b"\n") if is_lines else [data.rstrip()]):
        try:
            documents += [json.loads(part)] if part.strip() else []
        except json.JSONDecodeError as error:
            is_at_end = error.pos >= len(error.doc) or error.msg.startswith("Unterminated")
            problem = "is truncated" if is_at_end and index == len(parts) - 1 else "is not valid"
            raise DataError(f"This JSON file {problem} on line {index + error.lineno:,}: {error.msg}.") from error
    return documents if is_lines else documents[0]


def _extract_columns(document: Any, notes: list[str]) -> tuple[Columns, set[str]]:
    """Also return the names of the columns that the document declares to be its index. Appends to `notes`."""
    if not isinstance(document, dict):
        return _extract_rows(document), set()
    if isinstance(document.get("columns"), list) and "data" in document:
        index = _to_index_column(document.get("index", []))
        return [*index, *_extract_rows(document["data"], document["columns"])], {ROW_NAME}
    if isinstance(schema := document.get("schema"), dict) and "data" in document:
        keys = schema.get("primaryKey", [])
        categories = {field["name"] for field in schema["fields"] if "enum" in field.get("constraints", {})}
        return _extract_rows(document["data"]), categories | ({keys} if isinstance(keys, str) else set(keys))
    values = list(document.values())
    if tables := [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]:
        return _extract_rows(max(tables, key=len)), set()
    if all(isinstance(value, dict) for value in values):
        return _extract_mapping(document, notes), {ROW_NAME}
    return [(name, value) for name, value in document.items() if isinstance(value, list)], set()


def _extract_mapping(document: dict[str, dict[str, Any]], notes: list[str]) -> Columns:
    """Orients "columns" and "index" look alike. Cell types decide, then a row counter, then pandas' default."""
    by_inner_key = _extract_rows(list(document.values()))
    outer_keys, inner_keys = list(document), [name for name, _ in by_inner_key]

    def count_mixed(columns: Iterator[Any]) -> int:
        return sum(len({isinstance(cell, str) for cell in cells if cell is not None}) > 1 for cells in columns)

    def is_counter(keys: list[str]) -> bool:
        return all(map(str.isdigit, keys)) and not {"0", "1"}.isdisjoint(keys)

    outer_as_rows = (-count_mixed(cells for _, cells in by_inner_key), is_counter(outer_keys))
    inner_as_rows = (-count_mixed(inner.values() for inner in document.values()), is_counter(inner_keys))
    if outer_as_rows > inner_as_rows:
        return [*_to_index_column(outer_keys), *by_inner_key]
    if outer_as_rows == inner_as_rows and len(outer_keys) >= len(inner_keys):
        notes.append(
            "The JSON does not say which keys are rows. Its outer keys became columns; transpose if they are rows."
        )
    columns = zip(*(cells for _, cells in by_inner_key), strict=True)
    return [*_to_index_column(inner_keys), *zip(outer_keys, columns, strict=True)]


def _to_index_column(keys: list[Any]) -> Columns:
    return [] if all(str(key) == str(index) for index, key in enumerate(keys)) else [(ROW_NAME, keys)]


def _extract_rows(rows: list[Any], names: list[Any] | None = None) -> Columns:
    if rows and all(isinstance(row, list) for row in rows):
        if names is None:
            has_header = all(isinstance(cell, str) for cell in rows[0])
            names, rows = (rows[0], rows[1:]) if has_header else ([""] * len(rows[0]), rows)
        return list(zip(names, zip(*rows, strict=True), strict=True))
    if not all(isinstance(record, dict) for record in rows):
        raise DataError(NO_TABLE_MESSAGE)
    records = [dict(_flatten_record(row)) if dict in map(type, row.values()) else row for row in rows]
    keys = dict.fromkeys(key for record in records for key in record)
    check_density(len(records), len(keys), sum(map(len, records)), "The JSON's records share too few keys")
    return [(key, [record.get(key) for record in records]) for key in keys]


def _flatten_record(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flatten_record(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _convert_cells(cells: Sequence[Any]) -> pl.Series:
    """A JSON number stays one beside text, whatever the decimal mark of that text."""
    types = set(map(type, cells)) - {type(None)}
    if types == {bool}:
        return pl.Series(cells, dtype=pl.Boolean)
    if types <= {int, float}:
        values = np.array(cells, float)
        if float in types or not (np.abs(values) >= MAX_EXACT_INTEGER).any():
            return pl.Series(values)
    text = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if float not in types:
        return text
    floats = format_stored_numbers(np.array([cell if isinstance(cell, float) else np.nan for cell in cells]))
    return floats.zip_with(floats.is_not_null(), text)
