"""Fit the preprocessing pipeline."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from pca_core.features import build_features
from pca_core.fitting.cleaning import add_selection, fit_cleaning_steps
from pca_core.fitting.step_notes import describe_steps
from pca_core.notes import Note
from pca_core.preprocessing.blanks import BlankSummary, describe_blanks, summarize_blanks
from pca_core.preprocessing.imputation import ImputationStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.sentinels import compute_masked_statistics, subset_sentinels
from pca_core.recipe import Recipe
from pca_core.schema.column_choice import check_column_count, describe_omission
from pca_core.schema.profile import Profile, check_row_count
from pca_core.schema.sentinel_notes import describe_sentinels
from pca_core.sources.base import Source
from pca_core.stats.arrays import Indices, sample_indices

IMPUTER_CELLS, MIN_IMPUTER_ROWS = 1_000_000, 2000


@dataclass(frozen=True, eq=False)
class Preparation:
    """A pipeline, and what it does to the fitted rows."""

    pipeline: Pipeline
    features: Source  # the rows that the Recipe selects, as the pipeline reads them
    columns: Indices  # among the features
    blanks: BlankSummary
    notes: list[Note]


def fit_pipeline(
    profile: Profile, rows: Source, columns: Indices, recipe: Recipe, saved: Pipeline | None = None
) -> Preparation:
    """`rows` are the profile's rows without the excluded ones. A `saved` pipeline supplies the fills."""
    names, statistics = np.array(profile.source.numeric_names, dtype=object), profile.statistics.take(columns)
    if recipe.exclude:
        task = partial(compute_masked_statistics, subset_sentinels(profile.sentinels, columns))
        statistics = rows.reduce(task, columns)
        check_row_count(statistics.row_count, " that are not excluded", " Exclude fewer rows.")
    notes: list[Note] = []
    while True:
        input_names = tuple(names[columns])
        steps = fit_cleaning_steps(profile, rows, columns, input_names, statistics, recipe)
        encoders = tuple(filter(None, (encoder.restrict_to(set(input_names)) for encoder in profile.encoders)))
        pipeline = Pipeline(input_names, steps, ImputationStep(recipe.missing, statistics.mean), encoders)
        pipeline = add_selection(pipeline, rows, profile.rows, recipe.max_features)
        features = build_features(pipeline, rows, profile.rows)
        feature_columns = columns if features is rows else features.get_indices(pipeline.columns)
        blanks = BlankSummary(statistics)
        if statistics.missing_counts.any() or recipe.changes_values:
            blanks = features.reduce(partial(summarize_blanks, pipeline), feature_columns)
        advice = " Fill the blanks instead, or leave out the emptiest columns."
        check_row_count(blanks.statistics.row_count, " without blanks", advice)
        if not (is_constant := blanks.statistics.is_constant).any():
            break
        # Constant among the remaining rows. Leaving such a column out may bring dropped rows back, so repeat.
        constant_names = list(compress(pipeline.columns, is_constant))
        notes.append(describe_omission("constant", constant_names, recipe))
        varying = np.flatnonzero(~np.isin(columns, rows.get_indices(constant_names)))
        columns, statistics = columns[varying], statistics.take(varying)
        check_column_count(len(columns), notes)

    check_column_count(len(pipeline.variable_indices), notes)
    pipeline = replace(pipeline, imputation=ImputationStep(recipe.missing, blanks.statistics.mean))
    if saved and saved.columns == pipeline.columns:
        pipeline = replace(pipeline, imputation=saved.imputation)
    elif blanks.incomplete_row_count:
        pipeline = add_imputer(pipeline, features, statistics.row_count)
    notes += describe_sentinels(profile, columns, recipe) + describe_steps(pipeline) + describe_blanks(pipeline, blanks)
    return Preparation(pipeline, features, feature_columns, blanks, notes)


def add_imputer(pipeline: Pipeline, rows: Source, row_count: int) -> Pipeline:
    """Fit the imputer on a seeded sample of the `row_count` rows, if the pipeline's method has one."""
    step = pipeline.imputation
    if not step.method.fit_imputer:
        return pipeline
    row_indices = sample_indices(row_count, max(IMPUTER_CELLS // len(pipeline.columns), MIN_IMPUTER_ROWS))
    sample = pipeline.clean(rows.read_rows(row_indices, rows.get_indices(pipeline.columns)))
    imputer = step.method.fit_imputer(sample[step.find_usable_rows(np.isnan(sample))], step.means)
    return replace(pipeline, imputation=replace(step, imputer=imputer))
