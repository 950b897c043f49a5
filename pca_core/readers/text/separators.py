"""Find what separates the fields of a text file, and split its first lines."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

from pca_core.readers.cells import parse_rows
from pca_core.readers.options import SEPARATORS
from pca_core.readers.text.aligned import ALIGNED_FIELD, convert_to_tabs

MAX_TESTED_ROWS, MAX_TESTED_FIELDS = 60, 40
MAX_COMMAS_IN_NUMBER = 4
BASE_SCORE = 0.2  # what even fields score if none is a number

csv.field_size_limit(2**30)


def iter_records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of lines before it. A quoted field may hold line breaks."""
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True)
    before = 0
    for fields in reader:
        yield before, fields
        before = reader.line_num


def guess_separator(head: str) -> str:
    """The one that cuts the lines into equally many fields, with the most numbers among them."""
    lines = [line[:4000] for line in head.split("\n")[: 4 * MAX_TESTED_ROWS] if line.strip()]
    text = "\n".join(lines[-MAX_TESTED_ROWS:])
    present = [separator for separator in SEPARATORS.values() if separator in text]
    if len(present) == 1 and present[0] not in ALIGNED_FIELD:
        return present[0]
    best, best_score = ",", 0.0
    for separator in present:
        if (score := _score(text, separator, best_score)) > best_score:
            best, best_score = separator, score
    return best


def _score(text: str, separator: str, min_score: float) -> float:
    """Gives up, with 0, as soon as even fields that were all numbers could not pass `min_score`."""
    aligned = separator in ALIGNED_FIELD
    weight = 0.8 if aligned else 1
    if weight * (BASE_SCORE + 1) <= min_score:
        return 0
    split = iter_records(convert_to_tabs(text, separator), "\t") if aligned else iter_records(text, separator)
    rows = [fields[:MAX_TESTED_FIELDS] for _, fields in split]
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if not lengths:
        return 0
    width, equal_count = lengths.most_common(1)[0]
    # Splitting "1,5;2,5" at its commas also gives numbers, but leaves real separators inside the fields.
    others = set(";\t|") - {separator}
    mixed_count = sum(not others.isdisjoint("".join(row)) or (aligned and _contains_csv_line(row)) for row in rows)
    weight *= equal_count / len(rows) * (1 - mixed_count / len(rows) / 2)
    if weight * (BASE_SCORE + 1) <= min_score:
        return 0
    cells = parse_rows([row for row in rows if len(row) == width], width)
    return weight * (BASE_SCORE + int(cells.is_number.sum()) / max(int(cells.is_filled.sum()), 1))


def _contains_csv_line(fields: list[str]) -> bool:
    return any(field.count(",") > MAX_COMMAS_IN_NUMBER for field in fields)
