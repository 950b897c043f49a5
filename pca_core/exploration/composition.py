"""Summarize a component by the columns that load on it, and filter tables of loadings."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.exploration.ordered_columns import ColumnRange, OrderedColumns, find_ordered_columns
from pca_core.exploration.rows import get_scaled_row
from pca_core.projection import Projection
from pca_core.stats.arrays import Floats, find_largest

type CompositionKind = Literal["size", "single-column", "weak", "diffuse", "blend", "ranges", "weak-ranges", "levels"]

NOTABLE_LOADING, STRONG_LOADING = 0.3, 0.7
MIN_RATIO_TO_MAX_LOADING = 0.6
MIN_SINGLE_COLUMN_SHARE, MIN_SAME_SIGN_SHARE = 0.7, 0.9
# Above this effective column count, 1/Σc², a component is diffuse. The second applies if it has a strong loading.
MAX_EFFECTIVE_COLUMNS, MAX_EFFECTIVE_STRONG_COLUMNS = 25, 100
MAX_NAMED_COLUMNS = 5
# A range holds the loadings of at least this ratio to the largest, and is weak if they can fall below NOTABLE_LOADING.
MIN_RANGE_RATIO = 0.5
MIN_NAMED_RANGE_SHARE = 1 / 3  # of the columns that qualify for a range; below it, no range is named


@dataclass(frozen=True)
class Composition:
    name: str
    kind: CompositionKind
    positive_columns: list[str]  # by descending absolute loading
    negative_columns: list[str]
    omitted_count: int  # notable columns beyond those that are named
    # Only for ordered columns, in their order.
    positive_ranges: list[ColumnRange] = field(default_factory=list)
    negative_ranges: list[ColumnRange] = field(default_factory=list)
    levels: frozenset[str] = frozenset()  # those of the named columns that are levels of categories

    @property
    def positive_phrases(self) -> list[str]:
        """What is high where the component is: ranges such as "1,150 to 1,220 nm", or else column names."""
        return self._list_phrases(self.positive_ranges, self.positive_columns)

    @property
    def negative_phrases(self) -> list[str]:
        return self._list_phrases(self.negative_ranges, self.negative_columns)

    def _list_phrases(self, ranges: list[ColumnRange], columns: list[str]) -> list[str]:
        if self.positive_ranges or self.negative_ranges:
            return [item.phrase for item in ranges]
        return columns


def summarize_composition(result: Projection, number: int) -> Composition:
    loadings, shares = (result.get_measure(kind, [number]).to_numpy()[:, 0] for kind in ("loadings", "contributions"))
    if result.components.is_oblique:
        loadings = _discount_shared_loadings(loadings, result.get_measure("pattern", [number]).to_numpy()[:, 0])
    magnitudes = np.abs(loadings)
    notable_count = int((magnitudes >= max(NOTABLE_LOADING, MIN_RATIO_TO_MAX_LOADING * magnitudes.max())).sum())
    indices = find_largest(magnitudes, min(max(notable_count, 1), MAX_NAMED_COLUMNS))
    same_sign_share = max((loadings >= NOTABLE_LOADING).mean(), (loadings <= -NOTABLE_LOADING).mean())
    max_effective_count = MAX_EFFECTIVE_STRONG_COLUMNS if magnitudes.max() >= STRONG_LOADING else MAX_EFFECTIVE_COLUMNS
    kind: CompositionKind = "blend"
    if shares.max() >= MIN_SINGLE_COLUMN_SHARE and magnitudes[shares.argmax()] >= STRONG_LOADING:
        kind, indices = "single-column", find_largest(shares, 1)
    elif same_sign_share >= MIN_SAME_SIGN_SHARE and len(loadings) > 2 and not result.recipe.categorical:
        kind = "size"
    elif 1 / (shares**2).sum() > max_effective_count:
        kind = "diffuse"
    elif not notable_count:
        kind = "weak"
    positive = [result.columns[column] for column in indices if loadings[column] > 0]
    negative = [result.columns[column] for column in indices if loadings[column] <= 0]
    (name,) = result.components.get_names([number])
    composition = Composition(name, kind, positive, negative, max(notable_count - len(indices), 0))
    if blocks := result.components.pipeline.category_blocks:
        levels = frozenset(result.columns[column] for column in np.intersect1d(indices, np.concatenate(blocks)))
        return replace(composition, kind="levels", levels=levels) if levels and notable_count else composition
    if kind != "single-column" and magnitudes.max() > 0 and (ordered := find_ordered_columns(result)):
        return _add_ranges(composition, ordered, loadings)
    return composition


def _add_ranges(composition: Composition, ordered: OrderedColumns, loadings: Floats) -> Composition:
    threshold = MIN_RANGE_RATIO * np.abs(loadings).max()
    positive, negative = (ordered.find_ranges(sign * loadings, threshold) for sign in (1, -1))
    ranges, qualified_count = positive + negative, int((np.abs(loadings) >= threshold).sum())
    named_count = sum(item.column_count for item in ranges)
    is_on_curve = np.abs(loadings[ordered.sequence.indices]).max() >= threshold
    kind: CompositionKind = "ranges" if threshold >= NOTABLE_LOADING else "weak-ranges"
    if composition.kind == "size":
        kind = "size"
    elif not is_on_curve or named_count < MIN_NAMED_RANGE_SHARE * qualified_count:
        return composition
    omitted_count = max(qualified_count - named_count, 0)
    return replace(
        composition, kind=kind, omitted_count=omitted_count, positive_ranges=positive, negative_ranges=negative
    )


def _discount_shared_loadings(loadings: Floats, pattern: Floats) -> Floats:
    """Limit each loading to its pattern coefficient, so that a correlated component's columns are not named too."""
    discounted = np.clip(loadings, np.minimum(pattern, 0), np.maximum(pattern, 0))
    return discounted if np.abs(discounted).max() >= NOTABLE_LOADING else loadings


