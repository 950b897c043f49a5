"""Messages that describe a refit, a recipe change or a new reading of the file."""

import dataclasses
from collections.abc import Iterable, Sequence

from pca_core.exploration.changes import RefitSummary, find_changed_fields
from pca_core.recipe import Recipe
from pca_core.utils.text import format_percent, join_items, join_quoted, quote

FIELD_NOUNS = {field.name: field.metadata["noun"] for field in dataclasses.fields(Recipe)}


def describe_refit(summary: RefitSummary | None, removed_names: Sequence[str]) -> str:
    """Return an empty string if nothing was refitted and no name was removed."""
    if summary is None:
        return _describe_removed_names(removed_names)
    first, second = summary.names
    direction = f"{first} and {second} still point the same way"
    if changed := [name for name, is_same in zip(summary.names, summary.keeps_direction, strict=True) if not is_same]:
        direction = f"{join_items(changed)} now {'points' if len(changed) == 1 else 'point'} another way"
    shares = f"from {format_percent(summary.share_before)} to {format_percent(summary.share_after)}"
    cause = f"after the {_join_field_nouns(summary.changed_fields)} changed"
    return f"Refitted {cause}: {first} went {shares}, and {direction}. {_describe_removed_names(removed_names)}".strip()


def describe_recipe_change(earlier: Recipe, later: Recipe) -> str:
    """Return a noun phrase. `flip` and `names` are omitted if other fields changed, as they may be side effects."""
    fields = find_changed_fields(earlier, later)
    primary_fields = [field for field in fields if field not in ("flip", "names")]
    return f"the change of the {_join_field_nouns(primary_fields or fields)}"


def describe_rereading(dropped_fields: Sequence[str], removed_names: Sequence[str]) -> str:
    outcome = "with your choices"
    if dropped_fields:
        outcome = f"but some of your choices of {_join_field_nouns(dropped_fields)} no longer apply, and were dropped"
    return f"The file was read again, {outcome}. {_describe_removed_names(removed_names)}".strip()


def describe_pending_model(model_name: str) -> str:
    return (
        f"{quote(model_name)} is a saved model. Upload the table that it was fitted on to reopen its analysis, "
        "or score other rows with it under Scores, Score new rows."
    )


def describe_streamed_model(model_name: str) -> str:
    return (
        f"{quote(model_name)} comes from a streamed fit, so its analysis cannot be reopened. "
        "To score rows with it, go to Scores, Score new rows."
    )


def describe_other_table(model_name: str, table_name: str) -> str:
    return (
        f"{quote(table_name)} is not the table that {quote(model_name)} was fitted on, so it was analysed afresh. "
        "To score its rows with that model, go to Scores, Score new rows."
    )


def _join_field_nouns(fields: Iterable[str]) -> str:
    return join_items(dict.fromkeys(FIELD_NOUNS[field] for field in fields))


def _describe_removed_names(names: Sequence[str]) -> str:
    if len(names) > 1:
        return f"The names {join_quoted(names)} no longer fit their components, and were removed."
    return f"The name {join_quoted(names)} no longer fits its component, and was removed." if names else ""
