"""Test whether the groups of a label differ, and estimate the effect size overall and per component."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd
lazy from scipy.special import betainccinv

from pca_core.analysis import Analysis
from pca_core.diagnostics.dependence import encode_subjects, find_dependence
from pca_core.errors import DataError
from pca_core.exploration.labels import NO_COLOR, Groups, Labels, build_groups, build_labels
from pca_core.stats import groups as group_stats
from pca_core.stats import permanova
from pca_core.stats.arrays import Floats, Indices, compute_squared_norms, create_generator, sample_indices
from pca_core.stats.associations import adjust_p_values
from pca_core.utils.text import quote

SIGNIFICANCE_LEVEL, DISPERSION_SIGNIFICANCE_LEVEL = 0.05, 0.01
# Stricter, as in a small table nearly every difference that is significant by chance is also large.
SEPARATION_SIGNIFICANCE_LEVEL = 0.02
# Separated groups are classified at least this far along the way from chance to perfect.
MIN_ACCURACY_GAIN = 2 / 3
MAX_COMPARED_COMPONENTS, MIN_ROWS_PER_COMPONENT = 10, 3
MAX_PERMUTED_CELLS, MIN_PERMUTED_ROWS, MAX_PERMUTED_ROWS = 500_000, 500, 5000
MAX_CLASSIFIED_ROWS, MAX_SAMPLED_GROUPS = 20_000, 500
MAX_DEPENDENCE_CELLS = 1_000_000
MAX_PAIRED_GROUPS, MAX_PERMUTED_PAIR_ROWS = 8, 1000

type BlockReader = Callable[[], Iterable[Floats]]
type RowReader = Callable[[Indices], Floats]


@dataclass(frozen=True)
class CentroidTest:
    """PERMANOVA of rows, or of subjects' means."""

    r_squared: float
    pseudo_f: float
    p_value: float
    dispersion_p_value: float  # NaN unless two groups have three members
    min_p_value: float  # the lowest that groups of these sizes can reach
    strict_p_value: float  # the larger of `p_value` and that when each group has its own variance
    unit_count: int
    permuted_count: int

    @property
    def is_significant(self) -> bool:
        return self.strict_p_value <= SIGNIFICANCE_LEVEL


@dataclass(frozen=True, eq=False)
class GroupComparison:
    """Over the rows that have a label. With a `subject_column`, `test` compares the subjects' means."""

    label: str
    group_names: list[str]
    r_squared: float  # the share of the variance of Z that lies between the groups
    test: CentroidTest
    accuracy: float  # the share of a group's held-out rows that lie nearest to its centroid, averaged over groups
    chance_accuracy: float
    explained: pd.Series  # the share of each leading component's variance that lies between the groups
    best_pair: tuple[int, int]  # component numbers
    subject_column: str | None
    has_serial_dependence: bool
    analysis: Analysis = field(repr=False)  # of the labeled rows
    codes: Indices = field(repr=False)  # their indices into `group_names`

    @property
    def group_count(self) -> int:
        return len(self.group_names)

    @property
    def pseudo_f(self) -> float:
        return self.test.pseudo_f

    @property
    def p_value(self) -> float:
        return self.test.p_value

    @property
    def dispersion_p_value(self) -> float:
        return self.test.dispersion_p_value

    @property
    def is_fitted(self) -> bool:
        """Whether the label is among the fitted columns, so that its groups differ by construction."""
        return self.label in self.analysis.components.pipeline.table_columns

    @property
    def has_unequal_dispersion(self) -> bool:
        return self.dispersion_p_value <= DISPERSION_SIGNIFICANCE_LEVEL

    @property
    def is_classifiable(self) -> bool:
        required = self.chance_accuracy + MIN_ACCURACY_GAIN * (1 - self.chance_accuracy)
        return self.chance_accuracy < 1 and self.accuracy >= required

    @property
    def is_separated(self) -> bool:
        level = max(SEPARATION_SIGNIFICANCE_LEVEL, self.test.min_p_value)
        return self.test.is_significant and self.p_value <= level and self.is_classifiable

    @cached_property
    def pair_tests(self) -> dict[tuple[str, str], CentroidTest]:
        """The same test for each pair of 3 to MAX_PAIRED_GROUPS groups, except a pair of two single units."""
        tests = {}
        for first, second in combinations(range(self.group_count if self.has_pairs else 0), 2):
            rows = np.flatnonzero((self.codes == first) | (self.codes == second))
            analysis, codes = self.analysis.take_rows(rows), (self.codes[rows] == second).astype(np.intp)
            if self.subject_column:
                test = _run_subject_test(analysis, codes, self.subject_column, MAX_PERMUTED_PAIR_ROWS)
            else:
                test = _run_row_test(analysis, codes, MAX_PERMUTED_PAIR_ROWS) if len(rows) > 2 else None
            if test:
                tests[self.group_names[first], self.group_names[second]] = test
        return tests

    @property
    def has_pairs(self) -> bool:
        return 2 < self.group_count <= MAX_PAIRED_GROUPS

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        """One row for each of `pair_tests`, with p-values adjusted by Benjamini-Hochberg."""
        values = [(*pair, test.r_squared, test.pseudo_f, test.p_value) for pair, test in self.pair_tests.items()]
        table = pd.DataFrame(values, columns=["first", "second", "r_squared", "pseudo_f", "p_value"])
        strict_p_values = np.array([test.strict_p_value for test in self.pair_tests.values()])
        return table.assign(
            adjusted_p_value=adjust_p_values(table["p_value"].to_numpy(float)),
            is_significant=adjust_p_values(strict_p_values) <= SIGNIFICANCE_LEVEL,
        )


