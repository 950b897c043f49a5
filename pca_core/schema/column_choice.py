"""Select the columns to fit, with a note for each omitted column."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pca_core.errors import DataError, TooFewColumnsError
from pca_core.notes import Action, Note
from pca_core.recipe import Recipe
from pca_core.schema.profile import MIN_COLUMNS
from pca_core.schema.selection import select_columns
from pca_core.schema.table_schema import TableSchema
from pca_core.sources.base import Source
from pca_core.stats.arrays import Indices
from pca_core.utils.text import format_count, join_items, join_quoted, quote, shorten_name


class OmissionReason(NamedTuple):
    explanation: str
    can_undo: bool = True


REASONS = {
    "ID": OmissionReason("An ID, or a column that counts up by one, tells the rows apart but does not describe them."),
    "date": OmissionReason("A date says when a row was recorded, and is not a measurement of it."),
    "label": OmissionReason("A label is what the components may explain, so it must not help to make them."),
    "row name": OmissionReason("It names the rows."),
    "ignored": OmissionReason("It is used nowhere.", can_undo=False),
    "mostly empty": OmissionReason("More than half of the values would have to be made up."),
    "empty": OmissionReason("There are no values.", can_undo=False),
    "constant": OmissionReason("A column that never changes has no variance to share.", can_undo=False),
}


def choose_columns(schema: TableSchema, recipe: Recipe) -> tuple[Indices, list[Note]]:
    """A column selected by name is used regardless of its role. Patterns and ranges select only measurements."""
    source = schema.source
    explicit_names = set(recipe.columns or ())
    requested = source.all_names if recipe.columns is None else select_columns(recipe.columns, source.all_names)
    requested = list(dict.fromkeys([*requested, *schema.indicators])) if schema.indicators else requested
    if without := {
        *select_columns(recipe.without, source.all_names),
        *schema.indicators.keys() & schema.key_choices.ignored,
    }:
        requested = [name for name in requested if name not in without]
    if schema.indicators:
        requested = [feature for name in requested for feature in schema.indicators.get(name, [name])]
        explicit_names.update(*schema.indicators.values())
    if requested is source.numeric_names:
        columns, text_names = np.arange(len(requested)), []
    else:
        text_names = [name for name in requested if name not in source.numeric_index]
        columns = source.get_indices(name for name in requested if name in source.numeric_index)
    if invalid := [name for name in text_names if name in explicit_names]:
        raise DataError(
            f"The values of {join_quoted(invalid)} are not numbers. Fit them as categories, or use them as labels."
        )

    omitted: dict[str, list[str]] = {}
    for column in columns[np.isin(columns, source.get_indices(schema.reasons))].tolist():
        reason = schema.reasons[name := source.numeric_names[column]]
        if name not in explicit_names or not REASONS[reason].can_undo:
            omitted.setdefault(reason, []).append(name)
    notes = [describe_omission(reason, omitted[reason], recipe) for reason in REASONS if reason in omitted]
    notes += _describe_unselected(source, columns, schema.indicators)
    columns = columns[~np.isin(columns, source.get_indices(name for names in omitted.values() for name in names))]
    check_column_count(len(columns), notes)
    return columns, notes


def _describe_unselected(source: Source, selected: Indices, indicators: Mapping[str, Sequence[str]]) -> list[Note]:
    """Return notes on the numeric columns that the Recipe omits, and on every text column."""
    notes = []
    origins = {feature: name for name, features in indicators.items() for feature in features}
    unselected = (source.numeric_names[column] for column in np.delete(np.arange(len(source.numeric_names)), selected))
    if names := list(dict.fromkeys(origins.get(name, name) for name in unselected if name not in indicators)):
        brief = f"{format_count(len(names), 'column')} by choice"
        undo = Action("Use all measurements", {"columns": None, "without": ()})
        notes.append(Note(f"Left out {brief}: {join_quoted(names)}.", "left out", brief, [undo]))
    if names := [name for name in source.all_names if name not in source.numeric_index and name not in indicators]:
        text = f"Not numbers, and so used only as labels or names: {join_quoted(names)}."
        notes.append(Note(text, "left out", format_count(len(names), "text column")))
    return notes


def describe_omission(reason: str, names: Sequence[str], recipe: Recipe) -> Note:
    explanation, can_undo = REASONS[reason]
    actions = [Action("Use anyway", {"columns": (*(recipe.columns or ("*",)), *names)})] if can_undo else []
    count_text = format_count(len(names), "column")
    subject = quote(names[0]) if len(names) == 1 else f"{count_text}, {join_quoted(names)}"
    brief = join_items(shorten_name(name, 30) for name in names) if len(names) <= 2 else count_text
    return Note(f"Left out {subject} ({reason}). {explanation}", "left out", f"{brief} ({reason})", actions)


def check_column_count(column_count: int, notes: Sequence[Note]) -> None:
    if column_count < MIN_COLUMNS:
        remaining = f"{column_count} {'is' if column_count == 1 else 'are'} left"
        message = f"PCA needs at least {MIN_COLUMNS} numeric columns that vary, and {remaining}. Choose more columns."
        raise TooFewColumnsError(" ".join([message, *notes]))
