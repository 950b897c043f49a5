"""The costly step: from rows to a decomposition. Components are a cheap view of it, so a threshold refits nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.components import Components
from pca_core.decomposition.methods import METHODS
from pca_core.decomposition.retention import get_retention_rule
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.errors import DataError
from pca_core.fitting.cross_validation import CrossValidation, cross_validate
from pca_core.fitting.distortion import Distortion, find_distortion
from pca_core.fitting.inliers import RowSplit, reject_outliers, select_used_rows
from pca_core.fitting.preparation import Preparation, fit_pipeline
from pca_core.fitting.solvers import SOLVERS, MomentCache, Problem, Solution
from pca_core.notes import Action, Note
from pca_core.preprocessing.conditions import describe_conditions
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.preprocessing.sentinels import SentinelStep
from pca_core.recipe import Recipe, Stage
from pca_core.schema.column_choice import choose_columns
from pca_core.schema.profile import Profile, compute_profile, replace_sentinels
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.categories import (
    MixedScaleRule,
    build_reduced_scaling,
    count_permutations,
    reduce_indicators,
    simulate_permuted_eigenvalues,
)
from pca_core.stats.noise import simulate_null_eigenvalues
from pca_core.utils.text import format_count, join_quoted

# A model holds at least this many components, so that new rows can be drawn on axes that were not kept.
MIN_STORED_COMPONENTS = 10
# Squares of values outside this range leave double precision.
MIN_RANGE, MAX_MAGNITUDE = 1e-140, 1e140


@dataclass(frozen=True, eq=False)
class Fit:
    recipe: Recipe
    profile: Profile
    preparation: Preparation  # of the rows that are scored
    decomposed: Preparation  # of those that `solution` describes: the same, less any outliers of `split`
    split: RowSplit | None  # None unless the method rejects outliers
    solution: Solution
    notes: list[Note]

    @cached_property
    def used_rows(self) -> FrameSource:
        return select_used_rows(self.preparation)

    @cached_property
    def cross_validation(self) -> CrossValidation:
        return cross_validate(self.decomposed, self.solution.scaling)

    @cached_property
    def distortion(self) -> Distortion | None:
        """How outliers change the leading components, if they measurably do."""
        return (
            None
            if self.split or self.recipe.categorical
            else find_distortion(self.preparation, self.used_rows, self.solution)
        )

    @cached_property
    def noise_line(self) -> Floats:
        """Components that only filled cells make possible cannot beat it."""
        pipeline, scaling, blanks = self.decomposed.pipeline, self.solution.scaling, self.decomposed.blanks
        blocks, size = pipeline.category_blocks, len(self.solution.spectrum.eigenvalues)
        if blocks and (count := count_permutations(blanks.statistics.row_count, pipeline.dimension_count)):
            table = scaling.transform(pipeline.transform(self.used_rows.read_values(self.decomposed.columns)))
            return simulate_permuted_eigenvalues(reduce_indicators(table, scaling, blocks), count)[:size]
        line = simulate_null_eigenvalues(blanks.effective_row_count, build_reduced_scaling(scaling, blocks))
        return np.pad(line, (0, size - len(line)), mode="edge")

    def count_selected(self, recipe: Recipe) -> int:
        """Return how many components `recipe` asks for, which may be none or more than there are."""
        rule, eigenvalues = get_retention_rule(recipe.keep), self.solution.spectrum.eigenvalues
        return rule.count(eigenvalues, recipe.variance, lambda: self.noise_line, lambda: self.cross_validation.count)

    def select_components(self, recipe: Recipe) -> tuple[Components, list[Note]]:
        """Keep, rotate and name components. `recipe` must equal this fit's up to Stage.FIT."""
        spectrum, selected_count, notes = self.solution.spectrum, self.count_selected(recipe), []
        kept = min(max(selected_count, 1), spectrum.rank)
        if selected_count < kept:
            notes.append(Note("No component passes the chosen rule. One is kept, so that there is something to show."))
        elif selected_count > kept:
            text = f"The table has only {format_count(kept, 'component')} with any variance"
            notes.append(Note(f"{text}, not the {selected_count:,} asked for."))
        vectors, rotation = spectrum.get_weights(max(kept, MIN_STORED_COMPONENTS)), None
        if recipe.rotation:
            rotation = ROTATIONS[recipe.rotation].fit(vectors[:, :kept] * np.sqrt(spectrum.eigenvalues[:kept]))
        pipeline, row_count = self.preparation.pipeline, self.decomposed.blanks.statistics.row_count
        scaling = self.solution.scaling
        return Components(recipe, pipeline, scaling, row_count, spectrum.eigenvalues, vectors, kept, rotation), notes


