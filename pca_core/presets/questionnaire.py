"""Questionnaires: only the items, parallel analysis and varimax."""

import re
from collections import Counter

import numpy as np

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.presets.measurements import Changes, Measurements, Proposal, find_whole_columns
from pca_core.readers.column_names import normalize_name
from pca_core.recipe import Recipe
from pca_core.schema.selection import select_columns
from pca_core.sources.base import Source
from pca_core.stats.arrays import Indices
from pca_core.stats.sentinel_candidates import MAX_SCALE_POINT

DEMOGRAPHIC_NAME = re.compile(
    r"(\w+ )?(age|gender|sex|edu|educ|education|income|race|ethnicity|marital|religion|region|country|occupation"
    r"|employment|children|household|group|wave|condition|site)( \w+)?"
)
MIN_BLOCK_ITEMS, MIN_OFFERED_ITEMS, MAX_OFFERED_ITEMS, MIN_ROWS = 3, 6, 500, 20
# Three numbered levels are more often genotypes or codes.
MIN_NUMBERED_POINTS = 4
# Counts thin out towards their maximum, whereas the top of a scale is an answer that people give.
MIN_TOP_SHARE = 0.02
# The items of a scale stand together, whereas counts that share a maximum by chance are scattered.
MIN_ADJACENT_SHARE = 0.6


def build_changes(source: Source, recipe: Recipe) -> Changes:
    table = Measurements.from_source(source, recipe)
    if not len(items := _find_items(table)) and recipe.columns is None:
        raise DataError(
            f"The questionnaire preset needs at least {MIN_BLOCK_ITEMS} columns on one answer scale, such as 1 to 5, "
            "and found none. Choose the items’ columns, or use no preset."
        )
    return _choose_steps(table, table.choose_subset(items))


def find_proposal(analysis: Analysis, table: Measurements) -> Proposal | None:
    if table.recipe.rotation or table.row_count < MIN_ROWS or len(table.columns) > MAX_OFFERED_ITEMS:
        return None
    if len(items := _find_items(table)) < MIN_OFFERED_ITEMS or not table.can_narrow(items):
        return None
    low, high = table.statistics.minimum[items].min(), table.statistics.maximum[items].max()
    sentence = (
        f"This looks like a questionnaire, with {len(items):,} items scored between {low:g} and {high:g}; the "
        f"questionnaire preset would {table.describe_selection(items, 'items')}keep the components that beat noise "
        "and rotate them for easier reading."
    )
    return Proposal(sentence, _choose_steps(table, items))


def _choose_steps(table: Measurements, items: Indices) -> Changes:
    return table.build_selection(items) | {"keep": "parallel", "rotation": "varimax"}


def _find_items(table: Measurements) -> Indices:
    """Return the columns on a scale that several share, and those among them in which an extreme answer is absent."""
    low, high = table.statistics.minimum, table.statistics.maximum
    candidates = np.flatnonzero((low >= -MAX_SCALE_POINT / 2) & (high <= MAX_SCALE_POINT) & (high % 1 == 0))
    if len(candidates) < MIN_BLOCK_ITEMS:
        return np.empty(0, np.intp)
    candidates = candidates[find_whole_columns(table.sample[:, candidates])]
    ordinal_names = set(select_columns(list(dict(table.recipe.ordinal)), table.rows.all_names))
    words = {index: normalize_name(table.names[index]) for index in candidates.tolist()}
    is_ordinal = {index: table.names[index] in ordinal_names for index in words}
    words = {index: text for index, text in words.items() if not DEMOGRAPHIC_NAME.fullmatch(text)}
    items = {index for index in words if is_ordinal[index]}
    ranges = Counter((low[index], high[index]) for index in words if not is_ordinal[index])
    for (first, last), count in ranges.items():
        if count < MIN_BLOCK_ITEMS or last - first + 1 < MIN_NUMBERED_POINTS or first not in (0, 1, -last):
            continue
        block = [index for index in words if (low[index], high[index]) == (first, last)]
        adjacent_share = np.mean(np.diff(np.flatnonzero(high == last)) == 1)
        if adjacent_share < MIN_ADJACENT_SHARE or np.mean(table.sample[:, block] == last) < MIN_TOP_SHARE:
            continue
        stems = {_remove_digits(words[index]) for index in block}
        for index, text in words.items():
            # A column that reaches the top of the scale may lack only the lowest answers.
            is_related = block[0] <= index <= block[-1] or _remove_digits(text) in stems or high[index] == last
            if is_related and first <= low[index] and high[index] <= last and high[index] > first + 1:
                items.add(index)
    return np.array(sorted(items) if len(items) >= MIN_BLOCK_ITEMS else [], np.intp)


def _remove_digits(text: str) -> str:
    return re.sub(r"\d+", "", text)
