"""Open a file, and unpack it if it is compressed."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO

from pca_core import limits
from pca_core.errors import DataError
from pca_core.utils.text import join_quoted

type FileSource = str | PathLike[str] | bytes | IO[bytes]

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
UNPACK_ERRORS = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
NEVER_A_TABLE = re.compile(r"(?i)\.|thumbs\.db$|desktop\.ini$|.*\.(md|pdf|names|html?|png|jpe?g|docx?)$")
COMPANION_FILE = re.compile(r"(?i)readme|licen[cs]e|metadata")

PROTECTED_MESSAGE = "The file is password-protected. Open it with the password, and save a copy without one."
BINARY_MESSAGE = (
    "This is a binary file, not a table. PCA Lens reads CSV and other text, xlsx, xls, ods, Parquet, JSON, "
    "SPSS and Stata files."
)
COMPRESSION_MESSAGE = "The zip uses a compression method that cannot be read here. Unpack it, and choose the table."


def make_unicode_error() -> DataError:
    return DataError("The file holds text that is not valid Unicode. Save it again.")


def make_damage_error(format_title: str) -> DataError:
    return DataError(f"This {format_title} file is truncated or damaged. Download or save it again.")


def load_bytes(source: FileSource) -> bytes:
    """Return the file's bytes, unpacked if it is a .gz or a .zip of one table."""
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        try:
            limits.check_bytes(path.stat().st_size)
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(limits.MAX_BYTES + 1)
        except OSError as error:
            raise DataError(f"Cannot open {source}: {error.strerror}.") from error
    else:
        data = source if isinstance(source, bytes) else source.read()
    if not isinstance(data, bytes):
        raise DataError("The file is open as text. Open it in binary mode, or give its path.")
    limits.check_bytes(len(data))
    if not (data := decompress(data)) or data.isspace():
        raise DataError("The file is empty.")
    return data


def decompress(data: bytes) -> bytes:
    for signature, title, unpack in ((GZIP, "gzip", _unpack_gzip), (ZIP, "zip or workbook", _unpack_zip)):
        try:
            data = unpack(data) if data.startswith(signature) else data
        except DataError:
            raise
        except NotImplementedError as error:
            raise DataError(COMPRESSION_MESSAGE) from error
        except UNPACK_ERRORS as error:
            raise make_damage_error(title) from error
    return data


def _unpack_gzip(data: bytes) -> bytes:
    # The trailer states the size, but a truncated file's last bytes say anything: count before refusing or keeping.
    if int.from_bytes(data[-4:], "little") > limits.MAX_BYTES or len(data) * 1000 > 2**32:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            limits.check_bytes(file.seek(limits.MAX_BYTES + 1), "Unpacked, the file")
    chunks, size = [], 0
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while chunk := file.read(2**24):
            chunks.append(chunk)
            limits.check_bytes(size := size + len(chunk), "Unpacked, the file")
    return b"".join(chunks)


def _unpack_zip(data: bytes) -> bytes:
    """A workbook is a zip too, and stays as it is."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
        if is_workbook(archive):
            return data
        inner = archive.read(name := find_only_table(archive))
    return _unpack_zip(inner) if name.lower().endswith((".xlsx", ".ods")) and inner.startswith(ZIP) else inner


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Refuses locked archives, and office files that are not workbooks."""
    names, manifest = set(archive.namelist()), "META-INF/manifest.xml"
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise DataError(PROTECTED_MESSAGE)
    if manifest in names and b"encryption-data" in archive.read(manifest):
        raise DataError(PROTECTED_MESSAGE)
    is_other_document = "mimetype" in names and b"spreadsheet" not in archive.read("mimetype")
    if is_other_document or ("[Content_Types].xml" in names and not names & WORKBOOK_PARTS):
        raise DataError(BINARY_MESSAGE)
    return bool(names & WORKBOOK_PARTS)


def find_only_table(archive: zipfile.ZipFile) -> str:
    paths = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
    paths = [path for path in paths if not NEVER_A_TABLE.match(path.name)]
    # "licenses_by_state.csv" is a table where "LICENSE.txt" is not.
    for is_companion in (COMPANION_FILE.fullmatch, COMPANION_FILE.match):
        if len(paths) > 1:
            paths = [path for path in paths if not is_companion(path.stem)] or paths
    if len(paths) != 1:
        found = f"{len(paths)} files, {join_quoted(paths)}" if paths else "no table"
        raise DataError(f"The zip holds {found}. Unpack it, and choose one table.")
    return next(name for name in archive.namelist() if PurePosixPath(name) == paths[0])
