"""Recognize text columns that hold ordered answers, such as "Strongly disagree" to "Strongly agree"."""

import re
from collections.abc import Mapping

import pandas as pd

from pca_core.preprocessing.ordinal import NON_ANSWERS
from pca_core.schema.answer_vocabulary import STANDARD_SCALES, Scale
from pca_core.utils.text import format_cell, normalize_answer

type Answers = dict[str, str]  # the normalized form of each answer, and its spelling in the table
type Points = dict[int, str]  # answers by their position on a scale

INSPECTED_ROWS = 200
MIN_POINTS, MAX_POINTS, MAX_SPELLINGS = 3, 11, 100
# In this many columns and rows, an absent answer was not on offer.
MIN_BLOCK_COLUMNS, MIN_BLOCK_ROWS = 3, 100

KNOWN_ANSWERS = frozenset().union(*STANDARD_SCALES)
LOWEST_ANSWERS = {answer for scale in STANDARD_SCALES for answer, point in scale.items() if point == 0}
HIGHEST_ANSWERS = {
    answer for scale in STANDARD_SCALES for answer, point in scale.items() if point == max(scale.values())
}

_NUMBER, _LABEL = r"(?P<number>[-+]?\d{1,2})", r"(?P<label>[^\W\d_]\D*?)"
NUMBERED_FORMS = (
    re.compile(rf"{_NUMBER}(?:\.0)?(?P<label>)"),
    re.compile(rf"[(\[]?{_NUMBER}(?: ?[-–—=:.)\]] ?| ?\(| ){_LABEL}\)?"),
    re.compile(rf"{_LABEL}(?: ?[-–—=:] ?| ?[(\[]| ){_NUMBER}[)\]]?"),
)


def find_answer_scales(columns: Mapping[str, pd.Series]) -> dict[str, tuple[str, ...]]:
    """Return the complete scale of each recognized column, lowest answer first, as Recipe.ordinal takes it.

    Columns share a scale if their answers allow it, so that an answer has the same score in each.
    """
    scales: dict[str, tuple[str, ...]] = {}
    worded: dict[str, Answers] = {}
    numbered: dict[str, Answers] = {}
    for name, column in columns.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
            if MIN_POINTS <= len(answers := _index_answers(column.dtype.categories[:MAX_SPELLINGS])) <= MAX_POINTS:
                scales[name] = tuple(answers.values())
        elif answers := _read_answers(column):
            (worded if answers.keys() <= KNOWN_ANSWERS else numbered)[name] = answers
    scales |= _match_standard_scales(worded, max(map(len, columns.values()), default=0))
    scales |= _match_numbered_scales(numbered)
    return {name: scales[name] for name in columns if name in scales}


def _index_answers(values: pd.Index | pd.Series) -> Answers:
    answers = {normalize_answer(text): text.strip() for text in map(format_cell, values)}
    return {answer: text for answer, text in answers.items() if answer and answer not in NON_ANSWERS}


def _read_answers(column: pd.Series) -> Answers:
    """Return the distinct answers, or none if some value cannot be on a scale. The first rows reject most columns."""
    for rows in (column.iloc[:INSPECTED_ROWS], column):
        try:
            values = rows.drop_duplicates().dropna()
        except TypeError:  # unhashable cells, such as lists
            return {}
        if len(values) > MAX_SPELLINGS or len(answers := _index_answers(values)) > MAX_POINTS:
            return {}
        if not all(answer in KNOWN_ANSWERS or _parse_numbered(answer) for answer in answers):
            return {}
    return answers


