"""The rows that are most like one row."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.exploration.labels import get_row_names, search_rows
from pca_core.exploration.rows import get_scaled_row
from pca_core.projection import Projection
from pca_core.stats.arrays import Floats, Indices, compute_squared_norms, find_largest
from pca_core.utils.text import join_quoted, quote


def find_nearest_rows(analysis: Projection, row: int, count: int) -> tuple[Indices, Floats]:
    """Return the `count` other used rows with the smallest Euclidean distances to `row` in Z, and those distances."""
    scaling, target = analysis.components.scaling, get_scaled_row(analysis, row)
    squares = analysis.map_values(lambda block: compute_squared_norms(scaling.transform(block) - target)[:, None], 1)
    squares[row] = np.inf
    rows = find_largest(-squares[:, 0], min(count, len(squares) - 1))
    return rows, np.sqrt(squares[rows, 0])


def tabulate_neighbors(analysis: Projection, row_label: Hashable, count: int) -> pd.DataFrame:
    analysis.source.require_rows("Finding similar rows")
    if not isinstance(count, int | np.integer) or count < 1:
        raise DataError(f"count must be an integer >= 1; got {count!r}.")
    rows, distances = find_nearest_rows(analysis, _resolve_row(analysis, row_label), count)
    return pd.DataFrame({"name": get_row_names(analysis, rows), "distance": distances}, index=analysis.index[rows])


def _resolve_row(analysis: Projection, row_label: Hashable) -> int:
    """`row_label` is a label of the index, or else a row's name."""
    matches = analysis.index.get_indexer_for(pd.Index([row_label])) if row_label in analysis.index else []
    similar = search_rows(analysis, str(row_label))
    names = get_row_names(analysis, similar)
    if not len(matches) and isinstance(row_label, str):
        matches = [row for row, name in zip(similar, names, strict=True) if name.lower() == row_label.strip().lower()]
    if len(matches) == 1:
        return int(matches[0])
    if len(matches):
        raise DataError(f"{len(matches):,} rows are called {quote(row_label)}. Give one row’s own index label.")
    hint = f" Did you mean {join_quoted(names, 3)}?" if names and isinstance(row_label, str) else ""
    raise DataError(f"No row of the analysis is called {quote(row_label)}.{hint}")
