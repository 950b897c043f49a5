"""Eurostat's TSV: dimension codes joined by commas, then a period a column. A value may be followed by flags."""

import re
from dataclasses import replace

from pca_core.readers.formats.delimited import read_delimited
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import TEXT, RawTable, TextMatrix


def matches(data: bytes) -> bool:
    return bool(re.match(rb"[\w,-]+\\[\w-]+ *\t", data))


def read_eurostat(data: bytes, options: ReadOptions) -> RawTable:
    table = read_delimited(data, replace(options, separator="\t", header_row=1))
    if table.kinds[0] != TEXT:
        return table
    dimensions, keys = table.names[0].partition("\\")[0].split(","), table.get_text(0)
    table.take_columns(range(1, len(table.names)))
    values = table.text.cells.str.replace(r" [a-z@|A-Z]{1,6}$", "")
    if flag_count := int((values != table.text.cells).sum()):
        table.notes.append(f"Removed Eurostat’s status flags, such as p for provisional, from {flag_count:,} cells.")
    table.text = TextMatrix(values, *table.text.shape)
    codes = keys.str.splitn(",", len(dimensions)).struct.unnest().get_columns()
    table.prepend_text_columns(dict(zip(dimensions, codes, strict=True)))
    return table
