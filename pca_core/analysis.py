"""The results of fitting a source, and of applying a model to one. They serve frames, streams and Dask alike."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from pca_core.components import Components
from pca_core.decomposition.outlier_rule import OutlierRule
from pca_core.decomposition.robust import fit_robust, get_max_sample_cells
from pca_core.fitting.cross_validation import CrossValidation
from pca_core.fitting.fit import Fit, fit_table
from pca_core.fitting.preparation import add_imputer
from pca_core.model import Model
from pca_core.notes import Action, Note
from pca_core.preprocessing.blanks import BlankSummary
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.projection import Projection, select_usable_rows
from pca_core.recipe import AppliedPreset, Recipe, Stage
from pca_core.schema.selection import select_columns
from pca_core.schema.table_schema import TableSchema
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.stats.outliers import (
    NO_LIMIT,
    Limits,
    compute_held_out_distances,
    fit_q_distribution,
    fit_t2_distribution,
)
lazy from pca_core.diagnostics.adequacy import Adequacy, assess_adequacy
lazy from pca_core.diagnostics.associations import AssociationReport
lazy from pca_core.diagnostics.categories import find_rare_levels
lazy from pca_core.diagnostics.data_quality import check_data_quality
lazy from pca_core.diagnostics.groups import GroupComparison, compare_column_groups
lazy from pca_core.diagnostics.reliability import Reliability, assess_reliability
lazy from pca_core.diagnostics.stability import StabilityReport, assess_stability
lazy from pca_core.exploration.neighbors import tabulate_neighbors
lazy from pca_core.exploration.supplementary import compute_supplementary_scores
lazy from pca_core.presets import Offer, find_offer
lazy from pca_core.reporting.associations import describe_associations
lazy from pca_core.reporting.component_table import build_component_table
lazy from pca_core.reporting.findings import render_notebook_summary, summarize_fit
lazy from pca_core.reporting.story import Story
lazy from pca_core.reporting.verdicts import tabulate_verdicts

COUNTS_SENTENCE = (
    "This file holds counts, so the counts preset was applied: the samples were evened out for depth and logged, "
    "and the columns were left unscaled."
)
NOISE_MARGIN = 3  # in standard errors of a variance


@dataclass(eq=False, repr=False)
class Analysis(Projection):
    """The rows that the components were fitted on."""

    fit: Fit
    retention_notes: list[Note]
    applied_preset: AppliedPreset | None = None

    @classmethod
    def from_source(
        cls, source: Source, recipe: Recipe, previous: Fit | None = None, saved: Pipeline | None = None
    ) -> Self:
        fit = source.run_verified(partial(fit_table, source, recipe, previous, saved))
        components, notes = fit.select_components(recipe)
        return cls(components, source, fit.preparation.features, fit, notes)

    def with_recipe(self, recipe: Recipe) -> Self:
        """Return the same table under other choices, refitting only as much as they need."""
        return replace(self.from_source(self.source, recipe, self.fit), applied_preset=self.applied_preset)

    @property
    def preset(self) -> str | None:
        """The preset that `analyze_file` applied, while its steps are in force."""
        applied = self.applied_preset
        return applied.name if applied and applied.is_in_force(self.recipe) else None

    @cached_property
    def preset_offer(self) -> Offer | None:
        return find_offer(self)

    @property
    def suggested_preset(self) -> str | None:
        return self.preset_offer and self.preset_offer.name

    @property
    def preset_notes(self) -> list[Note]:
        """What was done unasked, which every summary says first."""
        if not (self.applied_preset and self.applied_preset.is_automatic and self.preset):
            return []
        return [Note(COUNTS_SENTENCE, "preset", actions=[Action("Use the plain table", self.applied_preset.defaults)])]

    def get_cache_key(self, stage: Stage) -> Hashable:
        """Return a key that is equal for two analyses of one source if they agree on what `stage` yields.

        RETENTION yields the kept count. ORIENTATION yields any component's scores and name, kept or not.
        """
        key = self.recipe.get_key(Stage.FIT)
        if stage == Stage.ORIENTATION:
            return key, self.recipe.get_key(stage, stage), self.kept if self.recipe.rotation else 0
        return (key, self.kept) if stage == Stage.RETENTION else key

    @property
    def schema(self) -> TableSchema:
        return self.fit.profile.schema

    @property
    def blanks(self) -> BlankSummary:
        return self.fit.preparation.blanks

    @property
    def available_count(self) -> int:
        return len(self.components.eigenvalues)

    @property
    def selected_count(self) -> int:
        return self.fit.count_selected(self.recipe)

    @property
    def has_q(self) -> bool:
        return self.kept < self.components.rank

    @property
    def noise_line(self) -> Floats:
        return self.fit.noise_line

    @property
    def exceeds_noise(self) -> Mask:
        """For each component: whether it and all before it beat the noise line, or it does so by a wide margin."""
        eigenvalues = self.components.eigenvalues
        is_far_above = eigenvalues > self.noise_line * (1 + NOISE_MARGIN * np.sqrt(2 / self.components.row_count))
        return is_far_above | (np.arange(len(eigenvalues)) < self.above_noise)

    def count_by_rule(self, rule: str) -> int:
        """Return how many components `rule` would keep, which may be none."""
        return self.fit.count_selected(replace(self.recipe, keep=rule))

    @property
    def cross_validation(self) -> CrossValidation:
        """The prediction `errors` with each number of components, and the `count` that they select."""
        return self.fit.cross_validation

    def extend_components(self, numbers: Sequence[int]) -> Components:
        if all(isinstance(number, int) and number <= self.components.vectors.shape[1] for number in numbers):
            return self.components
        last = max(number if isinstance(number, int | np.integer) else self.available_count for number in numbers)
        return replace(self.components, vectors=self.fit.solution.spectrum.get_weights(max(int(last), self.kept)))

    @property
    def can_omit_rows(self) -> bool:
        return bool(self.recipe.exclude or self.recipe.where or self.blanks.dropped_row_count)

    @property
    def excluded_rows(self) -> Sequence[int]:
        return self.recipe.exclude

    @property
    def carried_columns(self) -> list[str]:
        """Names, labels and IDs, and the columns of conditions, but no measurement that merely was not chosen."""
        names, schema = self.source.all_names, self.schema
        requested = set(select_columns([*self.recipe.without, *(column for column, *_ in self.recipe.where)], names))
        omitted = {*self.components.pipeline.table_columns, *schema.key_choices.ignored}
        return [
            name for name in names if name not in omitted and (name in requested or not schema.is_measurement(name))
        ]

    @property
    def name_columns(self) -> tuple[str, ...]:
        """A column that a condition fixes adds nothing to a name."""
        fixed = {column for column, symbol, _ in self.recipe.where if symbol == "=="}
        return tuple(name for name in super().name_columns if name not in fixed) or super().name_columns

    @property
    def filtered_rows(self) -> Indices:
        if not self.recipe.where:
            return super().filtered_rows
        return np.delete(np.arange(self.table.row_count), self.fit.profile.rows.sample_frame.row_indices)

    def _select_used_rows(self) -> FrameSource:
        return self.fit.used_rows

    @property
    def rejected_row_count(self) -> int:
        return len(self.fit.split.outlier_rows) if self.fit.split else 0

    @property
    def is_inlier(self) -> Mask:
        """For each used row, whether it shapes the components. All do, unless the fit is robust."""
        return ~np.isin(self.used_rows.row_indices, self.fit.split.outlier_rows if self.fit.split else ())

    @property
    def inliers(self) -> Self:
        """This analysis, narrowed to the rows that shape the components."""
        return self.take_rows(np.flatnonzero(self.is_inlier)) if self.rejected_row_count else self

    @property
    def sample(self) -> Self:
        """This analysis if its rows are in memory. Otherwise the same components on a sample, which costs a pass."""
        return self if self.source.is_in_memory else self._stream_sample

    @cached_property
    def _stream_sample(self) -> Self:
        table = self.source.sample_frame
        return replace(
            self, source=table, features=table, row_subset=select_usable_rows(table, self.components.pipeline)
        )

    @property
    def preparation_notes(self) -> list[Note]:
        return self.fit.notes + self.retention_notes + (find_rare_levels(self) if self.recipe.categorical else [])

    @property
    def notes(self) -> list[Note]:
        if self.source.is_in_memory:
            return self.preset_notes + super().notes + self._quality_notes
        if "_stream_sample" in vars(self) and self.sample.table.row_count < self.source.estimate_row_count():
            basis = f"rest on a sample of {self.sample.used_rows.row_count:,} rows"
            note = Note(f"The components are exact. The scatter, the tests and the outlier limits {basis}.")
            return [*super().notes, note]
        return super().notes

    @cached_property
    def _quality_notes(self) -> list[Note]:
        return check_data_quality(self)

    @cached_property
    def stability(self) -> StabilityReport:
        """The verdicts and the bootstrap intervals."""
        return assess_stability(self.sample)

    @property
    def findings(self) -> list[str]:
        """The Overview's sentences."""
        story = Story.from_default_label(self).list_sentences(self.stability)
        return [*self.preset_notes, *story, *summarize_fit(self)]

    def _repr_html_(self) -> str:
        """A notebook displays this."""
        return render_notebook_summary(self)

    def find_neighbors(self, row_label: Hashable, count: int = 10) -> pd.DataFrame:
        """Return the `name` and `distance` of the rows nearest in Z to the one with this index label or name."""
        return tabulate_neighbors(self, row_label, count)

    @property
    def verdicts(self) -> pd.DataFrame:
        """One row for each of the first ten unrotated components: verdict, reason."""
        return tabulate_verdicts(self, self.stability)

    def compare_groups(self, column: str) -> GroupComparison:
        """Test whether the groups that the values of `column` define differ, and whether they are separated."""
        return compare_column_groups(self.sample, column)

    def compute_adequacy(self) -> Adequacy:
        """Return KMO and Bartlett's test, or the reason why the correlation matrix is singular."""
        return assess_adequacy(self)

    def compute_reliability(self, cutoff: float = 0.3) -> Reliability:
        """Return each component's columns, those whose largest pattern coefficient reaches `cutoff`, and its alpha."""
        return assess_reliability(self, cutoff)

    def tabulate_components(self, cutoff: float = 0.3) -> pd.DataFrame:
        """Return the pattern sorted by component, with NaN below `cutoff`, communalities, variances and alphas."""
        return build_component_table(self, self.compute_reliability(cutoff), len(self.columns)).to_frame()

    @cached_property
    def associations(self) -> AssociationReport:
        return AssociationReport(self)

    def compute_associations(self, numbers: Sequence[int] | None = None) -> pd.DataFrame:
        """Return r or η² of each column outside the fit with each of `numbers`, by default the first five."""
        return (self.associations if numbers is None else AssociationReport(self, numbers)).table.copy()

    def describe_associations(self) -> str:
        """Say which columns outside the fit the first five components follow."""
        return describe_associations(self.associations)

    @cached_property
    def supplementary_scores(self) -> pd.DataFrame:
        """The excluded and the filtered rows on the kept components, or NaN for a row that a step cannot take."""
        return compute_supplementary_scores(self)

    @cached_property
    def outlier_rule(self) -> OutlierRule:
        if self.fit.split:
            return self.fit.split.rule
        if self.components.pipeline.category_blocks:
            return OutlierRule(Limits(NO_LIMIT, NO_LIMIT))
        sample, components = self.sample, self.components
        values = sample.sample_rows(get_max_sample_cells(len(self.columns))).read_observed()
        fit = fit_robust(values, self.kept, components.scaling.rule, self.population_size)
        has_q = len(fit.eigenvalues) < components.rank
        return OutlierRule.from_robust_fit(fit, sample.measure_distances(fit), has_q=has_q)

    @cached_property
    def model(self) -> Model:
        """The fit without its rows, ready to save or apply."""
        sample, components, q_distribution, t2_distribution = self.sample.inliers, self.components, None, None
        row_count, column_count = components.row_count, len(self.columns)
        if not components.pipeline.category_blocks:
            t2, q = compute_held_out_distances(sample.sample_values(), self.kept, components.scaling.rule).T
            t2_distribution = fit_t2_distribution(t2, row_count, column_count, self.kept)
            if self.kept < column_count:
                q_distribution = fit_q_distribution(q, components.eigenvalues, row_count, column_count, self.kept)
        if not (components.pipeline.imputation.imputer or self.blanks.incomplete_row_count):
            # A complete table needs no imputer until its model meets new rows.
            pipeline = add_imputer(components.pipeline, sample.used_rows, sample.used_rows.row_count)
            components = replace(components, pipeline=pipeline)
        digest = ""
        if self.source.is_in_memory:
            digest = self.schema.source.sample_frame.compute_digest(components.pipeline.input_columns)
        return Model(components, q_distribution, t2_distribution, digest, self.source.reading_options)


@dataclass(eq=False, repr=False)
class AppliedModel(Projection):
    """New rows, scored with a model's own centers and scales."""

    model: Model

    @property
    def outlier_rule(self) -> OutlierRule:
        return OutlierRule(self.model.get_limits(self.population_size))
