"""The note under a lesson's figure: which part of the loaded table it shows, and how those values were prepared."""

from collections.abc import Collection, Sequence

from pca_core.analysis import Analysis
from pca_core.fitting.step_notes import describe_steps
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.ordinal import OrdinalStep
from pca_core.tutorial.data.datasets import Dataset
from pca_core.utils.text import format_count, join_items, quote, shorten_name

MAX_NAMED_COLUMNS, MAX_NAME_LENGTH = 2, 24


def describe_sample(title: str, analysis: Analysis, dataset: Dataset, suffix: str = "") -> str:
    """Describe `dataset` relative to the used rows and columns, which may be fewer than those of the table."""
    row_count, column_count = dataset.frame.shape
    rows_text = _format_subset(row_count, analysis.used_rows.row_count, "row")
    columns_text = _format_subset(column_count, len(analysis.columns), "column")
    source = f"{title}: {columns_text} and {rows_text} in your analysis{suffix}."
    return source + describe_preparation(analysis, dataset.names)


def describe_preparation(analysis: Analysis, names: Sequence[str]) -> str:
    """Return a sentence, with a leading space, on the steps that changed the columns `names`, or "" if none did."""
    pipeline, clauses = analysis.components.pipeline, []
    for note in describe_steps(pipeline):
        match note.kind:
            case "ordinal":
                scored_names = pipeline.get_step(OrdinalStep).scales
                clauses += _format_clause("the answers in {} were scored as numbers", names, scored_names)
            case "log":
                clauses += _format_clause("the log was taken of {}", names, pipeline.get_step(LogStep).logged_names)
            case "selection":
                pass  # changes no value
            case _:
                clauses.append(note.brief)
    statistics = analysis.blanks.statistics
    incomplete_indices = (statistics.observed_counts < statistics.row_count).nonzero()[0]
    if not {analysis.columns[index] for index in incomplete_indices}.isdisjoint(names):
        clauses.append("blanks were filled in")
    return f" Beforehand, {join_items(clauses, len(clauses))}." if clauses else ""


def _format_subset(count: int, total: int, noun: str) -> str:
    return f"the {format_count(total, noun)}" if count == total else f"{count:,} of the {format_count(total, noun)}"


def _format_clause(template: str, names: Sequence[str], changed_names: Collection[str]) -> list[str]:
    """Fill `template` with those of `names` that are in `changed_names`. Return no clause if there are none."""
    matches = [name for name in names if name in changed_names]
    if len(matches) <= MAX_NAMED_COLUMNS:
        subject = join_items(quote(shorten_name(name, MAX_NAME_LENGTH)) for name in matches)
    else:
        subject = f"{'all' if len(matches) == len(names) else f'{len(matches):,} of the'} {len(names):,} columns"
    return [template.format(subject)] if matches else []
