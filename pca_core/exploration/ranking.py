"""The used rows ranked on one component."""

import numpy as np
import pandas as pd

from pca_core.exploration.labels import Groups, Labels, get_row_names, has_row_names
from pca_core.projection import Projection
from pca_core.stats.arrays import Indices
from pca_core.utils.text import make_unique_names

# Equal rows can differ by rounding error, so the index is rounded before ties are found.
INDEX_DECIMALS = 9
MAX_INDEX = 100


class Ranking:
    """Rank 1 is the highest score, and tied rows share the smaller rank. `index` maps the scores to 0 to 100."""

    def __init__(self, analysis: Projection, number: int) -> None:
        self.analysis = analysis
        scores = analysis.project([number])
        self.component: str = scores.columns[0]
        self.scores = scores.to_numpy()[:, 0]
        self.share = float(analysis.components.get_shares([number])[0])
        # Beyond the rank of the table, the scores are rounding error.
        self.has_variance = number <= analysis.components.rank and bool(np.ptp(self.scores))
        scale = MAX_INDEX / np.ptp(self.scores) if self.has_variance else 0
        self.index = ((self.scores - self.scores.min()) * scale).round(INDEX_DECIMALS)
        self._sorted_index = np.sort(self.index)

    def tabulate(self, labels: Labels | None = None, count: int | None = None, ascending: bool = False) -> pd.DataFrame:
        """Return the `count` highest rows, or the lowest if `ascending`. The default is all rows."""
        rows = self._select_rows(count or len(self.index), ascending)
        columns: list[tuple[str, object]] = [
            ("Rank", len(self.index) + 1 - np.searchsorted(self._sorted_index, self.index[rows], "right")),
            ("Row", self.analysis.used_rows.row_indices[rows] + 1),
            ("Index", self.index[rows]),
            (f"{self.component} score", self.scores[rows]),
        ]
        if has_row_names(self.analysis):
            columns.insert(1, ("Name", get_row_names(self.analysis, rows)))
        if isinstance(labels, Groups):
            columns.append((labels.name, pd.Categorical.from_codes(labels.codes[rows], labels.names)))
        names, values = zip(*columns, strict=True)
        return pd.DataFrame(dict(zip(make_unique_names(names), values, strict=True)))

    def _select_rows(self, count: int, ascending: bool) -> Indices:
        """Sort only the rows up to the `count`th value. Ties stay in table order."""
        count = min(count, len(self.index))
        keys = self.index if ascending else -self.index
        rows = np.flatnonzero(keys <= (self._sorted_index[count - 1] if ascending else -self._sorted_index[-count]))
        return rows[np.argsort(keys[rows], kind="stable")[:count]]
