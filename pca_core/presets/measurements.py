"""The view of a table that the presets inspect: its chosen columns, their statistics and a bounded sample."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.preprocessing.sentinels import SentinelStep, subset_sentinels
from pca_core.recipe import Recipe
from pca_core.schema.column_choice import choose_columns
from pca_core.schema.profile import Profile, compute_profile
from pca_core.schema.selection import select_columns
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats, Indices, Mask, sample_indices
from pca_core.stats.column_statistics import ColumnStatistics
from pca_core.utils.text import join_quoted

type Changes = dict[str, Any]  # values of Recipe fields

SAMPLE_CELLS, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 500_000, 20, 1000
MAX_LISTED_COLUMNS = 5


class Proposal(NamedTuple):
    sentence: str
    changes: Changes


@dataclass(frozen=True, eq=False)
class Measurements:
    """An Indices argument named `subset` indexes `columns`."""

    profile: Profile
    recipe: Recipe
    rows: Source
    columns: Indices  # among the source's numeric columns

    @classmethod
    def from_source(cls, source: Source, recipe: Recipe) -> Self:
        profile = source.run_verified(lambda: compute_profile(source, recipe))
        rows = profile.rows.sample_frame.exclude_rows(recipe.exclude) if source.is_in_memory else source
        return cls(profile, recipe, rows, choose_columns(profile.schema, recipe)[0])

    @cached_property
    def names(self) -> list[str]:
        return [self.rows.numeric_names[column] for column in self.columns.tolist()]

    @cached_property
    def statistics(self) -> ColumnStatistics:
        """These cover the excluded rows too."""
        return self.profile.statistics.take(self.columns)

    @property
    def row_count(self) -> int:
        """The rows that `read_rows` can return. Of a stream, these are the first."""
        return self.rows.row_count or len(self.rows.head)

    @property
    def sample_size(self) -> int:
        return min(max(SAMPLE_CELLS // len(self.columns), MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS, self.row_count)

    @cached_property
    def sample(self) -> Floats:
        return self.read_rows(sample_indices(self.row_count, self.sample_size))

    def read_rows(self, row_indices: Indices) -> Floats:
        """Return the values at the sorted `row_indices`, with NaN for sentinels and infinities."""
        if self.rows.is_in_memory:
            values = self.rows.read_rows(row_indices, self.columns)
        else:
            values = self.rows.head[np.ix_(row_indices, self.columns)]
        return SentinelStep(subset_sentinels(self.profile.sentinels, self.columns)).transform(values)

    def can_narrow(self, subset: Indices) -> bool:
        """Whether `subset` is most of the table, and omits no column that the user selected."""
        if self.recipe.columns is not None:
            return len(subset) == len(self.columns)
        return 2 * len(subset) >= len(self.columns)

    def choose_subset(self, detected: Indices) -> Indices:
        """Return `detected`, or every column if it is empty or the user selected the columns."""
        return detected if len(detected) and self.recipe.columns is None else np.arange(len(self.columns))

    def build_selection(self, subset: Indices) -> Changes:
        """Return the shortest selectors that narrow the fit to `subset`."""
        names, omitted = [self.names[index] for index in subset], np.delete(np.array(self.names, object), subset)
        if not len(omitted):
            return {}
        if len(omitted) > MAX_LISTED_COLUMNS:
            span = f"{names[0]}:{names[-1]}"
            if set(select_columns([span], self.rows.all_names)).intersection(self.names) == set(names):
                return {"columns": (span,)}
            if len(names) < len(omitted):
                return {"columns": tuple(names)}
        return {"without": (*self.recipe.without, *omitted)}

    def describe_selection(self, subset: Indices, noun: str) -> str:
        """Return a clause such as "use only the 25 items, ", or "" if `subset` omits nothing."""
        return f"use only the {len(subset):,} {noun}, " if len(subset) < len(self.columns) else ""


def find_whole_columns(values: Floats) -> Mask:
    return ~(np.floor(values) < values).any(axis=0)


def check_nonnegative(preset: str, source: Source, columns: Indices, minimum: Floats) -> None:
    if len(negative := columns[minimum < 0]):
        names = join_quoted(source.numeric_names[column] for column in negative.tolist())
        raise DataError(
            f"The {preset} preset cannot take negative values, which occur in {names}. "
            "Leave out those columns, or use no preset if the table is already transformed."
        )


def compute_correlations(first: Floats, second: Floats) -> Floats:
    """Correlate matching columns over the rows where both are observed. Zero where either is constant."""
    is_observed = np.isfinite(first) & np.isfinite(second)
    counts = np.maximum(is_observed.sum(axis=0), 1)
    first, second = (
        np.where(is_observed, values - np.where(is_observed, values, 0).sum(axis=0) / counts, 0)
        for values in (first, second)
    )
    norms = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    return (first * second).sum(axis=0) / np.where(norms > 0, norms, np.inf)


def compute_level_share(analysis: Analysis, values: Floats, levels: Floats) -> float:
    """Return the share of the unrotated PC1's variance that `levels`, one for each row of `values`, explain."""
    components = analysis.components
    scores = components.scaling.project(components.pipeline.transform(values), components.vectors[:, :1])
    return float(compute_correlations(scores, levels[:, None])[0] ** 2)


def describe_level_share(share: float) -> str:
    return f"PC1 is {'over 99%' if share >= 0.995 else f'{share:.0%}'} the row’s overall level"
