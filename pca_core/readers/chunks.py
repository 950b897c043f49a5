"""Cut a large file into chunks that can be parsed apart from each other, here or on another machine."""

import gzip
import io
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

import pyarrow as pa
lazy import pyarrow.parquet as pq

from pca_core.errors import DataError
from pca_core.readers import containers, encodings
from pca_core.readers.formats import BINARY_FORMATS, TEXT_FORMATS, find_format, parquet
from pca_core.readers.formats.delimited import HEAD_BYTES, normalize_line_ends, parse_lines, plan_text
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable
from pca_core.readers.text.regular import TextPlan, count_byte
from pca_core.utils.text import make_unique_names

CHUNK_BYTES, BATCH_CELLS = 8_000_000, 1_000_000
MAX_LINE_BYTES = 64_000_000

# Given the names of the columns that must not be parsed as plain floats.
type TableReader = Callable[[Collection[str]], Iterable[RawTable]]


@dataclass(frozen=True)
class Chunk:
    path: Path
    read_tables: TableReader
    is_last: bool  # of a text file
    share: float  # of its file, roughly


@contextmanager
def prefix_errors(path: Path) -> Iterator[None]:
    """Make each DataError say which file it is about."""
    try:
        yield
    except DataError as error:
        raise error if str(error).startswith(str(path)) else DataError(f"{path}: {error}") from error


def iter_chunks(path: Path, options: ReadOptions, by_reference: bool) -> Iterator[Chunk]:
    """With `by_reference`, a chunk says where its bytes lie instead of holding them, wherever that is possible.

    A file without rows gives none.
    """
    with prefix_errors(path):
        try:
            with path.open("rb") as file:
                if parquet.matches(file.peek(64)[:64]):
                    yield from _iter_parquet_chunks(path, by_reference)
                else:
                    yield from _iter_text_chunks(path, file, options, by_reference)
        except DataError:
            raise
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise DataError(f"Cannot open the file: {error.strerror}.") from error
        except NotImplementedError as error:
            raise DataError(containers.COMPRESSION_MESSAGE) from error
        except (UnicodeError, LookupError) as error:
            raise encodings.make_decoding_error(options.encoding or "utf-16") from error
        except containers.UNPACK_ERRORS as error:
            raise containers.make_damage_error("compressed") from error


def _make_format_error(title: str) -> DataError:
    return DataError(
        f"{title} files cannot be streamed, only delimited text and Parquet. Save the table as one of those."
    )


def _iter_parquet_chunks(path: Path, by_reference: bool) -> Iterator[Chunk]:
    with parquet.translate_errors():
        metadata = pq.read_metadata(path)
    for group in range(metadata.num_row_groups if metadata.num_rows else 0):
        if not by_reference:
            for batch in _iter_batches(path, group):
                yield Chunk(path, partial(_convert_batches, [batch]), False, batch.num_rows / metadata.num_rows)
        elif row_count := metadata.row_group(group).num_rows:
            yield Chunk(path, partial(_read_row_group, path, group), False, row_count / metadata.num_rows)


def _read_row_group(path: Path, group: int, text_names: Collection[str]) -> Iterator[RawTable]:
    return _convert_batches(_iter_batches(path, group), text_names)


def _convert_batches(batches: Iterable[pa.RecordBatch], text_names: Collection[str]) -> Iterator[RawTable]:
    with parquet.translate_errors():
        yield from map(parquet.convert_arrow, batches)


