"""Find the table among a file's first rows: titles above it, its header, and where its values start."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_core.errors import DataError
from pca_core.notes import SkipNote
from pca_core.readers.cells import Cells
from pca_core.readers.column_names import is_identifier_name
from pca_core.stats.arrays import Floats, Mask
from pca_core.utils.text import format_count, quote

type Rows = Sequence[Sequence[str]]

HEAD_ROWS = 200
MAX_LAYOUT_COLUMNS = 300
ROW_NAME = "Row name"
# What heads a first column of names, and is no row's own name.
HEADING = re.compile(r"(?i)(sample|gene|compound)s?|name|(sample|subject|patient|gene)[ _.]?(id|name)")
MANGLED_NAME = re.compile(r"(.*\D)\.\d+|Unnamed: \d+")


@dataclass(frozen=True)
class Layout:
    """Rows count from 0."""

    header: range  # empty where there is none
    start: int
    names: list[str]  # "" for a column without one
    main: list[str]  # the cells of the header's main row, by which a repeat of it is known
    width: int  # fields a line, which trailing separators can make more than the names


class _Head:
    """What kind of cell stands where."""

    def __init__(self, rows: Rows, cells: Cells) -> None:
        self.rows = rows
        width = min(max(map(len, rows)), MAX_LAYOUT_COLUMNS)
        cells = cells.slice(slice(None), width)
        self.counts = np.array([sum(map(bool, map(str.strip, row[:width]))) for row in rows])
        # "<18" is a column's name in a header, and a value under one.
        may_be_header = (self.counts * 2 > self.counts.max()) & ~(cells.is_number & ~cells.is_censored).any(axis=1)
        is_below_header = np.arange(len(rows)) > (may_be_header.argmax() if may_be_header.any() else -1)
        self.values, self.number = cells.values, cells.is_number & (is_below_header[:, None] | ~cells.is_censored)
        self.word = cells.is_filled & ~self.number
        with_numbers = np.flatnonzero(self.number.any(axis=1))
        if not len(with_numbers):
            with_numbers = np.flatnonzero(self.counts)
        # The later rows are surely the table's own, and tell what its rows look like.
        self.body = with_numbers[len(with_numbers) // 3 :] if len(with_numbers) > 2 else with_numbers[-1:]
        self.numeric: Mask = self.number[self.body].sum(axis=0) > self.word[self.body].sum(axis=0)
        self.length = Counter(len(rows[row]) for row in self.body.tolist()).most_common(1)[0][0]
        typical = np.median(self.counts[self.body])
        self.broad = (self.counts * 2 >= typical) & (self.counts >= min(2, typical))
        numbers, words = self.number[:, self.numeric].sum(axis=1), self.word[:, self.numeric].sum(axis=1)
        self.data = (numbers > 0) & (numbers >= words)
        self.worded = (numbers == 0) & (words > 0)

    def count_distinct(self, row: int) -> int:
        """pandas makes repeated and missing names distinct, as "Fe.1" and "Unnamed: 3"."""
        cells = {cell.strip() for cell in self.rows[row][:MAX_LAYOUT_COLUMNS]} - {""}
        return sum(not ((match := MANGLED_NAME.fullmatch(cell)) and match[1] in (*cells, None)) for cell in cells)

    def get_first_cells(self, row: int) -> list[str]:
        """Return the first cell of `row` and of up to five body rows below it."""
        return [(*self.rows[index], "")[0].strip() for index in (row, *self.body[self.body > row][:5])]

    def has_other_first_cell(self, row: int) -> bool:
        """Whether the first cell is blank among names, ends in a colon, or is a word above dates or numbers."""
        first, *below = self.get_first_cells(row)
        if not first or first.endswith(":"):
            return bool(below) and all(cell and not cell.endswith(":") for cell in below)
        return bool(below) and not re.search(r"\d", first) and all(cell[:1].isdigit() for cell in below)

    def has_serial_name(self, row: int) -> bool:
        """Whether the first cell differs from those below in its digits alone, as "s0" does from "s1"."""
        first, *below = [re.sub(r"\d+", "0", cell) for cell in self.get_first_cells(row)]
        return "0" in first and set(below) == {first}

    def is_lone_first_cell(self, row: int) -> bool:
        return row < len(self.rows) and self.counts[row] == 1 and bool(self.word[row, 0])


def find_layout(rows: Rows, cells: Cells, header_row: int | None, has_one_header_row: bool = False) -> Layout:
    """`cells` reads the rows' first MAX_LAYOUT_COLUMNS or more. `header_row` is the user's choice, or 0 for none."""
    if not any(cell.strip() for row in rows for cell in row):
        raise DataError("The file is empty.")
    head = _Head(rows, cells)
    if header_row is None:
        main, start = _find_header(head)
    elif header_row > len(rows):
        raise DataError(f"The header row is set to {header_row}, but the file ends before it.")
    else:
        main, start = (header_row - 1, header_row) if header_row else (None, _find_first_data_row(head))
    if main is not None and not head.counts[main]:
        raise DataError(f"The header row is set to {header_row}, but that row is empty.")
    if main is None:
        return Layout(range(0), start, [""] * head.length, [], head.length)

    header = range(main, main + 1) if has_one_header_row or header_row else _find_header_rows(head, main)
    written = [normalize_name(cell) for cell in rows[main]]
    names = _build_names(head, header, main)
    # numpy and gnuplot mark the header as a comment.
    if written[:1] == ["#"] and len(written) == head.length + 1:
        names = names[1:]
    elif names and names[0].startswith("# ") and not names[0].startswith("# of"):
        names[0] = names[0][2:]
    while len(names) > head.length and not names[-1]:
        names.pop()
    if _is_first_name_missing(head, len(written), header.stop):
        names = ["", *names]
    if names and not names[0]:
        names[0] = ROW_NAME if any(rows[row][:1] and rows[row][0].strip() for row in head.body.tolist()) else ""
    return Layout(header, header.stop, names, written, max(len(names), head.length))


def describe_layout(layout: Layout, rows: Rows, line_numbers: Sequence[int], unit: str) -> list[str]:
    """`line_numbers` numbers the `rows`, and `unit` is "line" or "row"."""
    header, notes = layout.header, list[str]()
    if not header:
        notes.append("There is no header, so the columns are numbered.")
    elif len(header) > 1:
        first, last = line_numbers[header[0]], line_numbers[header[-1]]
        notes.append(f"The header takes {unit}s {first} to {last}, joined where names need it.")
    above = (" ".join(filter(None, row)).strip() for row in rows[: header.start if header else layout.start])
    if titles := list(filter(None, above)):
        text = f"Skipped {format_count(len(titles), unit)} above the table, starting with {quote(titles[0])}."
        notes.append(SkipNote(text, len(titles)))
    return notes


def normalize_name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())


def _find_first_data_row(head: _Head) -> int:
    candidates = np.flatnonzero(head.data & head.broad)
    first = int(candidates[0]) if len(candidates) else len(head.rows)
    # Lines such as "Samples,150" look like data, until a header wider than all above it follows.
    for row in np.flatnonzero(head.worded & head.broad).tolist():
        if first < row < head.body[-1] and not head.worded[first:row][head.counts[first:row] == head.counts[row]].any():
            separated = head.counts[row] == 2 and not head.counts[row - 1] and first < 8 and row < 12
            if head.counts[row] > head.counts[:row].max() or (separated and head.rows[row] not in head.rows[:row]):
                first = int(next((later for later in candidates if later > row), row + 1))
    return first if len(candidates) else int(np.flatnonzero(head.counts)[0])


def _find_header(head: _Head) -> tuple[int | None, int]:
    """The main header row, if there is one, and the first row that looks like data."""
    if not head.data.any():
        row = _find_header_of_text(head)
        return row, row + 1
    first = _find_first_data_row(head)
    has_names = head.word[:, head.numeric].any(axis=1)
    if head.numeric[0] and head.numeric.sum() == 1:
        # R and pandas leave the name of numbered rows empty.
        has_names |= head.word[:, 1:].all(axis=1)
    above = [row for row in range(first) if head.broad[row] and not head.data[row] and has_names[row]]
    # "Project:, Lab 3, Date:, 31.12.2025" is a title, however wide.
    above = [row for row in above if not _is_key_value_title(head.rows[row])] or above
    # Of several blocks of words, the one nearest the values is the header.
    above = [row for row in above if head.counts[row : above[-1]].all()]
    main = max(
        above, key=lambda row: (abs(len(head.rows[row]) - head.length) <= 1, head.count_distinct(row)), default=None
    )
    complete = main is not None and head.count_distinct(main) * 2 > head.counts[first]
    if main is not None and head.count_distinct(main) < head.counts[main] and head.is_lone_first_cell(first + 1):
        complete = False
    if main is not None and _is_repeated_under_each_name(head, main, first):
        return first, first + 1
    if not complete and _are_numbers_names(head, first, under_words=main is not None):
        return first, first + 1
    return main, first


def _find_header_of_text(head: _Head) -> int:
    """In a table without numbers, return the first row that is as full as most, or lacks only its first name."""
    is_full = (head.counts >= np.median(head.counts[head.body])) & (head.counts * 2 > head.counts.max())
    rows = [row for row in np.flatnonzero(is_full).tolist() if not _is_key_value_title(head.rows[row])]
    row = rows[0] if rows else int(head.counts.argmax())
    first_cell = head.rows[row][0].strip()
    if not row or not first_cell or HEADING.fullmatch(first_cell) or is_identifier_name(first_cell):
        return row
    above = head.rows[row - 1]
    # write.csv and pandas leave the first name empty, and write.table omits it.
    is_first_name_missing = len(above) == head.length - 1 > 1 or (len(above) == head.length and not above[0].strip())
    is_header = is_first_name_missing and head.counts[row - 1] == head.length - 1 and not _is_key_value_title(above)
    return row - 1 if is_header else row


def _is_key_value_title(cells: Sequence[str]) -> bool:
    keys = [cell.strip().endswith(":") for cell in cells if cell.strip()]
    return keys[:2] == [True, False]


def _is_repeated_under_each_name(head: _Head, main: int, row: int) -> bool:
    """Merged cells such as "Exports" and "Imports" have the same years, or replicates, under each."""
    columns = np.flatnonzero(head.numeric & head.number[row])
    above = [cell.strip() for cell in (*head.rows[main], *[""] * len(head.numeric))]
    names = len({above[column] for column in columns} - {""})
    if row != main + 1 or not 2 <= names < len(columns) or len(columns) % names:
        return False
    words = np.flatnonzero(head.word[row]).tolist()
    # A row's own name under a column's name makes it a row of values.
    if any(above[column] not in ("", head.rows[row][column].strip()) for column in words):
        return False
    spans = columns.reshape(names, -1)
    merged = all(above[column] in ("", above[span[0]]) for span in spans for column in span)
    runs = head.values[row, spans]
    return merged and bool((runs == runs[0]).all()) and _is_increasing(runs[0])


def _are_numbers_names(head: _Head, row: int, under_words: bool) -> bool:
    """Years, wavelengths and 0, 1, 2, ... head columns too."""
    columns = head.numeric & head.number[row]
    names = head.values[row, columns]
    later = head.data & (np.arange(len(head.rows)) > row)
    below = head.values[later][:, columns]
    if not len(below):
        return False
    if _are_years(names).all() and len(set(names)) == len(names) > 1 and _are_years(below).mean() < 0.5:
        return True
    if _is_evenly_spaced(names) and not any(_is_evenly_spaced(values) for values in below[:3]):
        return True
    if head.word[row, 0] and len(names) >= 4 and names[1] != names[0] and not np.diff(names, 2).any():
        # Days or doses, in equal steps and outside the range of the values under them.
        is_outside = (names < np.fmin.reduce(below, axis=0)) | (names > np.fmax.reduce(below, axis=0))
        if len(below) >= 2 and is_outside.mean() >= 0.75 and not under_words:
            return True
    unlike = bool((np.floor(names) == names).all() and (np.floor(below) < below).mean() > 0.5)
    if under_words:
        return head.is_lone_first_cell(row + 1) or (unlike and len(names) > 3)
    lone_words = head.word[row] & head.numeric
    unnamed_first = not head.rows[row][0].strip() and all(
        head.rows[other][0].strip() for other in np.flatnonzero(later).tolist()
    )
    # It takes fewer numbers in order to rule out chance beside a heading, or beside a word if only they are whole.
    min_count = 3 if HEADING.fullmatch(head.rows[row][0].strip()) else 5 if unlike and head.word[row, 0] else 8
    increasing = len(names) >= min_count and _is_increasing(names) and not _is_increasing(below[0])
    return bool((lone_words.any() and not head.word[later][:, lone_words].any()) or unnamed_first or increasing)


def _is_increasing(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _are_years(values: Floats) -> Mask:
    return (values >= 1800) & (values <= 2100) & (np.floor(values) == values)


@np.errstate(invalid="ignore", over="ignore")
def _is_evenly_spaced(values: Floats) -> bool:
    steps = np.diff(values)
    counts_from_start = len(values) >= 3 and values[0] in (0, 1) and steps[0] == 1
    return bool(
        (counts_from_start or len(values) >= 6) and steps[0] != 0 and np.allclose(steps, steps[0], rtol=0.02, atol=0)
    )


def _find_header_rows(head: _Head, main: int) -> range:
    """The main row with the units or sub-headings below it and, where names need them, the groups above."""
    first = last = main
    if head.count_distinct(main) < len(head.rows[main][:MAX_LAYOUT_COLUMNS]):
        while first and main - first < 3 and head.counts[first - 1] and not head.is_lone_first_cell(first - 1):
            first -= 1
    while last < head.body[0] and last - main < 3 and (head.worded[last + 1] or _is_row_of_codes(head, last + 1)):
        if head.counts[last + 1] == 1 and head.numeric.sum() > 1 and not head.is_lone_first_cell(last + 1):
            break
        if head.has_serial_name(last + 1):
            break
        last += 1
    # pandas writes the index's name on a row of its own under a header of several rows.
    if last > first and head.is_lone_first_cell(last + 1):
        last += bool(head.count_distinct(first) < head.counts[first] or head.has_other_first_cell(last + 1))
    return range(first, last + 1)


def _is_row_of_codes(head: _Head, row: int) -> bool:
    """A row of years, or of small codes, that has no row's name and is unlike the values below."""
    columns = head.numeric & head.number[row]
    codes, below = head.values[row, columns], head.values[head.body[head.body > row]][:, columns]
    if len(codes) < 2 or not len(below) or not head.has_other_first_cell(row) or (np.floor(codes) < codes).any():
        return False
    if _are_years(codes).all():
        return bool(_are_years(below).mean() < 0.5)
    # A control has one value throughout, as in "WT,1,1,1" above fold changes.
    return bool(
        head.word[row, 0] and np.ptp(codes) and np.abs(codes).max() < 10 and (np.floor(below) < below).mean() > 0.5
    )