def compare_column_groups(analysis: Analysis, name: str) -> GroupComparison:
    """Each distinct value of column `name` is a group."""
    labels = build_labels(analysis, name)
    groups = labels if isinstance(labels, Groups) else build_groups(labels.name, pd.Series(labels.values), ordered=True)
    if not (comparison := compare_groups(analysis, groups)):
        raise DataError(
            f"Column {quote(groups.name)} must have at least two distinct values among the used rows, "
            "and one of them in two rows or more, to define groups."
        )
    return comparison


def compare_labels(analysis: Analysis, labels: Labels | None) -> GroupComparison | None:
    """Return None unless `labels` are groups that a test applies to."""
    return compare_groups(analysis, labels) if isinstance(labels, Groups) and not labels.is_clustering else None


def compare_groups(analysis: Analysis, groups: Groups) -> GroupComparison | None:
    """Return None unless the labeled rows fall into at least two groups, and fewer groups than rows."""
    labeled = np.flatnonzero((np.array(groups.colors) != NO_COLOR)[groups.codes])
    levels, codes = np.unique(groups.codes[labeled], return_inverse=True)
    if not 2 <= len(levels) < len(codes):
        return None
    analysis = analysis.take_rows(labeled)
    row_test = test = _run_row_test(analysis, codes, MAX_PERMUTED_ROWS)
    dependence = find_dependence(analysis.sample_rows(MAX_DEPENDENCE_CELLS), groups.name)
    subject_column = dependence.subject_column if dependence else None
    if subject_column and (subject_test := _run_subject_test(analysis, codes, subject_column, MAX_PERMUTED_ROWS)):
        test = subject_test

    scores = analysis.project(range(1, max(min(analysis.components.rank, MAX_COMPARED_COMPONENTS), 2) + 1))
    between, total = group_stats.compute_scatter_matrices(scores.to_numpy(), codes)
    first, second = group_stats.find_best_pair(between, total)
    explained = between.diagonal() / np.maximum(total.diagonal(), 1e-20 * total.max() + 1e-300)
    return GroupComparison(
        groups.name,
        [groups.names[level] for level in levels],
        row_test.r_squared,
        test,
        *_estimate_accuracy(scores.to_numpy(), codes),
        explained=pd.Series(explained, index=scores.columns),
        best_pair=(first + 1, second + 1),
        subject_column=None if test is row_test else subject_column,
        has_serial_dependence=bool(dependence and dependence.is_serial and test is row_test),
        analysis=analysis,
        codes=codes,
    )


def compute_chance_difference(group_size: int, row_count: int, column_count: int) -> float:
    """Return the standardized mean difference that a random group exceeds in any column 5% of the time."""
    if not 0 < group_size < row_count or row_count < 3:
        return np.inf
    r_squared = betainccinv(0.5, (row_count - 2) / 2, SIGNIFICANCE_LEVEL / column_count)
    return float(np.sqrt(r_squared * row_count * (row_count - 1) / (group_size * (row_count - group_size))))


def _run_row_test(analysis: Analysis, codes: Indices, max_rows: int) -> CentroidTest:
    read_blocks, read_rows = partial(_iter_scaled_blocks, analysis), partial(_read_scaled_rows, analysis)
    return _run_centroid_test(read_blocks, codes, read_rows, max_rows)


def _run_subject_test(analysis: Analysis, codes: Indices, subject_column: str, max_rows: int) -> CentroidTest | None:
    """Test the subjects' means, if each subject belongs to one group and some group has several."""
    subjects = encode_subjects(analysis, subject_column)
    subject_codes = np.empty(subjects.max() + 1, np.intp)
    subject_codes[subjects] = codes
    if (subject_codes[subjects] != codes).any() or len(subject_codes) == codes.max() + 1:
        return None
    means = _compute_centroids(lambda: _iter_scaled_blocks(analysis), subjects)
    return _run_centroid_test(lambda: [means], subject_codes, means.__getitem__, max_rows)


