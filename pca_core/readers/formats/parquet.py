"""Parquet, with what pandas stores in its metadata."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl
import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from pca_core import limits
from pca_core.errors import DataError
from pca_core.readers.containers import make_damage_error
from pca_core.readers.layout import ROW_NAME, normalize_name
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable

MAGIC = b"PAR1"


def matches(data: bytes) -> bool:
    """A text file may start with a column called PAR1, but not go on with a Thrift field."""
    return data.startswith(MAGIC) and ((data[4:5] < b" " and not data[4:5].isspace()) or data.endswith(MAGIC))


def read_parquet(data: bytes, options: ReadOptions) -> RawTable:
    with translate_errors():
        file = open_parquet(pa.BufferReader(data))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        limits.check_text_size(
            sum(group.total_byte_size for group in groups), file.metadata.num_rows * len(file.schema)
        )
        return convert_arrow(file.read())


def open_parquet(source: Any, **options: Any) -> pq.ParquetFile:
    """Text is read as dictionaries, so that its size can be checked before a repeated value is copied."""
    metadata = pq.read_metadata(source)
    paths = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    return pq.ParquetFile(source, metadata=metadata, read_dictionary=paths, **options)


def convert_arrow(table: pa.Table | pa.RecordBatch) -> RawTable:
    table.validate(full=True)
    limits.check_text_size(sum(map(_measure_text, table.columns)), table.num_rows * table.num_columns)
    fields = table.schema.names
    names = [ROW_NAME if name == "__index_level_0__" else normalize_name(name) for name in fields]
    frame = pl.DataFrame(pa.table(list(map(_simplify_type, table.columns)), list(map(str, range(len(names))))))
    result = RawTable.from_columns(frame.get_columns(), names)
    declared = _find_pandas_labels(table.schema)
    result.label_columns = {name for name, field in zip(names, fields, strict=True) if field in declared}
    return result


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (pa.ArrowNotImplementedError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise DataError(f"This Parquet file uses a feature that cannot be read here: {error}") from error
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise make_damage_error("Parquet") from error


def _measure_text(column: pa.Array | pa.ChunkedArray) -> int:
    """Return the bytes of text in `column`, with every repeat of a dictionary value counted."""
    if isinstance(column, pa.ChunkedArray):
        return sum(map(_measure_text, column.chunks))
    if pa.types.is_dictionary(column.type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    if pa.types.is_struct(column.type):
        return sum(map(_measure_text, column.flatten()))
    return _measure_text(column.values) if pa.types.is_nested(column.type) else 0


def _simplify_type(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.type, pa.BaseExtensionType):
        column = column.cast(column.type.storage_type)
    if pa.types.is_dictionary(column.type):
        return column.cast(pa.large_string() if "string" in str(column.type.value_type) else pa.large_binary())
    # polars knows only named time zones.
    is_fixed_offset = pa.types.is_timestamp(column.type) and (column.type.tz or "").startswith(("+", "-"))
    return column.cast(pa.large_string()) if is_fixed_offset else column


def _find_pandas_labels(schema: pa.Schema) -> set[str]:
    """Return the fields that were the index, categorical or periods."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        metadata = json.loads((schema.metadata or {})[b"pandas"])
        return {name for name in metadata["index_columns"] if isinstance(name, str)} | {
            column["field_name"]
            for column in metadata["columns"]
            if column["pandas_type"] == "categorical" or column["numpy_type"].startswith("period")
        }
    return set()
