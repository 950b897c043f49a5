"""Expand a frequency table of categories into one row for each case."""

import re

import numpy as np

from pca_core.limits import MAX_ROWS
from pca_core.notes import ReadingNote
from pca_core.sources.frame import FrameSource
from pca_core.utils.text import quote
lazy from pca_core.readers.layout import ROW_NAME
lazy from pca_core.readers.pivot_suggestion import suggest_pivot

FREQUENCY_NAME = re.compile(r"(?i)freq(uency)?|counts?|n|cases")
MIN_CATEGORY_COLUMNS, MAX_LEVELS = 3, 12


def expand_frequencies(table: FrameSource) -> FrameSource:
    """Return `table` itself unless its only numbers count the cases of each combination, as in R's Titanic."""
    names = [name for name in table.numeric_names[:3] if name != ROW_NAME]
    if len(names) != 1 or not FREQUENCY_NAME.fullmatch(names[0]) or table.row_count > MAX_ROWS:
        return table
    counts = table.get_column(names[0]).to_numpy(float, na_value=np.nan)
    categories = table.frame.iloc[:, [name not in table.numeric_index for name in table.all_names]].astype("str")
    are_counts = (counts >= 0).all() and (counts % 1 == 0).all() and 0 < counts.sum() <= MAX_ROWS
    if not are_counts or categories.shape[1] < MIN_CATEGORY_COLUMNS or categories.nunique().max() > MAX_LEVELS:
        return table
    if categories.duplicated().any() or suggest_pivot(table.frame):
        return table
    source = table.with_frame(categories.iloc[np.arange(len(counts)).repeat(counts.astype(int))].reset_index(drop=True))
    text = f"{quote(names[0])} counts the cases of each row, so the {len(counts):,} rows became {source.row_count:,}."
    source.reading_notes = [*table.reading_notes, ReadingNote(text, "keep_all_rows")]
    return source
