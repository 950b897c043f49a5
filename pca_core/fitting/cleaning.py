"""Fit the steps that come before the imputation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pca_core.features import build_features
from pca_core.preprocessing.derivative import DerivativeStep
from pca_core.preprocessing.difference import DIFFERENCES, DifferenceStep
from pca_core.preprocessing.feature_selection import ColumnVariances, SelectionStep
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.normalization import NORMALIZATIONS, NormalizationStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.sentinels import SentinelStep, subset_sentinels
from pca_core.preprocessing.step import Step
from pca_core.recipe import Recipe
from pca_core.schema.profile import Profile
from pca_core.schema.selection import select_columns
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.column_statistics import ColumnStatistics


def fit_cleaning_steps(
    profile: Profile, rows: Source, columns: Indices, names: Sequence[str], statistics: ColumnStatistics, recipe: Recipe
) -> tuple[Step, ...]:
    """`names` and `statistics` describe `columns` in the fitted `rows`."""
    sentinel_step = SentinelStep(subset_sentinels(profile.sentinels, columns))
    steps: list[Step] = [sentinel_step]

    def reduce_rows(task: Callable[[Floats], Any]) -> Any:
        return rows.reduce(partial(_run_after, sentinel_step.transform, task), columns)

    if recipe.normalization:
        parameters = NORMALIZATIONS[recipe.normalization].fit(reduce_rows, statistics, recipe.pseudocount or 0.0)
        steps.append(NormalizationStep(names, recipe.normalization, parameters))
    # np.isin would compare every pair of names.
    is_logged = np.fromiter(map(set(select_columns(recipe.log, rows.all_names)).__contains__, names), bool)
    steps.append(LogStep.fit(names, is_logged, statistics.minimum, recipe.pseudocount))
    if recipe.derivative or recipe.smoothing_window:
        steps.append(DerivativeStep.fit(recipe.derivative, recipe.smoothing_window, len(columns)))
    if recipe.difference:
        rows.require_rows(DifferenceStep.whole_table_operation)
        keys = profile.schema.label_roles
        pseudocount = (recipe.pseudocount or 0.0) if DIFFERENCES[recipe.difference].takes_log else 0.0
        steps.append(DifferenceStep(names, recipe.difference, pseudocount, keys.time, keys.unit_columns))
    return tuple(steps)


def add_selection(pipeline: Pipeline, rows: Source, series_rows: Source, max_count: int | None) -> Pipeline:
    """Keep the `max_count` columns whose cleaned values vary most."""
    if max_count is None or max_count >= len(pipeline.columns):
        return pipeline
    features = build_features(pipeline, rows.require_rows(SelectionStep.whole_table_operation), series_rows)
    task = partial(_run_after, pipeline.clean, ColumnVariances.compute)
    variances = features.reduce(task, features.get_indices(pipeline.columns)).variances
    return replace(pipeline, cleaning_steps=(*pipeline.cleaning_steps, SelectionStep.fit(variances, max_count)))


def _run_after[Value](first: Callable[[Floats], Floats], second: Callable[[Floats], Value], block: Floats) -> Value:
    """A composition that can be pickled."""
    return second(first(block))
