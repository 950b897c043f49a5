"""What the map shows, in at most four sentences: its axes, its groups, its far rows, and how far to trust it."""

from functools import cached_property

import numpy as np
lazy import plotly.graph_objects as go

from pca_core.analysis import Analysis
from pca_core.diagnostics.groups import GroupComparison, compare_labels, compute_chance_difference
from pca_core.diagnostics.stability import MIN_ROWS, StabilityReport
from pca_core.exploration.grouping import compute_group_contrast, count_group_sizes
from pca_core.exploration.highlights import find_distinct_group, find_far_rows
from pca_core.exploration.labels import Groups, Labels, build_labels, get_row_names
from pca_core.exploration.maps import ScoreMap
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.reporting.associations import describe_followed_columns
from pca_core.reporting.axis_meanings import AxisMeaning, find_axis_meaning
from pca_core.reporting.groups import describe_differences, describe_verdict
from pca_core.reporting.verdicts import describe_map
from pca_core.schema.label_roles import MAX_COLORED_GROUPS
from pca_core.stats.noise import compute_noise_edge
from pca_core.utils.text import delimit_name, join_items, shorten_name
lazy from pca_core.plotting import row_figures

MAX_NAMED_ROWS, MAX_FAR_NAMES, MAX_STATED_DIFFERENCES = 60, 3, 3
# Noise of any variances stays below the largest of them times the edge, so this far above it no simulation is needed.
CLEAR_SIGNAL_RATIO = 1.5
NO_PATTERN = "No clear pattern was found: the columns are no more related than random numbers would be."


class Story:
    """The first two components of `analysis`, or of a stream's sample. Only `group_sentence` is slow."""

    def __init__(self, analysis: Analysis, labels: Labels | None) -> None:
        self.analysis, self.labels, self.has_all_rows = analysis.sample, labels, analysis.source.is_in_memory
        self.score_map = ScoreMap(self.analysis, [1, 2], labels)

    @classmethod
    def from_default_label(cls, analysis: Analysis) -> Story:
        name = analysis.schema.label_roles.default_label
        return cls(analysis, None if name is None else build_labels(analysis.sample, name))

    def list_sentences(self, stability: StabilityReport) -> list[str]:
        trust_sentence = describe_map(self.analysis, stability)
        return list(filter(None, [self.axis_sentence, self.group_sentence, self.row_sentence, trust_sentence]))

    @cached_property
    def has_pattern(self) -> bool:
        """True also if there are too few rows to tell."""
        components = self.analysis.components
        edge = compute_noise_edge(self.analysis.blanks.effective_row_count, len(components.columns))
        max_variance = max(components.scaling.scaled_std_dev.max() ** 2, bool(components.pipeline.category_blocks))
        is_clear = components.eigenvalues[0] > CLEAR_SIGNAL_RATIO * edge * max_variance
        return bool(is_clear or components.row_count < MIN_ROWS or self.analysis.exceeds_noise.any())

    @cached_property
    def meanings(self) -> list[AxisMeaning]:
        return [find_axis_meaning(self.analysis, number) for number in (1, 2)] if self.has_pattern else []

    @property
    def axis_sentence(self) -> str:
        if not self.meanings:
            return NO_PATTERN
        across, up = (meaning.clause for meaning in self.meanings)
        if across and up:
            return f"Left to right, the map runs {across}; bottom to top, {up}."
        if across or up:
            return f"{'Left to right' if across else 'Bottom to top'}, the map runs {across or up}."
        return "Each direction of the map blends many columns, and follows none of them closely."

    @cached_property
    def comparison(self) -> GroupComparison | None:
        return compare_labels(self.analysis, self.labels)

    @cached_property
    def group_sentence(self) -> str:
        """Without groups that differ, it says which other columns the components follow."""
        if not (comparison := self.comparison):
            return describe_followed_columns(self.analysis)
        if comparison.is_fitted:
            clause = self._describe_distinct_group()
            return f"O{clause[1:]}." if clause else describe_followed_columns(self.analysis)
        verdict = describe_verdict(comparison)
        if not comparison.test.is_significant:
            return describe_followed_columns(self.analysis) or f"{verdict}."
        return "; ".join(filter(None, [verdict, self._describe_distinct_group()])) + "."

    def _describe_distinct_group(self) -> str:
        analysis, groups, name = self.analysis, self.labels, find_distinct_group(self.score_map)
        if name is None or not isinstance(groups, Groups):
            return ""
        size, pipeline = count_group_sizes(groups)[groups.names.index(name)], analysis.components.pipeline
        contrast = compute_group_contrast(analysis, groups, name)
        # A group is trivially high in its own column, and a level is neither higher nor lower.
        levels = [pipeline.columns[index] for block in pipeline.category_blocks for index in block]
        contrast = contrast.drop([groups.name, *levels], errors="ignore")
        threshold = compute_chance_difference(size, len(groups.codes), len(analysis.columns))
        differences = describe_differences(contrast, threshold, find_ordered_columns(analysis), MAX_STATED_DIFFERENCES)
        subject = shorten_name(f"{groups.name} {name}" if groups.name in analysis.table.numeric_index else name)
        return differences and f"on average, {subject} has {differences} than the rest"

    @cached_property
    def far_rows(self) -> tuple[list[int], int]:
        """The furthest used rows, and the number of all that are far. A sample's are not the table's."""
        rows, count = find_far_rows(self.score_map, MAX_FAR_NAMES) if self.has_all_rows else (np.empty(0, np.intp), 0)
        return rows.tolist(), count

    @cached_property
    def end_rows(self) -> list[int]:
        """The leftmost and the rightmost row, if they are worth naming."""
        analysis, has_names = self.analysis, self.has_all_rows and self.score_map.plotted.names
        is_numbered = all(name in analysis.table.numeric_index for name in analysis.name_columns)
        is_timed = analysis.name_columns == (analysis.schema.label_roles.time,)
        if (
            self.far_rows[0]
            or not (has_names and self.has_pattern)
            or is_timed
            or (analysis.name_columns and is_numbered)
        ):
            return []
        return [int(self.score_map.points[:, 0].argmin()), int(self.score_map.points[:, 0].argmax())]

    @property
    def row_sentence(self) -> str:
        rows, count = self.far_rows
        names = [delimit_name(shorten_name(name)) for name in get_row_names(self.analysis, rows or self.end_rows)]
        if count > len(rows):
            return f"{count:,} rows lie far out on the map, above all {join_items(names)}."
        if rows:
            return f"{join_items(names)} {'lies' if count == 1 else 'lie'} far out on the map."
        return f"{names[0]} lies furthest to the left, and {names[1]} furthest to the right." if names else ""

    def plot_map(self, height: int, marked_row: int | None = None, similar_rows: list[int] | None = None) -> go.Figure:
        score_map = self.score_map
        names_all = bool(score_map.plotted.names) and len(score_map.points) <= MAX_NAMED_ROWS
        notable_rows = [] if marked_row is not None else self.far_rows[0] or self.end_rows
        shows_centers = isinstance(self.labels, Groups) and len(self.labels.names) <= MAX_COLORED_GROUPS
        return row_figures.plot_scatter(
            score_map,
            height,
            equal_scale=False,
            names=names_all,
            centroids=shows_centers and not names_all and marked_row is None,
            marked=None if marked_row is None else score_map.locate_row(marked_row),
            similar=list(map(score_map.locate_row, similar_rows or ())),
            notable=list(map(score_map.locate_row, notable_rows)),
            axis_ends=[(meaning.low_end, meaning.high_end) for meaning in self.meanings],
        )
