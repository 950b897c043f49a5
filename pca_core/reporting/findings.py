"""Summaries of the fit, and of the rows and columns omitted from it."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.exploration.labels import get_table_row_names
from pca_core.projection import Projection
from pca_core.utils.text import format_count, format_percent, join_items
lazy from pca_core.reporting import tables
lazy from pca_core.reporting.templating import render_template

MAX_NAMED_ROWS, MAX_NOTEBOOK_COMPONENTS = 50, 10


def summarize_fit(result: Projection) -> list[str]:
    """Return sentences on the retained variance, and on every row and column that is omitted from the fit."""
    components, kept = result.components, result.kept
    (first, second), shares = components.get_names([1, 2]), components.get_shares([1, 2])
    omissions = [note.brief for note in result.preparation_notes if note.kind == "left out"]
    clauses = [note.brief for note in result.preparation_notes if note.brief and note.kind != "left out"]
    if omissions:
        clauses.insert(bool(result.filtered_rows.size), f"left out {join_items(omissions, len(omissions))}")
    text = "; ".join(clauses) or "nothing was left out or filled"
    columns, rows = (
        format_count(len(components.pipeline.variable_indices), "column"),
        format_count(components.row_count, "row"),
    )
    # An oblique component's share counts only part of what it has in common with the others.
    verb = "accounts for" if components.is_oblique else "alone holds"
    return [
        f"{format_count(kept, 'component')} {'holds' if kept == 1 else 'hold'} {format_percent(result.kept_share)} of "
        f"the variance in {columns} and {rows}.",
        f"{first} {verb} {format_percent(shares[0])}, and {second} {format_percent(shares[1])}.",
        f"{text[0].upper()}{text[1:]}.",
    ]


def render_notebook_summary(result: Analysis) -> str:
    variance = tables.format_variance(result.variance.iloc[:MAX_NOTEBOOK_COMPONENTS])
    formatted = variance.apply(lambda column: column.map(format_percent if "hare" in column.name else "{:.4g}".format))
    return render_template(
        "notebook.html.j2", findings=result.findings, table=tables.format_html(formatted.reset_index())
    )


def describe_omitted_rows(analysis: Analysis) -> list[str]:
    """Name the rows that the user excluded, and those that were dropped for their blanks."""
    table, excluded = analysis.table, np.array(analysis.recipe.exclude, np.intp)
    accounted = np.concatenate([analysis.used_rows.row_indices, excluded, analysis.filtered_rows])
    dropped, name_columns = np.delete(np.arange(table.row_count), accounted), analysis.schema.label_roles.row_names
    sentences = []
    for heading, indices in (
        ("Excluded", excluded),
        ("Dropped" if analysis.recipe.difference else "Dropped for blanks", dropped),
    ):
        if len(indices):
            names = get_table_row_names(table, name_columns, indices[:MAX_NAMED_ROWS], numbered=True)
            if len(indices) > MAX_NAMED_ROWS:
                names.append(f"{len(indices) - MAX_NAMED_ROWS:,} more")
            sentences.append(f"{heading}: {join_items(names, len(names))}.")
    return sentences
