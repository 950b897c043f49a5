"""Weka's ARFF: declared attributes, then comma-separated or sparse rows, with ? for a blank."""

import csv
import re

import numpy as np
import polars as pl

from pca_core.errors import DataError
from pca_core.limits import check_shape
from pca_core.readers.encodings import decode_utf8
from pca_core.readers.layout import normalize_name
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable

ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('(?:\\.|[^'\\\n])*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""")


def matches(data: bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\s*+%.*+)*+\s*+@relation\b", data[:1_000_000]))


def read_arff(data: bytes, options: ReadOptions) -> RawTable:
    header, *body = re.split(r"(?im)^[ \t]*@data\b", decode_utf8(data), maxsplit=1)
    if not body or not (attributes := ATTRIBUTE.findall(header)):
        raise DataError("This ARFF file has no @attribute lines, or no @data line.")
    names = [normalize_name(name.strip("'\"")) for name, _ in attributes]
    is_numeric = [bool(re.match(r"(?i)(numeric|real|integer)\b", declaration)) for _, declaration in attributes]
    # A sparse row omits zeros, and each nominal attribute's first value.
    defaults = [_split_fields(text.strip("{} \t\r"))[0] if text.startswith("{") else "0" for _, text in attributes]
    lines = [
        (number, line)
        for number, text in enumerate(body[0].split("\n"), header.count("\n") + 1)
        if (line := text.strip()) and not line.startswith("%")
    ]
    check_shape(len(lines), len(names))
    rows = [_parse_row(line, number, defaults) for number, line in lines]
    columns = [pl.Series([row[index] for row in rows], dtype=pl.String) for index in range(len(names))]
    for index in np.flatnonzero(is_numeric):
        numbers = columns[index].str.strip_chars().cast(pl.Float64, strict=False)
        columns[index] = numbers if numbers.null_count() == (columns[index] == "?").sum() else columns[index]
    table = RawTable.from_columns(columns, names)
    table.line_numbers = np.array([number for number, _ in lines], np.intp)
    table.text_columns = {name for name, numeric in zip(names, is_numeric, strict=True) if not numeric}
    return table


def _parse_row(line: str, line_number: int, defaults: list[str]) -> list[str]:
    try:
        if not line.startswith("{"):
            fields = _split_fields(line.rstrip(","))
        else:
            fields = defaults.copy()
            for index, value in re.findall(r"""(\d+)\s+('[^']*'|"[^"]*"|[^,}]*)""", line):
                fields[int(index)] = value.strip("'\"")
    except (IndexError, ValueError) as error:
        raise DataError(f"Line {line_number:,} names an attribute that the ARFF file does not declare.") from error
    if len(fields) != len(defaults):
        raise DataError(f"Line {line_number:,} has {len(fields):,} fields for {len(defaults):,} ARFF attributes.")
    return fields


def _split_fields(line: str) -> list[str]:
    quote_character = '"' if re.search(r'(^|,)\s*"', line) else "'"
    delimiter = "," if "," in line or "\t" not in line else "\t"
    line = line.replace("\r", " ").removesuffix("\\")
    reader = csv.reader([line], delimiter=delimiter, quotechar=quote_character, escapechar="\\", skipinitialspace=True)
    return next(reader) or [""]
