"""The roles that a user can give a column, as Recipe fields."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from pca_core.analysis import Analysis
from pca_core.recipe import Recipe
from pca_core.schema.default_scales import find_table_scales
from pca_core.schema.label_roles import to_hashable
from pca_core.schema.selection import select_columns
from pca_core.schema.times import parse_times
from pca_core.utils.text import format_cell

ROLES = MEASUREMENT, LABEL, ROW_NAME, TIME, IGNORED = "measurement", "label", "row name", "time", "ignored"
MAX_LISTED_VALUES = 500


def get_roles(analysis: Analysis) -> dict[str, str]:
    """A measurement need not be fitted: it may be constant, or not among the most variable."""
    recipe, schema, names = analysis.recipe, analysis.schema, analysis.source.all_names
    chosen = set(select_columns(recipe.columns or ["*"], names)) - set(select_columns(recipe.without, names))
    chosen = (chosen & schema.source.numeric_index.keys()) - schema.roles.keys()
    roles = {name: MEASUREMENT if name in chosen else LABEL for name in names}
    roles |= dict.fromkeys(schema.label_roles.row_names, ROW_NAME)
    if time := schema.label_roles.time:
        roles[time] = TIME
    roles |= dict.fromkeys(schema.key_choices.ignored, IGNORED)
    return roles | dict.fromkeys(analysis.components.pipeline.table_columns, MEASUREMENT)


def assign_role(analysis: Analysis, recipe: Recipe, name: str, role: str) -> Recipe:
    """Return `recipe`, with `role` for the column `name` of the analysis' table."""
    table, keys = analysis.table, analysis.schema.label_roles

    def remove_from(selectors: list[str]) -> list[str]:
        matches = select_columns(selectors, table.all_names)
        return [match for match in matches if match != name] if name in matches else selectors

    without, ignore = remove_from([*recipe.without]), remove_from([*recipe.ignore])
    columns, ordinal, categorical = recipe.columns, dict(recipe.ordinal), remove_from([*recipe.categorical])
    if role == MEASUREMENT:
        if name not in analysis.schema.source.numeric_index:
            if scale := find_table_scales(table).get(name):
                ordinal[name] = scale
            else:
                categorical.append(name)
        if columns is not None or analysis.schema[name].reason:
            columns = (*(columns or ["*"]), name)
    elif name in analysis.schema.source.numeric_index:
        without.append(name)
    elif columns:
        columns = [selector for selector in columns if selector != name]
    if role == TIME:
        parse_times(table.get_column(name), name)
    time = name if role == TIME else "" if name == keys.time else recipe.time
    row_names = recipe.row_names
    if role in (ROW_NAME, TIME) or name in keys.row_names:
        time_column = keys.time if time is None else time
        parts = [part for part in keys.row_names if part not in (name, keys.time)] + (
            [name] if role == ROW_NAME else []
        )
        row_names = [*parts, *([time_column] if time_column and _has_duplicates(analysis, parts) else [])]
    ignore += [name] if role == IGNORED else []
    recipe = replace(recipe, columns=columns, without=without, ordinal=ordinal, categorical=categorical)
    return replace(recipe, ignore=ignore, time=time, row_names=row_names)


def assign_roles(analysis: Analysis, recipe: Recipe, roles: Mapping[int, str]) -> Recipe:
    """`roles` is keyed by the column's index in the table."""
    for index, role in roles.items():
        recipe = assign_role(analysis, recipe, analysis.table.all_names[index], role)
    return recipe


def _has_duplicates(analysis: Analysis, names: list[str]) -> bool:
    columns = {name: to_hashable(analysis.table.get_column(name)).array for name in names}
    return not names or bool(pd.DataFrame(columns).duplicated().any())


def list_distinct_values(analysis: Analysis, *names: str) -> list[str]:
    """Return the values of these columns as sorted text, or none if there are more than MAX_LISTED_VALUES."""
    values: dict[str, None] = {}
    for name in names:
        if len(distinct := to_hashable(analysis.table.get_column(name)).dropna().drop_duplicates()) > MAX_LISTED_VALUES:
            return []
        values |= dict.fromkeys(map(format_cell, distinct.sort_values().tolist()))
    return list(values)