def _build_names(head: _Head, header: range, main: int) -> list[str]:
    """The main row's names. Those that are missing or repeated take in the other header rows."""
    width = len(head.rows[main])
    levels = [[normalize_name(cell) for cell in (*head.rows[row], *[""] * width)[:width]] for row in header]
    names = levels[main - header.start].copy()
    if len(header) == 1:
        return names
    uses = Counter(names)
    spanning = [""] * len(levels)
    for column, name in enumerate(names):
        own = [level[column] for level in levels]
        # A merged cell above the names is written only over its first column.
        spanning = [
            cell or (before if row < main else "") for row, cell, before in zip(header, own, spanning, strict=True)
        ]
        if not name or uses[name] > 1 or (name.isdigit() and len(uses) < width):
            names[column] = " ".join(filter(None, spanning if name else own))
    if len(header) > 2 and head.is_lone_first_cell(header[-1]):
        names[0] = levels[-1][0]
    return names


def _is_first_name_missing(head: _Head, names: int, start: int) -> bool:
    """R's write.table gives its row names no header."""
    body = [row for row in head.rows[start:] if len(row) == names + 1]
    ends_filled = sum(bool(row[-1].strip()) for row in body)
    return head.length == names + 1 and ends_filled * 2 > len(body) and len({row[0] for row in body}) == len(body)
