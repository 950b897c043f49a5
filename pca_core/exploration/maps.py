"""The data of a score plot: points, group outlines, biplot arrows and polygon selection."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from pca_core.exploration.labels import NO_COLOR, Groups, Labels, get_row_names, get_table_row_names, has_row_names
from pca_core.exploration.marks import Sizes, build_shapes, build_sizes
from pca_core.exploration.rows import find_used_indices
from pca_core.exploration.supplementary import project_table_rows
from pca_core.projection import Projection
from pca_core.stats import geometry
from pca_core.stats.arrays import Floats, Indices, Mask, find_largest, sample_indices
from pca_core.stats.groups import compute_ellipse, compute_group_means

MAX_POINTS = 20_000
MAX_SUPPLEMENTARY_POINTS = 1500  # of excluded rows, and again of filtered ones
MIN_ELLIPSE_ROWS = 20
# The length of the longest arrow, relative to the extent of the points.
RELATIVE_ARROW_LENGTH = 0.9


@dataclass(frozen=True, eq=False)
class PlottedRows:
    """The rows that a figure draws, sampled if they exceed the point limit."""

    points: Floats  # (plotted rows, axes)
    row_numbers: Indices  # in the table, from 1
    names: list[str] | None  # None where rows have only their numbers
    labels: Labels | None
    total_count: int
    shapes: Groups | None = None
    sizes: Sizes | None = None

    @property
    def has_marks(self) -> bool:
        return bool(self.shapes or self.sizes)


@dataclass(frozen=True, eq=False)
class Arrows:
    tips: pd.DataFrame  # columns x 2: directions times the multiplier
    multiplier: float
    is_rotated: bool  # if so, the directions are pattern coefficients, and not weights


@dataclass(frozen=True, eq=False)
class Outline:
    points: Floats
    is_ellipse: bool


@dataclass(frozen=True, eq=False)
class SupplementaryPoints:
    """The excluded and filtered rows that a figure draws."""

    points: Floats
    names: list[str]
    is_excluded: Mask
    sampled_count: int  # also counts those that have no scores
    total_count: int


class ScoreMap:
    """The scores of the used rows on `axes`. `shape` and `size` are column names. No argument affects the fit."""

    def __init__(
        self,
        analysis: Projection,
        axes: Sequence[int],
        labels: Labels | None = None,
        only_groups: Collection[str] = (),
        shape: str | None = None,
        size: str | None = None,
    ) -> None:
        self.analysis, self.axes = analysis, list(axes)
        scores = analysis.project(self.axes)
        self.titles: list[str] = scores.columns.tolist()
        self.shares = analysis.components.get_shares(self.axes)
        self.points = scores.to_numpy()
        self.bounds = np.array([self.points.min(axis=0), self.points.max(axis=0)])
        # Indices among the used rows of those that pass the filter.
        self.rows = np.arange(len(self.points))
        if isinstance(labels, Groups):
            shown = np.flatnonzero(labels.is_member(only_groups)) if only_groups else None
            labels = labels.merge_small_groups(only_groups)
            if shown is not None:
                self.rows, self.points, labels = shown, self.points[shown], labels.take(shown)
        self.labels = labels
        self.shapes = None if shape is None else build_shapes(analysis, shape).take(self.rows)
        self.sizes = None if size is None else build_sizes(analysis, size).take(self.rows)

    @cached_property
    def plotted(self) -> PlottedRows:
        # Each additional axis about doubles the rendering cost of a point.
        max_count = MAX_POINTS // 2 ** (len(self.axes) - 2)
        return select_plotted_rows(
            self.analysis, self.rows, self.points, self.labels, max_count, self.shapes, self.sizes
        )

    def get_plotted_numbers(self, rows: Indices) -> list[int]:
        """Return the 1-based table numbers of the used `rows` that are plotted."""
        return np.intersect1d(self.analysis.used_rows.row_indices[rows] + 1, self.plotted.row_numbers).tolist()

    def filter_visible_rows(self, table_rows: Sequence[int]) -> Indices:
        """Return the indices, among the used rows, of those of `table_rows` that pass the filter."""
        rows = find_used_indices(self.analysis, table_rows)
        return rows[np.isin(rows, self.rows)]

    def find_rows_inside(self, outlines: Sequence[Sequence[tuple[float, float]]]) -> Indices:
        """Return the table indices of the rows, plotted or not, that pass the filter and lie in any of `outlines`."""
        masks = [geometry.is_inside_polygon(self.points[:, :2], np.array(outline, float)) for outline in outlines]
        return self.analysis.used_rows.row_indices[self.rows[np.logical_or.reduce(masks)]]

    def locate_row(self, row: int) -> tuple[Floats, str]:
        """Return the scores and the name of the used `row`, whether or not it passes the filter."""
        point = self.analysis.take_rows(np.array([row])).project(self.axes).to_numpy()[0]
        return point, get_row_names(self.analysis, [row])[0]

    def get_extreme_names(self, axis: int, count: int) -> tuple[list[str], list[str]]:
        """Return the names of the `count` highest and the `count` lowest rows on the axis with index `axis`."""
        count, scores = min(count, len(self.rows) // 2), self.points[:, axis]
        get_names = partial(get_row_names, self.analysis)
        return get_names(self.rows[find_largest(scores, count)]), get_names(self.rows[find_largest(-scores, count)])

    @cached_property
    def outlines(self) -> dict[int, Outline]:
        """For each group's code, an ellipse around about 95% of its rows, or a small group's convex hull."""
        if not isinstance(groups := self.labels, Groups):
            return {}
        outlines = {}
        for code, color in enumerate(groups.colors):
            if color != NO_COLOR and len(points := self.points[groups.codes == code, :2]) > 1:
                is_ellipse = len(points) >= MIN_ELLIPSE_ROWS
                vertices = compute_ellipse(points) if is_ellipse else geometry.compute_convex_hull(points)
                outlines[code] = Outline(vertices, is_ellipse)
        return outlines

    @cached_property
    def centroids(self) -> dict[int, Floats]:
        """For each group's code, the mean scores of its rows."""
        if not isinstance(groups := self.labels, Groups):
            return {}
        means, sizes = compute_group_means(self.points, groups.codes, len(groups.names)), np.bincount(groups.codes)
        return {code: means[code] for code in np.flatnonzero(sizes).tolist() if groups.colors[code] != NO_COLOR}

    @cached_property
    def supplementary(self) -> SupplementaryPoints:
        """The two kinds are sampled separately, so that a few excluded rows show among many filtered ones."""
        analysis, excluded = self.analysis, np.array(self.analysis.excluded_rows, np.intp)
        kinds = excluded, np.setdiff1d(analysis.filtered_rows, excluded, assume_unique=True)
        rows = np.union1d(*(kind[sample_indices(len(kind), MAX_SUPPLEMENTARY_POINTS)] for kind in kinds))
        points = project_table_rows(analysis, rows, self.axes)
        has_scores = np.isfinite(points).all(axis=1)
        names = get_table_row_names(analysis.table, analysis.schema.label_roles.row_names, rows[has_scores], True)
        is_excluded = np.isin(rows[has_scores], excluded)
        return SupplementaryPoints(points[has_scores], names, is_excluded, len(rows), sum(map(len, kinds)))

    def compute_arrows(self, count: int) -> Arrows:
        """Return the `count` longest weight vectors on the first two axes, scaled by one rounded multiplier."""
        weights = self.analysis.extend_components(self.axes).get_directions(self.axes[:2])
        lengths = np.linalg.norm(weights, axis=1)
        longest = find_largest(lengths, count)
        extent = np.quantile(np.abs(self.plotted.points[:, :2]).max(axis=1), 0.95)
        multiplier = float(f"{RELATIVE_ARROW_LENGTH * extent / lengths.max():.2g}")
        names = [self.analysis.columns[column] for column in longest]
        is_rotated = self.analysis.components.is_rotated(min(self.axes[:2]))
        return Arrows(pd.DataFrame(weights[longest] * multiplier, index=names), multiplier, is_rotated)

    def compute_density(self) -> tuple[Floats, Floats, Floats]:
        return geometry.compute_density(self.points[:, :2])


def select_plotted_rows(
    analysis: Projection,
    rows: Indices,
    points: Floats,
    labels: Labels | None,
    max_count: int = MAX_POINTS,
    shapes: Groups | None = None,
    sizes: Sizes | None = None,
) -> PlottedRows:
    """`points`, `labels`, `shapes` and `sizes` describe `rows`, which are indices among the used rows."""
    sample = geometry.sample_plotted_rows(points, labels.codes if isinstance(labels, Groups) else None, max_count)
    if shapes:
        # The seeded sample is the same, so this adds only the rows of rare shapes.
        sample = np.union1d(sample, geometry.sample_plotted_rows(points, shapes.codes, max_count))
    names = get_row_names(analysis, rows[sample]) if has_row_names(analysis) else None
    row_numbers = analysis.used_rows.row_indices[rows[sample]] + 1
    labels, shapes, sizes = labels and labels.take(sample), shapes and shapes.take(sample), sizes and sizes.take(sample)
    return PlottedRows(points[sample], row_numbers, names, labels, len(points), shapes, sizes)
