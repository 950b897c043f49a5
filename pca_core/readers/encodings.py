"""From bytes to text."""

import codecs
from contextlib import suppress

import chardet

from pca_core.errors import DataError
from pca_core.notes import ReadingNote
from pca_core.readers.containers import BINARY_MESSAGE, decompress
from pca_core.utils.text import quote, truncate_text

# Left to choose among all encodings, detectors misread tables that are mostly numbers.
DETECTED_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
OFFERED_ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "mac-roman": "Western, from a Mac",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "utf-16": "Unicode, two bytes a letter",
}
PREVIEW_BYTES, PREVIEW_LENGTH = 1_000_000, 50


def detect_encoding(data: bytes) -> str:
    # A lone "é" on the last line matters, but more of the same ASCII tells nothing.
    max_bytes = 4096 if data.isascii() else len(data)
    if not (encoding := chardet.detect(data, max_bytes=max_bytes, include_encodings=DETECTED_ENCODINGS)["encoding"]):
        raise DataError(f"{BINARY_MESSAGE} If it is text, set its encoding.")
    return encoding


def convert_to_utf8(data: bytes, encoding: str) -> bytes:
    try:
        return data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        raise make_decoding_error(encoding) from error


def decode_utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise make_decoding_error("utf-8") from error


def make_decoding_error(encoding: str) -> DataError:
    return DataError(f"The file cannot be read as {quote(encoding)} text. Set its encoding, or save it as UTF-8.")


def describe_encoding(encoding: str) -> list[str]:
    """Unicode identifies itself, and any other text only resembles Windows-1252."""
    if codecs.lookup(encoding).name != "cp1252":
        return []
    text = "The text is not Unicode, so Windows-1252 was assumed. If letters look wrong, set the encoding."
    return [ReadingNote(text, "encoding")]


def preview_encodings(data: bytes) -> dict[str, str]:
    """Return the start of the first line that is not ASCII, in each offered encoding that can decode the file."""
    head, previews = b"", {}
    with suppress(DataError):
        head = decompress(data)[:PREVIEW_BYTES]
    for encoding in OFFERED_ENCODINGS:
        with suppress(UnicodeError):
            lines = codecs.getincrementaldecoder(encoding)().decode(head).splitlines() or [""]
            previews[encoding] = truncate_text(
                next((line for line in lines if not line.isascii()), lines[0]), PREVIEW_LENGTH
            )
    return previews