def select_strongest_rows(table: pd.DataFrame, max_count: int) -> pd.DataFrame:
    """Return the `max_count` rows with the largest absolute values, in their original order."""
    if len(table) <= max_count:
        return table
    return table.iloc[np.sort(find_largest(np.nanmax(np.abs(table.to_numpy()), axis=1), max_count))]


def rank_by_magnitude(values: pd.Series, max_count: int) -> pd.Series:
    return values.iloc[find_largest(np.abs(values.to_numpy()), max_count)]


def filter_measure(table: pd.DataFrame, search: str, cutoff: float) -> pd.DataFrame:
    """Keep the rows whose name contains `search`, set absolute values below `cutoff` to NaN, and drop all-NaN rows."""
    if search := search.strip():
        table = table[table.index.astype("str").str.contains(search, case=False, regex=False)]
    if cutoff:
        table = table.where(table.abs() >= cutoff).dropna(how="all")
    return table


def compare_conventions(result: Analysis) -> pd.DataFrame:
    """Return PC1's eigenvalue, first weight, first loading and first score as each statistics package reports them."""
    components, scaling = result.components, result.components.scaling
    n, eigenvalue, vector = components.row_count, components.eigenvalues[0], components.vectors[:, 0]
    score = get_scaled_row(result.inliers, 0) @ vector
    loading = vector[0] * np.sqrt(eigenvalue) / scaling.scaled_std_dev[0]
    # Scaling by the ddof=0 standard deviation multiplies variances by `factor`; a ddof=0 variance by (n - 1)/n.
    factor = scaling.rule(np.sqrt([(n - 1) / n]))[0] ** -2
    spss_sign = 1 if vector.sum() >= 0 else -1
    rows = {
        "PCA Lens": (eigenvalue, vector[0], loading, score),
        "R prcomp": (eigenvalue, vector[0], np.nan, score),
        "scikit-learn": (eigenvalue * factor, vector[0], np.nan, score * np.sqrt(factor)),
        "FactoMineR": (eigenvalue * factor * (n - 1) / n, np.nan, loading, score * np.sqrt(factor)),
        "SPSS": (eigenvalue, np.nan, spss_sign * loading, spss_sign * score / np.sqrt(eigenvalue)),
    }
    return pd.DataFrame(rows, index=["Eigenvalue", "Weight", "Loading", "Score"]).T
