"""Detect rows that may aggregate others, from either their label or their values."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.exploration.labels import get_table_row_names
from pca_core.notes import Action, Note
from pca_core.readers.column_names import normalize_name
from pca_core.schema.label_roles import GROUP_NAME
from pca_core.stats.arrays import Indices
from pca_core.utils.text import format_count, join_names

AGGREGATE_NAME = (
    r"(?i)^(?:world(?: total)?|welt|monde|(?:grand |sub-?)?total|(?:.* )?(?:ins)?gesamt|overall|mean|average"
    r"|all(?: countries| regions| others?)?|european union.*|eu ?-?\d\d.*|euro ?(?:area|zone).*|(?:non-)?oecd(?: .*)?"
    r"|.*(?:high|middle|low)[ -]income.*)$"
)
# These are aggregates in a table of countries, which is recognized by a "World" row.
REGION_NAME = (
    r"(?i)^(?:(?:north|south|latin|central|east|sub-saharan|south and central) )?(?:africa|america|asia|europe)\b"
    r"|^oceania|middle east|arab (?:world|states)|\b(?:ida|ibrd|hipc)\b|small (?:island|states)|demographic dividend"
    r"|develop(?:ed|ing) countries|human development|fragile and conflict|^organi[sz]ation"
)
COUNTRY_NAME = r"(?i)^south africa$"
MAX_NAME_COLUMNS, MAX_AGGREGATE_SHARE, MAX_CATEGORY_LEVELS = 3, 0.4, 20
MIN_SUMMED_ROWS, MAX_SUMMED_COLUMNS = 3, 12


def check_aggregate_rows(analysis: Analysis) -> Note | None:
    name_columns, indices = _find_named_aggregates(analysis)
    if len(indices):
        names = dict.fromkeys(get_table_row_names(analysis.table, name_columns, indices, numbered=False))
        text = f"By name, {format_count(len(indices), 'row')} may sum up others: {join_names(names)}."
    elif _is_last_row_a_sum(analysis):
        indices = analysis.used_rows.row_indices[-1:]
        text = f"The last row, {indices[0] + 1:,}, is the sum of those above it, but is not called a total."
    else:
        return None
    changes = {"exclude": (*analysis.recipe.exclude, *indices.tolist())}
    action = Action(f"Exclude {format_count(len(indices), 'row')}", changes)
    return Note(f"{text} A total is not comparable with its parts.", "doubt", "rows that may be totals", [action])


def _find_named_aggregates(analysis: Analysis) -> tuple[list[str], Indices]:
    table, indices = analysis.table, analysis.used_rows.row_indices
    for name in [name for name in table.all_names if name not in table.numeric_index][:MAX_NAME_COLUMNS]:
        if table.get_column(name).dtype.kind != "O" or GROUP_NAME.search(normalize_name(name)):
            continue
        labels = table.get_column(name).iloc[indices].astype("str")
        if not (is_aggregate := labels.str.contains(AGGREGATE_NAME)).any():
            continue
        if labels[is_aggregate].str.lower().eq("world").any():
            is_aggregate |= labels.str.contains(REGION_NAME) & ~labels.str.contains(COUNTRY_NAME)
        # "Average" is also a grade, in a column of a few repeated values.
        is_name_column = labels.nunique() > min(MAX_CATEGORY_LEVELS, len(labels) / 2)
        if is_name_column and is_aggregate.mean() <= MAX_AGGREGATE_SHARE:
            return [name], indices[is_aggregate.to_numpy(bool)]
    return [], indices[:0]


def _is_last_row_a_sum(analysis: Analysis) -> bool:
    row_count = analysis.used_rows.row_count
    if row_count <= MIN_SUMMED_ROWS or analysis.recipe.changes_values:
        return False
    (last,) = analysis.take_rows(np.array([row_count - 1])).read_observed()
    totals = analysis.blanks.statistics.total[:MAX_SUMMED_COLUMNS]
    return bool(np.allclose(2 * last[:MAX_SUMMED_COLUMNS], totals, rtol=1e-6, atol=0) and last.any())
