"""Print user-supplied text with terminal control characters escaped."""

import re
import sys
from typing import TextIO

CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_escaped(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    escaped = CONTROL_CHARACTER.sub(lambda match: repr(match[0])[1:-1], text)
    print(escaped.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def print_to_stderr(text: str) -> None:
    """Notes and errors go to stderr, so that stdout can be piped."""
    print_escaped(text, sys.stderr)
