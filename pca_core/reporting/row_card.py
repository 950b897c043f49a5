"""One row's card: what is high and low about it, and the rows most like it."""

from dataclasses import dataclass

import numpy as np

from pca_core.exploration.labels import get_row_names
from pca_core.exploration.neighbors import find_nearest_rows
from pca_core.projection import Projection
from pca_core.stats.arrays import find_largest
from pca_core.utils.text import join_items, shorten_name

SIMILAR_ROW_COUNT, MAX_NAMED_COLUMNS = 10, 3
MIN_NOTABLE_DEVIATION = 0.75  # in standard deviations


@dataclass(frozen=True)
class RowCard:
    name: str
    sentences: list[str]
    similar_rows: list[int]  # among the used rows, nearest first
    similar_names: list[str]


def build_row_card(analysis: Projection, row: int) -> RowCard:
    """Filled cells are not described. A number is quoted from the table only if that is what was compared."""
    subset, components = analysis.take_rows(np.array([row])), analysis.components
    (observed,) = subset.read_observed()
    deviations = np.nan_to_num((observed - components.scaling.center) / components.scaling.std_dev)
    indicators = [index for block in components.pipeline.category_blocks for index in block.tolist()]
    deviations[indicators] = 0
    sentences = []
    for heading, signed in (("Above average", deviations), ("Below average", -deviations)):
        columns = [
            column for column in find_largest(signed, MAX_NAMED_COLUMNS) if signed[column] >= MIN_NOTABLE_DEVIATION
        ]
        names = [analysis.columns[column] for column in columns]
        texts = list(map(shorten_name, names))
        if names and components.pipeline.is_invertible:
            (values,) = subset.read_input(names)
            texts = [f"{text} ({_format_value(value)})" for text, value in zip(texts, values, strict=True)]
        if texts:
            sentences.append(
                f"{heading}{'' if components.pipeline.is_invertible else ', as prepared'}: {join_items(texts)}."
            )
    if levels := [shorten_name(analysis.columns[index]) for index in indicators if observed[index] == 1]:
        sentences.append(f"Its categories: {join_items(levels, 8)}.")
    rows, _ = find_nearest_rows(analysis, row, SIMILAR_ROW_COUNT)
    name, *similar_names = get_row_names(analysis, [row, *rows.tolist()])
    return RowCard(name, sentences or ["None of its values is far from average."], rows.tolist(), similar_names)


def _format_value(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
