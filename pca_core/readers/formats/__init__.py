"""The formats that can be read. Each is recognized by its content, and has a module of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from pca_core.errors import DataError
from pca_core.readers import encodings
from pca_core.readers.containers import BINARY_MESSAGE
from pca_core.readers.formats import arff, delimited, eurostat, geo, json_tables, parquet, spss, stata, workbook
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable


@dataclass(frozen=True)
class Format:
    matches: Callable[[bytes], bool]  # given at least the file's first kilobytes
    read: Callable[[bytes, ReadOptions], RawTable]


BINARY_FORMATS = {
    "Excel or ODS": Format(workbook.matches, workbook.read_workbook),
    "Parquet": Format(parquet.matches, parquet.read_parquet),
    "SPSS": Format(spss.matches, spss.read_spss),
    "Stata": Format(stata.matches, stata.read_stata),
}
# These are given UTF-8. Text that none of them matches is delimited.
TEXT_FORMATS = {
    "JSON": Format(json_tables.matches, json_tables.read_json),
    "ARFF": Format(arff.matches, arff.read_arff),
    "GEO series matrix": Format(geo.matches, geo.read_geo),
    "Eurostat": Format(eurostat.matches, eurostat.read_eurostat),
}


def find_format(data: bytes, formats: dict[str, Format]) -> str | None:
    return next((title for title, entry in formats.items() if entry.matches(data)), None)


def read_raw_table(data: bytes, options: ReadOptions) -> RawTable:
    if title := find_format(data, BINARY_FORMATS):
        return BINARY_FORMATS[title].read(data, options)
    if data.startswith(b"%PDF"):
        raise DataError(BINARY_MESSAGE)
    encoding = options.encoding or encodings.detect_encoding(data)
    text = encodings.convert_to_utf8(data, encoding)
    title = find_format(text, TEXT_FORMATS)
    table = (TEXT_FORMATS[title].read if title else delimited.read_delimited)(text, options)
    table.notes[:0] = [] if options.encoding else encodings.describe_encoding(encoding)
    return table
