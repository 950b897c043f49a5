"""A series matrix from NCBI's GEO: "!" lines that describe the series and each sample, then probes by samples."""

import re
from dataclasses import replace

from pca_core.errors import DataError
from pca_core.readers.encodings import decode_utf8
from pca_core.readers.formats.delimited import read_delimited
from pca_core.readers.layout import normalize_name
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable
from pca_core.readers.text.separators import iter_records

TABLE_END = re.compile(rb'\n"?!series_matrix_table_end')
ANNOTATION_KEY = re.compile(r"!Sample_(title|source_name|characteristics|organism)")


def matches(data: bytes) -> bool:
    return bool(re.match(rb'"?!(Series|Sample)_', data))


def read_geo(data: bytes, options: ReadOptions) -> RawTable:
    if not (header := re.search(rb'(?m)^"?ID_REF"?([\t,;])', data)):
        raise DataError("This GEO series matrix has no table: no line starts with ID_REF.")
    end = TABLE_END.search(data, header.start())
    description, body = decode_utf8(data[: header.start()]), data[header.start() : end.start() + 1 if end else None]
    if b"\n" not in body.strip():
        raise DataError(
            "This GEO series matrix describes its samples but holds no values, as is usual for sequencing studies. "
            "Use the table of counts among the series' supplementary files."
        )
    separator, skipped_count = header[1].decode(), description.count("\n")
    table = read_delimited(body, replace(options, separator=separator, header_row=1), first_line=skipped_count + 1)
    table.sample_format, table.declares_counts = "a GEO series matrix", False
    annotations: dict[str, dict[str, str]] = {}
    for _, (key, *cells) in iter_records(re.sub(r"(?m)^\s*\n|\r", "", description), separator):
        if match := ANNOTATION_KEY.match(key):
            for sample, cell in zip(table.names[1:], map(normalize_name, cells), strict=False):
                # A characteristic names itself, as in "tissue: liver", and its line may differ between samples.
                name, colon, value = cell.partition(": ")
                title, value = (name, value) if colon and match[1] == "characteristics" else (match[1], cell)
                if value:
                    annotations.setdefault(title, {}).setdefault(sample, value)
    table.sample_annotations = {
        title: cells for title, cells in annotations.items() if len(set(map(cells.get, table.names[1:]))) > 1
    }
    return table