def _run_centroid_test(read_blocks: BlockReader, codes: Indices, read_rows: RowReader, max_rows: int) -> CentroidTest:
    """The statistic uses every row. Its null distribution hardly depends on their number, so it uses a sample."""
    sizes, centroids = np.bincount(codes), _compute_centroids(read_blocks, codes)
    residuals = (block - centroids[block_codes] for block, block_codes in _zip_codes(read_blocks, codes))
    squared_distances = np.concatenate(list(map(compute_squared_norms, residuals)))
    between = float(sizes @ compute_squared_norms(centroids - sizes @ centroids / len(codes)))
    r_squared = between / max(between + squared_distances.sum(), np.finfo(float).tiny)
    pseudo_f = float(permanova.compute_pseudo_f(r_squared, len(codes), len(sizes)))
    max_rows = int(np.clip(MAX_PERMUTED_CELLS // centroids.shape[1], MIN_PERMUTED_ROWS, max_rows))
    permuted_sizes = _cap_group_sizes(sizes, max_rows)
    permuted_count = int(permuted_sizes.sum())
    sample = read_rows(sample_indices(len(codes), permuted_count))
    null = permanova.simulate_null_pseudo_f(sample, permuted_sizes[permuted_sizes > 0])
    unequal_variance_f = permanova.compute_unequal_variance_f(between, squared_distances, codes)
    p_value, min_p_value, strict_p_value = (
        permanova.compute_permutation_p_value(statistic, null)
        for statistic in (pseudo_f, null.max(), min(pseudo_f, unequal_variance_f))
    )
    return CentroidTest(
        float(r_squared),
        pseudo_f,
        p_value,
        permanova.compute_dispersion_p_value(squared_distances, codes),
        min_p_value,
        strict_p_value,
        unit_count=len(codes),
        permuted_count=permuted_count,
    )


def _estimate_accuracy(scores: Floats, codes: Indices) -> tuple[float, float]:
    """Return the leave-one-out accuracy on the leading scores, and its value by chance. Single rows are skipped."""
    sizes = np.bincount(codes)
    sampled_sizes = _cap_group_sizes(np.where(sizes > 1, sizes, 0), MAX_CLASSIFIED_ROWS)
    order = create_generator().permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    ranks = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    rows = order[ranks < np.repeat(sampled_sizes, sizes)]
    group_count = int(np.count_nonzero(sampled_sizes))
    component_count = max((len(rows) - group_count) // MIN_ROWS_PER_COMPONENT, 2)
    return group_stats.compute_held_out_accuracy(scores[rows, :component_count], codes[rows]), 1 / group_count


def _cap_group_sizes(sizes: Indices, max_rows: int) -> Indices:
    """Lower the largest sizes until they add up to about `max_rows`. Of very many groups, keep the largest."""
    if sizes.sum() <= max_rows:
        return sizes
    sizes = sizes.copy()
    sizes[np.argsort(-sizes, kind="stable")[min(MAX_SAMPLED_GROUPS, max_rows // 2) :]] = 0
    ascending = np.sort(sizes)
    caps = (max_rows - np.cumsum(ascending) + ascending) // np.arange(len(sizes), 0, -1)
    return np.minimum(sizes, caps[(ascending > caps).argmax()]) if (ascending > caps).any() else sizes


def _compute_centroids(read_blocks: BlockReader, codes: Indices) -> Floats:
    sizes = np.bincount(codes)
    sums = np.empty((0, 0))
    for block, block_codes in _zip_codes(read_blocks, codes):
        if not len(sums):
            sums = np.zeros((len(sizes), block.shape[1]))
        present, local_codes = np.unique(block_codes, return_inverse=True)
        sums[present] += permanova.sum_by_group(block, local_codes, len(present))
    return sums / sizes[:, None]


def _zip_codes(read_blocks: BlockReader, codes: Indices) -> Iterator[tuple[Floats, Indices]]:
    start = 0
    for block in read_blocks():
        yield block, codes[start : start + len(block)]
        start += len(block)


def _iter_scaled_blocks(analysis: Analysis) -> Iterator[Floats]:
    for block in analysis.used_rows.iter_blocks(analysis.column_indices):
        yield analysis.components.scaling.transform(analysis.components.pipeline.transform(block))


def _read_scaled_rows(analysis: Analysis, rows: Indices) -> Floats:
    return analysis.take_rows(rows).map_values(analysis.components.scaling.transform, len(analysis.columns))