def fit_table(source: Source, recipe: Recipe, previous: Fit | None = None, saved: Pipeline | None = None) -> Fit:
    """Fit `source`, reusing whatever still holds of a `previous` fit. `saved` supplies sentinels and fills."""
    if previous and previous.recipe.matches(recipe, Stage.FIT):
        return previous
    if recipe.exclude:
        source.require_rows("Choosing rows to exclude")
    if rejects_outliers := METHODS[recipe.method].rejects_outliers:
        source.require_rows("The robust fit")
    # An answer that is not on its scale is an error only in a fitted row.
    has_profile = previous and previous.recipe.matches(recipe, Stage.VALUES if recipe.ordinal else Stage.SCHEMA)
    profile = previous.profile if previous and has_profile else compute_profile(source, recipe)
    if saved:
        saved_columns = profile.source.get_indices(saved.input_columns)
        profile = replace_sentinels(profile, saved_columns, saved.get_step(SentinelStep).sentinels)
    rows = profile.rows.require_rows("Excluding rows").exclude_rows(recipe.exclude) if recipe.exclude else profile.rows
    columns, notes = choose_columns(profile.schema, recipe)
    rows.check_fit_size(min(len(columns), recipe.max_features or len(columns)))
    scale_rule, split, cache = SCALINGS[recipe.scaling].compute_scale, None, None

    def prepare_columns(columns: Indices) -> Preparation:
        preparation = fit_pipeline(profile, rows, columns, recipe, saved)
        _check_magnitudes(preparation)
        return preparation

    if rejects_outliers:
        preparation, decomposed, split = reject_outliers(rows, columns, prepare_columns, scale_rule, saved)
    else:
        preparation = decomposed = prepare_columns(columns)
        cache = _find_cached_moments(profile, preparation, recipe, previous)
    if blocks := preparation.pipeline.category_blocks:
        statistics = preparation.blanks.statistics
        scale_rule = MixedScaleRule.fit(scale_rule, blocks, statistics.mean, statistics.row_count)
    problem = Problem(decomposed.features, decomposed, scale_rule, cache)
    solution = next(solver for solver in SOLVERS.values() if solver.supports(problem)).solve(problem)
    solution.spectrum.truncate(preparation.pipeline.dimension_count)
    notes = _describe_conditions(profile, recipe) + notes + preparation.notes + _describe_exclusions(source, recipe)
    return Fit(recipe, profile, preparation, decomposed, split, solution, notes)


def _describe_conditions(profile: Profile, recipe: Recipe) -> list[Note]:
    if not recipe.where:
        return []
    brief, count = f"only rows where {describe_conditions(recipe.where)} are used", profile.rows.row_count
    text = f"O{brief[1:]}: {count:,} of {profile.source.row_count:,}."
    return [Note(text, "condition", brief, [Action("Use all rows", {"where": ()})])]


def _describe_exclusions(source: Source, recipe: Recipe) -> list[Note]:
    notes = []
    if line_count := source.skipped_line_count:
        brief = f"{format_count(line_count, 'line')} of the file {'was' if line_count == 1 else 'were'} skipped"
        notes.append(Note(f"{brief} when it was read, as a title, a remark or a summary.", "excluded", brief))
    if row_count := len(recipe.exclude):
        brief = f"{format_count(row_count, 'row')} {'is' if row_count == 1 else 'are'} excluded"
        notes.append(Note(f"{brief} from the fit.", "excluded", brief, [Action("Restore all rows", {"exclude": ()})]))
    return notes


def _find_cached_moments(
    profile: Profile, preparation: Preparation, recipe: Recipe, previous: Fit | None
) -> MomentCache | None:
    """Return moments that were already computed from the same rows and the same filled cells."""
    blanks, pipeline = preparation.blanks, preparation.pipeline
    is_modified = blanks.incomplete_row_count or blanks.dropped_row_count or recipe.changes_values or recipe.exclude
    if profile.moments and not is_modified:
        return MomentCache(np.arange(len(profile.source.numeric_names)), profile.moments)
    if not (previous and (cache := previous.solution.cache) and previous.recipe.matches(recipe, Stage.VALUES)):
        return None
    if previous.split or pipeline.whole_table_operation or previous.preparation.pipeline.whole_table_operation:
        return None
    has_joint_fills = blanks.incomplete_row_count and pipeline.imputation.method.fit_imputer
    if not has_joint_fills and all(step.is_columnwise for step in pipeline.cleaning_steps):
        has_columns = bool(np.isin(preparation.columns, cache.columns).all())
    else:
        has_columns = np.array_equal(preparation.columns, cache.columns)
    return cache if has_columns and cache.moments.row_count == blanks.statistics.row_count else None


def _check_magnitudes(preparation: Preparation) -> None:
    low, high = preparation.blanks.statistics.minimum, preparation.blanks.statistics.maximum
    if len(columns := np.flatnonzero((np.maximum(high, -low) > MAX_MAGNITUDE) | (high < low + MIN_RANGE))):
        names = join_quoted(preparation.pipeline.columns[column] for column in columns)
        raise DataError(
            f"The values of {names} are too large or too small to square. Change their unit, or take the log."
        )
