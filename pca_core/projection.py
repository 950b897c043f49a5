"""A source's rows on some components: the labeled results that fitted and new rows share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add, attrgetter
from typing import Self

import numpy as np
import pandas as pd

from pca_core.components import Components
from pca_core.decomposition.outlier_rule import OutlierRule
from pca_core.decomposition.robust import RobustFit
from pca_core.errors import DataError, InvalidRowError
from pca_core.features import prepare_new_rows
from pca_core.notes import Note
from pca_core.preprocessing.blanks import BlankSummary, describe_blanks, summarize_blanks
from pca_core.preprocessing.categories import CategoryStep
from pca_core.preprocessing.feature_selection import SelectionStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.recipe import Recipe
from pca_core.schema.label_roles import KeyChoices
from pca_core.schema.table_schema import TableSchema
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.categories import build_reduced_scaling
from pca_core.stats.noise import count_above, simulate_null_eigenvalues
from pca_core.stats.outliers import compute_t2_and_q
from pca_core.utils.text import join_quoted

MEASURES = ("loadings", "pattern", "weights", "contributions", "cos²")
SAMPLE_CELLS = 12_000_000


@dataclass(eq=False, repr=False)
class Projection:
    """Each result is computed on first use. A stream is read again for every result with one row per input row."""

    components: Components
    source: Source  # the input
    features: Source  # the input as the pipeline reads it
    row_subset: FrameSource | None = field(default=None, kw_only=True)  # overrides `used_rows`
    _robust_distances: tuple[RobustFit, Floats] | None = field(default=None, init=False)

    @property
    def recipe(self) -> Recipe:
        return self.components.recipe

    @property
    def kept(self) -> int:
        return self.components.kept

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the used columns."""
        return self.components.columns

    @cached_property
    def schema(self) -> TableSchema:
        return TableSchema(self.source, key_choices=KeyChoices.resolve_present(self.recipe, self.source.all_names))

    @property
    def name_columns(self) -> tuple[str, ...]:
        """The columns that name the used rows."""
        return self.schema.label_roles.row_names

    @property
    def available_count(self) -> int:
        """How many components can be projected on."""
        return self.components.vectors.shape[1]

    @property
    def selected_count(self) -> int:
        """How many components the retention rule asked for."""
        return self.kept

    @property
    def has_q(self) -> bool:
        return self.kept < self.components.pipeline.dimension_count

    def extend_components(self, numbers: Sequence[int]) -> Components:
        """Return the components, with the vectors of `numbers` if they can be computed."""
        return self.components

    @property
    def noise_line(self) -> Floats:
        """For each component, the eigenvalue that unrelated columns exceed one time in twenty."""
        scaling = build_reduced_scaling(self.components.scaling, self.components.pipeline.category_blocks)
        return simulate_null_eigenvalues(self.components.row_count, scaling)

    @property
    def above_noise(self) -> int:
        return count_above(self.components.eigenvalues, self.noise_line)

    @cached_property
    def blanks(self) -> BlankSummary:
        if self.source.is_in_memory:
            pipeline = self.components.pipeline
            blanks = self.features.reduce(partial(summarize_blanks, pipeline), self.column_indices)
            step = pipeline.find_step(CategoryStep)
            return replace(blanks, unseen_levels=step.find_unseen_levels(self.table.get_column)) if step else blanks
        return reduce(add, self.map_blocks(attrgetter("blanks")))

    @property
    def preparation_notes(self) -> list[Note]:
        return describe_blanks(self.components.pipeline, self.blanks)

    @property
    def notes(self) -> list[Note]:
        """How the file was read, and what was omitted, imputed or flagged."""
        reading_notes = [Note(text, "reading") for text in self.source.reading_notes]
        return reading_notes + [Note(text, "metadata") for text in self.source.metadata_notes] + self.preparation_notes

    @cached_property
    def variance(self) -> pd.DataFrame:
        """Every component, unrotated: eigenvalue, std_dev, share, cumulative."""
        eigenvalues = self.components.eigenvalues
        names = self.components.get_unrotated_names(range(1, len(eigenvalues) + 1))
        return _tabulate_variance(eigenvalues, np.cumsum(eigenvalues)[-1], names)

    @cached_property
    def rotated_variance(self) -> pd.DataFrame | None:
        """The kept components after rotation, with the columns of `variance`. None without a rotation."""
        if self.components.rotation is None:
            return None
        numbers, total = self.components.kept_numbers, self.components.eigenvalues.sum()
        variances = self.components.get_shares(numbers) * total
        return _tabulate_variance(variances, total, self.components.get_names(numbers))

    @property
    def kept_share(self) -> float:
        return float(self.variance["cumulative"].iloc[self.kept - 1])

    @cached_property
    def weights(self) -> pd.DataFrame:
        return self.get_measure("weights")

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """Each column's correlation with each component: under an oblique rotation, the structure matrix."""
        return self.get_measure("loadings")

    @cached_property
    def pattern(self) -> pd.DataFrame:
        """Each column's standardized regression coefficients on the components: `loadings`, unless they correlate."""
        return self.get_measure("pattern")

    @cached_property
    def component_correlations(self) -> pd.DataFrame:
        """The correlations of the scores: the identity matrix, unless the rotation is oblique."""
        numbers = self.components.kept_numbers
        names = self.components.get_names(numbers)
        return pd.DataFrame(self.components.get_correlations(numbers), index=names, columns=names)

    @cached_property
    def communalities(self) -> pd.Series:
        """The share of each column's variance that the kept components reproduce."""
        shares = np.vecdot(self.pattern.to_numpy(), self.loadings.to_numpy())
        return pd.Series(np.clip(shares, 0, 1), index=self.column_labels)

    @property
    def distinct_measures(self) -> list[str]:
        """MEASURES, without the pattern if it equals the loadings."""
        return [kind for kind in MEASURES if kind != "pattern" or self.components.is_oblique]

    @property
    def column_contributions(self) -> pd.DataFrame:
        """The contributions of the table's columns to the kept components: a category's is the sum of its levels'."""
        origins = self.components.pipeline.origins
        names = [origins.get(name, name) for name in self.columns]
        return self.get_measure("contributions").groupby(np.array(names), sort=False).sum()

    def get_measure(self, kind: str, numbers: Sequence[int] | None = None) -> pd.DataFrame:
        """Return one of MEASURES, as used columns by components. `numbers` defaults to the kept ones."""
        numbers = self.components.kept_numbers if numbers is None else numbers
        components = self.extend_components(numbers)
        match kind:
            case "loadings":
                values = components.get_loadings(numbers)
            case "pattern":
                values = components.get_pattern(numbers)
            case "weights":
                values = components.get_weights(numbers)
            case "cos²":
                values = components.get_loadings(numbers) ** 2
            case "contributions":
                squares = components.get_directions(numbers) ** 2
                values = squares / squares.sum(axis=0)
            case _:
                raise DataError(f"The measure is {kind!r}, but must be one of {join_quoted(MEASURES)}.")
        return pd.DataFrame(values, index=self.column_labels, columns=components.get_names(numbers), copy=False)

    @cached_property
    def column_labels(self) -> pd.Index:
        return self.source.get_column_labels(self.columns)

    @cached_property
    def column_indices(self) -> Indices:
        return self.features.get_indices(self.columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.project(self.components.kept_numbers)

    def project(self, numbers: Sequence[int]) -> pd.DataFrame:
        """Return the scores on any components, kept or not, numbered from 1."""
        numbers = list(numbers)
        return self._concatenate_blocks(partial(_project_block, self.extend_components(numbers), numbers))

    def prepared(self) -> pd.DataFrame:
        """Return the used rows and columns after every step but the scaling."""
        return self._concatenate_blocks(partial(_map_columns, np.asarray))

    def rebuilt(self) -> pd.DataFrame:
        """Return the table as the kept components reproduce it: in its own units if every step has an inverse."""
        return self._concatenate_blocks(partial(_map_columns, self.components.reconstruct))

    @property
    def population_size(self) -> int:
        """The row count that the outlier limits allow for. Of a stream, it is an estimate."""
        return self.used_rows.row_count if self.source.is_in_memory else self.source.estimate_row_count()

    @property
    def outlier_rule(self) -> OutlierRule:
        raise NotImplementedError("A block of a stream takes its rule from the whole result.")

    def outliers(self) -> pd.DataFrame:
        """Return t2, q, and the `unusual` and `outlier` flags, which for fitted rows rest on a robust fit."""
        return self._concatenate_blocks(partial(Projection.classify_rows, rule=self.outlier_rule))

    @property
    def can_omit_rows(self) -> bool:
        """Whether some row may have no scores. A stream of new rows may lose some in any block."""
        return not self.source.is_in_memory or self.blanks.dropped_row_count > 0

    @property
    def excluded_rows(self) -> Sequence[int]:
        return ()

    @property
    def rejected_row_count(self) -> int:
        """How many outliers a robust fit scored without fitting them."""
        return 0

    @property
    def filtered_rows(self) -> Indices:
        """The rows that fail the Recipe's conditions, which apply to no new rows."""
        return np.empty(0, np.intp)

    @property
    def carried_columns(self) -> list[str]:
        """The columns that exports keep beside the scores."""
        pipeline, source = self.components.pipeline, self.source
        omitted = {*pipeline.table_columns, *self.schema.key_choices.ignored}
        if pipeline.find_step(SelectionStep):
            # The fit left out thousands of constant columns, which are no labels.
            omitted |= source.numeric_index.keys() - {*source.label_columns, *self.schema.key_choices.roles}
        return [name for name in source.all_names if name not in omitted]

    def map_blocks[Value](self, task: Callable[[Projection], Value]) -> Iterator[Value]:
        """Yield the result of `task` for each block of rows, in order. A table in memory is one block."""
        if self.source.is_in_memory:
            yield task(self)
            return
        total: BlankSummary | None = None
        for outcome in self.source.map_frames(partial(_run_block_task, self.components, task)):
            if isinstance(outcome, InvalidRowError):
                raise outcome.add_offset(total.statistics.row_count + total.dropped_row_count if total else 0)
            value, blanks = outcome
            total = total + blanks if total else blanks
            yield value
        # Cache `blanks`, which would otherwise need another pass.
        if total:
            vars(self).setdefault("blanks", total)

    def _concatenate_blocks(self, task: Callable[[Projection], pd.DataFrame]) -> pd.DataFrame:
        if self.source.is_in_memory:
            return task(self)
        return pd.concat(self.map_blocks(task), ignore_index=not self.source.has_row_names)

    # The members below need the rows in memory.

    @property
    def table(self) -> FrameSource:
        """The whole input."""
        return self.source.require_rows("Access to single rows")

    @cached_property
    def used_rows(self) -> FrameSource:
        """The part of `table` that has scores."""
        return self.row_subset or self._select_used_rows()

    def _select_used_rows(self) -> FrameSource:
        rows = self.features.require_rows("Access to single rows")
        return select_usable_rows(rows, self.components.pipeline) if self.blanks.dropped_row_count else rows

    @cached_property
    def index(self) -> pd.Index:
        """The input's index, for the used rows."""
        index = self.table.frame.index
        return index if self.used_rows.row_count == len(index) else index[self.used_rows.row_indices]

    def take_rows(self, rows: Indices) -> Self:
        """Narrow to `rows`, which are indices among the used rows."""
        return replace(self, row_subset=self.used_rows.take_rows(rows))

    def sample_rows(self, max_cells: int) -> Self:
        """Narrow to a seeded sample of the used rows."""
        return replace(self, row_subset=self.used_rows.sample(len(self.columns), max_cells))

    def read_input(self, names: Sequence[str]) -> Floats:
        """Return the used rows of these numeric columns, before any step but the encoders."""
        table = self.schema.source.sample_frame
        return table.read_rows(self.used_rows.row_indices, table.get_indices(names))

    def read_observed(self) -> Floats:
        """Return the used rows before imputation, with NaN for each blank."""
        return self.components.pipeline.clean(self.used_rows.read_values(self.column_indices))

    def sample_values(self, max_cells: int = SAMPLE_CELLS) -> Floats:
        """Return the prepared values of the used rows, or of a seeded sample if they exceed `max_cells`."""
        rows = self.used_rows.sample(len(self.columns), max_cells)
        return self.components.pipeline.transform(rows.read_values(self.column_indices))

    def map_values(self, task: Callable[[Floats], Floats], width: int) -> Floats:
        """Stack the results of `task`, which returns `width` numbers for each row of a prepared block."""
        pipeline = self.components.pipeline
        return self.used_rows.transform(lambda block: task(pipeline.transform(block)), self.column_indices, width)

    def classify_rows(self, rule: OutlierRule) -> pd.DataFrame:
        (t2, q), (unusual, outlier) = self._distances.T, rule.classify(self.measure_distances(rule.robust_fit))
        return pd.DataFrame({"t2": t2, "q": q, "unusual": unusual, "outlier": outlier}, index=self.index)

    def measure_distances(self, fit: RobustFit | None) -> Floats:
        """Return each used row's T² and Q: under the robust `fit`, or else under the components."""
        if not fit:
            return self._distances
        if not self._robust_distances or self._robust_distances[0] is not fit:
            clean, columns = self.components.pipeline.clean, self.column_indices
            distances = self.used_rows.transform(lambda block: fit.compute_distances(clean(block)), columns, 2)
            self._robust_distances = fit, distances
        return self._robust_distances[1]

    @cached_property
    def _distances(self) -> Floats:
        scaling = self.components.scaling
        vectors, eigenvalues = self.components.vectors[:, : self.kept], self.components.eigenvalues[: self.kept]
        distances = self.map_values(lambda block: compute_t2_and_q(scaling.transform(block), vectors, eigenvalues), 2)
        if not self.has_q:
            distances[:, 1] = 0
        return distances


def select_usable_rows(rows: FrameSource, pipeline: Pipeline) -> FrameSource:
    columns, find_usable_rows = rows.get_indices(pipeline.columns), pipeline.imputation.find_usable_rows
    masks = rows.reduce(lambda block: [find_usable_rows(np.isnan(pipeline.clean(block)))], columns)
    return rows.take_rows(np.flatnonzero(np.concatenate(masks)))


def _run_block_task[Value](
    components: Components, task: Callable[[Projection], Value], frame: pd.DataFrame
) -> tuple[Value, BlankSummary] | InvalidRowError:
    """An invalid row is returned, as only the caller knows how many rows precede this block."""
    table = FrameSource(frame)
    try:
        block = Projection(components, table, prepare_new_rows(components.pipeline, table))
        blanks = block.blanks
    except InvalidRowError as error:
        return error
    return task(block), blanks


def _project_block(components: Components, numbers: list[int], block: Projection) -> pd.DataFrame:
    project = partial(components.scaling.project, weights=components.get_weights(numbers))
    values = block.map_values(project, len(numbers))
    return pd.DataFrame(values, index=block.index, columns=components.get_names(numbers), copy=False)


def _map_columns(task: Callable[[Floats], Floats], block: Projection) -> pd.DataFrame:
    values = block.map_values(task, len(block.columns))
    return pd.DataFrame(values, index=block.index, columns=block.column_labels, copy=False)


def _tabulate_variance(eigenvalues: Floats, total: float, names: list[str]) -> pd.DataFrame:
    shares = {"share": eigenvalues / total, "cumulative": np.cumsum(eigenvalues) / total}
    # The variance credited to an oblique component can be negative.
    std_devs = np.sqrt(np.where(eigenvalues < 0, np.nan, eigenvalues))
    return pd.DataFrame({"eigenvalue": eigenvalues, "std_dev": std_devs, **shares}, index=names)
