"""Columns lined up with spaces, rewritten as tab-separated ones so that one parser serves both."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from pca_core.errors import DataError
from pca_core.readers.options import SPACES, WIDE_SPACES
from pca_core.stats.arrays import Mask

ALIGNED_FIELD = {SPACES: r'"[^"]*"|[^ \t\r]+', WIDE_SPACES: r'"[^"]*"|[^ \t\r]+(?: [^ \t\r]+)*'}
NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")
MAX_TESTED_LINES = 2000


def get_delimiter(separator: str) -> str:
    """What separates the fields once `convert_to_tabs` has had its turn."""
    return "\t" if separator in ALIGNED_FIELD else separator


def convert_to_tabs(text: str, separator: str, cuts: Sequence[int] = ()) -> str:
    """Lines that have a space at each of the `cuts` are cut there, and all others at the separator."""
    line = pl.col("line")
    fields = line.str.extract_all(ALIGNED_FIELD[separator]).list.join("\t")
    if cuts:
        cells = [line.str.slice(start, end - start) for start, end in pairwise([0, *cuts])] + [line.str.slice(cuts[-1])]
        fits = pl.all_horizontal(cell.str.starts_with(" ") for cell in cells[1:])
        fields = (
            pl.when(fits)
            .then(pl.concat_str([cell.str.strip_chars() for cell in cells], separator="\t"))
            .otherwise(fields)
        )
    lines = pl.Series("line", [text]).str.split("\n").explode().to_frame()
    return str(lines.select(fields.str.join("\n")).item())


def find_column_starts(head: str, separator: str) -> list[int]:
    """Where a printed table's columns end, if only position can tell, as when names hold spaces. Otherwise none."""
    top, body = _split_header_and_body(head)
    fields = {len(re.findall(ALIGNED_FIELD[separator], line)) for line in body}
    names = len(re.findall(ALIGNED_FIELD[separator], top))
    # R writes no name over its row names.
    if len(body) < 2 or fields in ({names}, {names + 1}) or re.search(r'[\t"]', top + "".join(body)):
        return []
    width = max(map(len, [top, *body]))
    letters = np.array([line.ljust(width) for line in [top, *body]]).view(np.uint32).reshape(-1, width)
    cuts = _find_column_boundaries(letters[0] != ord(" "), letters[1:] != ord(" "))
    cells = (line[start:end].split() for line in body for start, end in pairwise([0, *cuts, width]))
    run_together = any(len(words) > 1 and all(map(NUMBER.fullmatch, words)) for words in cells)
    return [] if run_together else cuts


def _find_column_boundaries(top: Mask, body: Mask) -> list[int]:
    """The offsets between columns, given where the header and each row hold a character."""
    gaps = re.finditer(rb"(?<=\x01)\0+(?=\x01)", body.any(axis=0).tobytes())
    free = [gap.start() + np.flatnonzero(~top[slice(*gap.span())]) for gap in gaps]
    if not all(map(len, free)):  # a title runs across the columns
        return []
    cuts: list[int] = []
    for cut, end in pairwise([*(int(indices[0]) for indices in free), len(top)]):
        # Words with no name over them end a column that is flush left, or start one that is flush right.
        ends_last = not top[cut:end].any() and not (cuts and body[:, cut - 1].all())
        if not ends_last and (not cuts or top[cuts[-1] : cut].any()):
            cuts.append(cut)
    return cuts


def check_in_one_part(head: str) -> None:
    """R and pandas print a wide table in parts, one under the other. Read as one, each row would come twice."""
    lines = [(number, line) for number, line in enumerate(head.split("\n"), 1) if line.strip()]
    headers = [
        (number, line.split(), below.split()[0])
        for (number, line), (_, below) in pairwise(lines)
        if line.startswith(" ") and not below.startswith(" ") and not _count_numbers(line) and _count_numbers(below)
    ]
    for (_, names, first_row), (number, later_names, later_row) in pairwise(headers):
        if first_row == later_row and names != later_names:
            raise DataError(
                f"This table was printed in parts: on line {number:,}, its rows start again with other columns. "
                "Print it wider, or save it as CSV."
            )


def _split_header_and_body(head: str) -> tuple[str, list[str]]:
    """The rows of numbers in the longest run of filled lines, and the line above them, or else the first of them."""
    runs = groupby(head.split("\n")[:MAX_TESTED_LINES], lambda line: bool(line.strip()))
    lines = max((list(run) for filled, run in runs if filled), key=len, default=[""])
    numbers = np.array([_count_numbers(line) for line in lines])
    rows = np.flatnonzero(numbers * 2 >= max(np.median(numbers), 1)).tolist() or [0]
    above = lines[max(rows[0] - 1, 0)]
    return above, [lines[row] for row in rows]


def _count_numbers(line: str) -> int:
    return sum(map(bool, map(NUMBER.fullmatch, line.split())))
