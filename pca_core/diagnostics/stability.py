"""Classify each leading component by its reproducibility under resampling."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.dependence import Dependence, find_dependence
from pca_core.stats import bootstrap
from pca_core.stats.arrays import Floats
from pca_core.stats.categories import reduce_indicators
from pca_core.stats.eigen import decompose_rows
from pca_core.stats.noise import count_above
from pca_core.stats.scaling import get_identity_scale

type VerdictKind = Literal["solid", "small", "mixed", "few-rows", "dependent-rows", "unstable", "noise"]

MAX_ASSESSED_COMPONENTS = 10
# Resamples of fewer rows repeat too many of them to approximate independent samples.
MIN_ROWS = 20
MAX_SAMPLE_CELLS, MAX_SAMPLE_ROWS = 12_000_000, 100_000
# Roughly two seconds of arithmetic, shared among the resamples.
FLOP_BUDGET, MIN_RESAMPLES, MAX_RESAMPLES = 7e10, 30, 200
DOMINANT_ROW_SHARE = 0.01
# Below this many rows, one of them often makes half of a noise component by chance.
MIN_ROWS_FOR_DOMINANCE = 30
MAX_MIXING_ANGLE = 1 / 6  # radians; two equal eigenvalues exceed it 99% of the time
MIN_COSINE = 0.9


@dataclass(frozen=True)
class Verdict:
    number: int
    kind: VerdictKind
    exceeds_noise: bool
    neighbor: int = 0  # the component whose eigenvalue is closest
    dominant_row_count: int = 0  # the minimum row count that holds half of its variance


@dataclass(frozen=True, eq=False)
class StabilityReport:
    """About the unrotated components with their conventional signs, so it holds for as long as the fit does."""

    verdicts: list[Verdict]
    intervals: bootstrap.Bootstrap | None = None  # None if the table has fewer than MIN_ROWS rows
    resample_count: int = 0
    sampled_row_count: int = 0
    dependence: Dependence | None = None

    def get_loading_interval(self, analysis: Analysis, number: int) -> pd.DataFrame | None:
        """Return 95% bounds on one component's loadings as they are shown, unless it is rotated or has none."""
        if not self.intervals or number > len(self.verdicts) or analysis.components.is_rotated(number):
            return None
        bounds = self.intervals.loadings[:, :, number - 1]
        low, high = -bounds[::-1] if number in analysis.recipe.flip else bounds
        return pd.DataFrame({"low": low, "high": high}, index=analysis.columns)


def sample_for_resampling(analysis: Analysis) -> Analysis:
    return analysis.sample_rows(min(MAX_SAMPLE_CELLS, MAX_SAMPLE_ROWS * len(analysis.columns)))


def assess_stability(analysis: Analysis) -> StabilityReport:
    """A robust fit is the decomposition of its inliers, so those are resampled."""
    analysis = analysis.inliers
    components, exceeds_noise = analysis.components, analysis.exceeds_noise.tolist()
    count = min(components.rank, MAX_ASSESSED_COMPONENTS)
    if components.row_count < MIN_ROWS:
        return StabilityReport([Verdict(index + 1, "few-rows", exceeds_noise[index]) for index in range(count)])

    matched_count = min(count + bootstrap.SPARE_COMPONENT_COUNT, analysis.available_count)
    weights = analysis.extend_components([matched_count]).vectors[:, :matched_count]
    sample = sample_for_resampling(analysis)
    values, dependence = sample.sample_values(), find_dependence(sample)
    flop_count = values.size * (min(values.shape) + 100) + 6 * min(values.shape) ** 3
    resample_count = int(np.clip(FLOP_BUDGET / flop_count, MIN_RESAMPLES, MAX_RESAMPLES))
    units = dependence.get_resampling_units(len(values)) if dependence else np.arange(len(values))
    intervals = bootstrap.run_bootstrap(values, components.scaling.rule, weights, count, resample_count, units)
    scores = analysis.map_values(partial(components.scaling.project, weights=weights[:, :count]), count)
    dominant_row_counts = bootstrap.count_dominant_rows(scores).tolist()
    # angles[i] lies between the components with indices i - 1 and i.
    angles = np.pad(bootstrap.compute_mixing_angles(components.eigenvalues[: count + 1], components.row_count), 1)
    significant_count = _count_beyond_dependence(analysis, values, dependence) if dependence else count
    row_count = analysis.used_rows.row_count
    reproducible = _find_reproducible(analysis.above_noise, intervals, angles, components.rank)

    def classify_component(index: int) -> VerdictKind:
        is_dominated = dominant_row_counts[index] <= max(DOMINANT_ROW_SHARE * row_count, 1)
        if is_dominated and (row_count >= MIN_ROWS_FOR_DOMINANCE or exceeds_noise[index]):
            return "few-rows"
        if not (exceeds_noise[index] or index in reproducible):
            return "noise"
        if significant_count < analysis.above_noise and index >= significant_count:
            return "dependent-rows"
        if not exceeds_noise[index]:
            return reproducible[index]
        is_next_above_noise = index + 1 < analysis.above_noise
        if angles[index] > MAX_MIXING_ANGLE or (is_next_above_noise and angles[index + 1] > MAX_MIXING_ANGLE):
            return "mixed"
        if intervals.agreement[index] < MIN_COSINE:
            # It may be swapping with one neighbor, or blending with many noise components.
            return "mixed" if intervals.neighbor_agreement[index] >= MIN_COSINE else "unstable"
        return "solid"

    verdicts = []
    for index in range(count):
        neighbor = index if angles[index] > angles[index + 1] else index + 2
        kind = classify_component(index)
        verdicts.append(Verdict(index + 1, kind, exceeds_noise[index], neighbor, dominant_row_counts[index]))
    return StabilityReport(verdicts, intervals, resample_count, len(values), dependence)


def _count_beyond_dependence(analysis: Analysis, values: Floats, dependence: Dependence) -> int:
    """Count the leading components of the sampled `values` that exceed unrelated columns with the same dependence."""
    scale_rule = analysis.components.scaling.rule
    scaling, spectrum = decompose_rows(values, scale_rule)
    table = scaling.transform(values)
    if blocks := analysis.components.pipeline.category_blocks:
        table, scale_rule = np.hstack(reduce_indicators(table, scaling, blocks)), get_identity_scale
    line = dependence.compute_noise_line(table, scale_rule)
    line = line[: len(spectrum.eigenvalues)]
    return count_above(spectrum.eigenvalues[: len(line)], line)


def _find_reproducible(start: int, intervals: bootstrap.Bootstrap, angles: Floats, rank: int) -> dict[int, VerdictKind]:
    """Classify the run of reproducible components from index `start`, the first below the noise line.

    Large components lower the eigenvalues of all later ones, so a run needs one above the line before it.
    """
    kinds: dict[int, VerdictKind] = {}
    index, count = start, len(intervals.agreement)
    while 0 < index < count and angles[index] <= MAX_MIXING_ANGLE:
        if angles[index + 1] <= MAX_MIXING_ANGLE and intervals.agreement[index] >= MIN_COSINE:
            kinds[index] = "small"
            index += 1
        elif (
            index + 2 <= min(count, rank - 1)
            and angles[index + 2] <= MAX_MIXING_ANGLE / 2
            and intervals.neighbor_agreement[index : index + 2].min() >= MIN_COSINE
        ):
            kinds[index] = kinds[index + 1] = "mixed"
            index += 2
        else:
            break
    return kinds