def _iter_batches(path: Path, group: int) -> Iterator[pa.RecordBatch]:
    # Buffered, or a row group would be held whole however large it is.
    with parquet.translate_errors(), parquet.open_parquet(path, pre_buffer=False, buffer_size=2**16) as file:
        yield from file.iter_batches(max(BATCH_CELLS // file.metadata.num_columns, 256), [group])


def _iter_text_chunks(path: Path, file: io.BufferedReader, options: ReadOptions, by_reference: bool) -> Iterator[Chunk]:
    size = max(path.stat().st_size, 1)
    with ExitStack() as stack:
        stream = _open_unpacked(file, stack)
        head = stream.read(HEAD_BYTES)
        stream.seek(0)
        if len(head) < HEAD_BYTES and len(head.strip().splitlines()) < 2:
            return
        if title := find_format(head, BINARY_FORMATS | TEXT_FORMATS):
            raise _make_format_error(title)
        read: Callable[[int], bytes] = stream.read
        encoding = options.encoding
        detected = encoding or encodings.detect_encoding(head)
        # Chunks are cut at the byte for a newline, which these two kinds of file do not have.
        if is_recoded := detected.lower().replace("_", "-").startswith(("utf-16", "utf-32")) or b"\n" not in head:
            text = io.TextIOWrapper(stream, "utf-8" if detected == "ascii" else detected)
            read, encoding = partial(_read_as_utf8, text), "utf-8"

        plan, offset, line_number, progress = None, 0, 1, 0.0
        is_addressable = stream is file and not is_recoded
        for data, is_last in _iter_whole_lines(read):
            is_first = plan is None
            plan = plan or plan_text(_convert_to_utf8(data, encoding)[0], options)
            parse = partial(_parse_text, plan, encoding, is_first, is_last and not options.keep_all_rows, line_number)
            if by_reference and is_addressable:
                read_tables = partial(_parse_text_at, parse, path, offset, len(data))
            else:
                read_tables = partial(parse, data)
            offset, line_number = offset + len(data), line_number + count_byte(data, "\n")
            previous, progress = progress, 1.0 if is_last else (offset if is_addressable else file.tell()) / size
            yield Chunk(path, read_tables, is_last, progress - previous)


def _open_unpacked(raw: io.BufferedReader, stack: ExitStack) -> IO[bytes]:
    if raw.peek(4).startswith(containers.GZIP):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=raw)))
    if not raw.peek(4).startswith(containers.ZIP):
        return raw
    archive = stack.enter_context(zipfile.ZipFile(raw))
    if containers.is_workbook(archive):
        raise _make_format_error("Excel or ODS")
    return stack.enter_context(archive.open(containers.find_only_table(archive)))


def _read_as_utf8(text: IO[str], count: int) -> bytes:
    return text.read(count).encode()


def _iter_whole_lines(read: Callable[[int], bytes]) -> Iterator[tuple[bytes, bool]]:
    """Runs of whole records, each with whether it is the last. The last is never so short as to be only footnotes."""
    data = read(CHUNK_BYTES)
    while len(ahead := read(HEAD_BYTES)) >= HEAD_BYTES:
        cut = _find_last_record_end(data)
        if cut:
            yield data[:cut], False
        elif len(data) > MAX_LINE_BYTES:
            raise DataError(
                f"A line is longer than {MAX_LINE_BYTES // 10**6} MB, so this is not a table that can be streamed."
            )
        data = b"".join([data[cut:], ahead, read(CHUNK_BYTES)])
    yield data + ahead, True


def _find_last_record_end(data: bytes) -> int:
    """Just past the last newline that is not inside quotes. If none near the end qualifies, a quote was unpaired."""
    last = end = data.rfind(b"\n") + 1
    quotes = count_byte(memoryview(data)[:end], '"') if b'"' in data else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return end or last
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return last


def _convert_to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """Also return any note on an encoding that had to be guessed."""
    detected = encoding or encodings.detect_encoding(data)
    notes = [] if encoding else encodings.describe_encoding(detected)
    return normalize_line_ends(encodings.convert_to_utf8(data, detected)), notes


def _parse_text(
    plan: TextPlan,
    encoding: str | None,
    is_first: bool,
    may_have_footnotes: bool,
    first_line: int,
    data: bytes,
    text_names: Collection[str],
) -> list[RawTable]:
    data, notes = _convert_to_utf8(data, encoding)
    text_columns = [index for index, key in enumerate(get_column_keys(plan.layout.names)) if key in text_names]
    skipped_count = plan.skipped_line_count if is_first else 0
    table = parse_lines(data, plan, skipped_count, first_line, count_byte(data, "\n"), may_have_footnotes, text_columns)
    table.notes[:0] = notes + (plan.notes if is_first else [])
    return [table]


def _parse_text_at(
    parse: Callable[..., list[RawTable]], path: Path, offset: int, length: int, text_names: Collection[str]
) -> list[RawTable]:
    with path.open("rb") as file:
        file.seek(offset)
        return parse(file.read(length), text_names)


def get_column_keys(names: Iterable[str]) -> list[str]:
    """Return distinct names by which the columns of several files are matched."""
    return make_unique_names(name or f"Column {number}" for number, name in enumerate(names, 1))
