"""Count and describe the missing values in a pipeline's input."""

from dataclasses import dataclass, field

import numpy as np

from pca_core.notes import Action, Note
from pca_core.preprocessing.difference import DifferenceStep
from pca_core.preprocessing.imputation import DEFAULT_IMPUTER
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.column_statistics import ColumnStatistics, compute_column_statistics
from pca_core.stats.imputation import count_pairs
from pca_core.stats.noise import get_effective_row_count
from pca_core.utils.text import format_count, join_quoted

# From this share of a row's cells, the note says how much of a row was filled.
NOTABLE_BLANK_SHARE = 0.25


@dataclass(frozen=True)
class BlankSummary:
    """The usable rows before filling. Summaries of consecutive blocks add up."""

    statistics: ColumnStatistics
    dropped_row_count: int = 0
    incomplete_row_count: int = 0
    max_blanks_in_row: int = 0
    observed_pair_count: int = 0
    variable_indices: Indices | slice = field(default_factory=lambda: slice(None))  # see Pipeline.variable_indices
    unseen_levels: frozenset[str] = frozenset()  # of new rows

    def __add__(self, later: BlankSummary) -> BlankSummary:
        return BlankSummary(
            self.statistics + later.statistics,
            self.dropped_row_count + later.dropped_row_count,
            self.incomplete_row_count + later.incomplete_row_count,
            max(self.max_blanks_in_row, later.max_blanks_in_row),
            self.observed_pair_count + later.observed_pair_count,
            self.variable_indices,
            self.unseen_levels | later.unseen_levels,
        )

    @property
    def effective_row_count(self) -> int:
        """The row count for the noise line."""
        row_count, counts = self.statistics.row_count, self.statistics.observed_counts[self.variable_indices]
        if not self.incomplete_row_count:
            return row_count
        return min(get_effective_row_count(int(counts.sum()), self.observed_pair_count, len(counts)), row_count)


def summarize_blanks(pipeline: Pipeline, block: Floats) -> BlankSummary:
    block = pipeline.clean(block)
    is_missing = np.isnan(block)
    is_usable = pipeline.imputation.find_usable_rows(is_missing)
    variables = pipeline.variable_indices if pipeline.category_blocks else slice(None)
    blank_counts = np.count_nonzero(is_missing[:, variables], axis=1)[is_usable]
    return BlankSummary(
        compute_column_statistics(block if is_usable.all() else block[is_usable]),
        dropped_row_count=len(block) - len(blank_counts),
        incomplete_row_count=int(np.count_nonzero(blank_counts)),
        max_blanks_in_row=int(blank_counts.max(initial=0)),
        observed_pair_count=count_pairs(len(pipeline.variable_indices) - blank_counts),
        variable_indices=variables,
    )


def describe_blanks(pipeline: Pipeline, blanks: BlankSummary) -> list[Note]:
    step, column_count, notes = pipeline.imputation, len(pipeline.variable_indices), []
    if levels := sorted(blanks.unseen_levels):
        brief = (
            f"{format_count(len(levels), 'level')} that the model has not seen {'was' if len(levels) == 1 else 'were'}"
        )
        notes.append(Note(f"{brief} read as blank: {join_quoted(levels, 10)}.", "blanks", f"{brief} read as blank"))
    if cell_count := int(blanks.statistics.missing_counts[blanks.variable_indices].sum()):
        method_text = "from the other columns" if step.imputer else "with the column’s mean"
        brief = f"{format_count(cell_count, 'blank cell')} in {format_count(blanks.incomplete_row_count, 'row')}"
        brief += f" {'was' if cell_count == 1 else 'were'} filled {method_text}"
        if step.imputer:
            text = f"{brief}. Such estimates follow the components, which therefore look stronger than they are."
        elif step.method.fit_imputer:
            text = f"{brief}, as the other columns predict no better. This pulls those rows towards the centre."
        else:
            text = f"{brief}. This pulls those rows towards the centre, wherever they belong."
        if blanks.max_blanks_in_row > max(NOTABLE_BLANK_SHARE * column_count, 1):
            text += f" The emptiest row lacks {blanks.max_blanks_in_row:,} of its {column_count:,} values."
        notes.append(Note(text, "blanks", brief, [Action("Drop these rows", {"missing": "drop"})]))
    if row_count := blanks.dropped_row_count:
        is_by_choice = step.method.drops_incomplete_rows
        cause = "blanks" if is_by_choice else "no values"
        if pipeline.find_step(DifferenceStep):
            cause = "blanks or no earlier row" if is_by_choice else "no change to measure"
        rows = f"{format_count(row_count, 'row')} with {cause}"
        brief = f"{rows} {'was' if row_count == 1 else 'were'} dropped"
        actions = [Action("Fill instead", {"missing": DEFAULT_IMPUTER})] if is_by_choice else []
        notes.append(Note(f"{brief}, leaving {blanks.statistics.row_count:,}.", "blanks", brief, actions))
    return notes