def _match_standard_scales(columns: dict[str, Answers], row_count: int) -> dict[str, tuple[str, ...]]:
    remaining, scales = dict(columns), {}
    while remaining:
        matches = [(scale, _assign_points(scale, remaining)) for scale in STANDARD_SCALES]
        # STANDARD_SCALES is sorted by size, so both `next` and `max` prefer the shortest.
        blocks = (match for match in matches if row_count >= MIN_BLOCK_ROWS and _is_complete_block(*match))
        scale, members = next(blocks, None) or max(matches, key=lambda match: len(match[1]))
        if not members:
            break
        observed = {point: text for points in members.values() for point, text in points.items()}
        defaults = {point: answer.capitalize() for answer, point in reversed(scale.items())}
        for name, points in members.items():
            del remaining[name]
            if len(observed) >= MIN_POINTS:
                scales[name] = tuple(text for _, text in sorted((defaults | observed | points).items()))
    return scales


def _assign_points(scale: Scale, columns: dict[str, Answers]) -> dict[str, Points]:
    """Return the columns whose answers are all on `scale`, each at a point of its own."""
    members = {
        name: {scale[answer]: text for answer, text in answers.items()}
        for name, answers in columns.items()
        if answers.keys() <= scale.keys()
    }
    return {name: points for name, points in members.items() if len(points) == len(columns[name])}


def _is_complete_block(scale: Scale, members: dict[str, Points]) -> bool:
    point_count = max(scale.values()) + 1
    complete_count = sum(len(points) == point_count for points in members.values())
    # Three points may be the middle of a longer scale.
    return point_count > MIN_POINTS and complete_count >= MIN_BLOCK_COLUMNS


def _parse_numbered(answer: str) -> tuple[int, str] | None:
    """Return the number and the label of "1 - never", "never (1)" or "1". The label may be empty."""
    match = next(filter(None, (form.fullmatch(answer) for form in NUMBERED_FORMS)), None)
    return (int(match["number"]), match["label"]) if match and match["label"] not in NON_ANSWERS else None


def _match_numbered_scales(columns: dict[str, Answers]) -> dict[str, tuple[str, ...]]:
    groups: list[tuple[Answers, list[str]]] = []
    for name, answers in sorted(columns.items(), key=lambda item: -len(item[1])):
        for pooled, names in groups:
            if pooled.keys() & answers.keys() and _number_answers(pooled | answers):
                pooled |= answers
                names.append(name)
                break
        else:
            groups.append((dict(answers), [name]))
    scales: dict[str, tuple[str, ...]] = {}
    for pooled, names in groups:
        if (points := _number_answers(pooled)) and _is_rating_scale(points, len(names)):
            numbers = range(min(points), max(points) + 1)
            scale = tuple(pooled[points[number]] if number in points else str(number) for number in numbers)
            scales |= dict.fromkeys(names, scale)
    return scales


def _number_answers(answers: Answers) -> Points:
    """Return the normalized answers by number, or none if two share one. A bare label lies at an end or the middle."""
    points = {parsed[0]: answer for answer in answers if (parsed := _parse_numbered(answer))}
    if not points:
        return {}
    low, high = min(points) - 1, max(points) + 1
    for answer in [answer for answer in answers if answer in KNOWN_ANSWERS]:
        if answer in LOWEST_ANSWERS:
            points[min(low, 1)] = answer
        elif answer in HIGHEST_ANSWERS:
            points[high] = answer
        elif (low + high) % 2 == 0:
            points[(low + high) // 2] = answer
    return points if len(points) == len(answers) else {}


def _is_rating_scale(points: Points, column_count: int) -> bool:
    """Numbered labels may be nominal codes, as in "1 - North", so a scale needs further evidence."""
    low, high = min(points), max(points)
    if len(points) < MIN_POINTS or high - low >= MAX_POINTS:
        return False
    labels = {number: parsed[1] if (parsed := _parse_numbered(answer)) else answer for number, answer in points.items()}
    labels = {number: label for number, label in labels.items() if label}
    # "Site 1" and "Site 2" have one label.
    if not labels or len(set(labels.values())) < len(labels):
        return False
    known_count = len(KNOWN_ANSWERS.intersection(labels.values()))
    is_shared = column_count >= MIN_BLOCK_COLUMNS and len(labels) >= 2
    return 2 * known_count >= len(labels) or labels.keys() == {low, high} or is_shared
