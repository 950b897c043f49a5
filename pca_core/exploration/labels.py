"""Row names, and categorical or continuous labels that color rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from pca_core.exploration.colors import ColorAssignments, assign_colors, resolve_colors, select_palette_levels
from pca_core.preprocessing.sentinels import subset_sentinels
from pca_core.projection import Projection
from pca_core.readers.column_names import normalize_name
from pca_core.schema.label_roles import MAX_COLORED_GROUPS, ROW_NAME, SAMPLED_ROW_COUNT, is_discrete, to_hashable
from pca_core.schema.selection import select_columns
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import format_cell, make_unique_names

BLANK, OTHER = "(blank)", "(other)"
NO_COLOR, UNASSIGNED_COLOR = -1, MAX_COLORED_GROUPS


@dataclass(frozen=True, eq=False)
class Groups:
    """A categorical label. Levels are sorted by descending size, or by value if numeric; missing values come last."""

    name: str
    codes: Indices
    names: list[str]
    colors: list[int]  # palette indices, NO_COLOR, or UNASSIGNED_COLOR until `merge_small_groups`
    is_clustering: bool = False  # clusters differ by construction, so no significance test applies

    def take(self, rows: Indices) -> Groups:
        return replace(self, codes=self.codes[rows])

    def is_member(self, names: Collection[str]) -> Mask:
        return np.isin(self.names, list(names))[self.codes]

    def merge_small_groups(self, selected: Collection[str] = (), max_count: int = MAX_COLORED_GROUPS) -> Groups:
        """Keep at most `max_count` groups, from `selected` if it is not empty, and merge the rest into OTHER.

        The kept groups have distinct colors below `max_count`. One that already has such a color keeps it.
        """
        colored = [code for code, color in enumerate(self.colors) if color != NO_COLOR]
        missing = [len(colored)] if len(colored) < len(self.names) else []
        if len(colored) <= max_count:
            colors = resolve_colors([self.colors[code] for code in colored], max_count) + [NO_COLOR] * len(missing)
            return self if colors == self.colors else replace(self, colors=colors)
        shown = [code for code in colored if not selected or self.names[code] in selected][:max_count]
        new_codes = np.full(len(self.names), len(shown))
        new_codes[shown], new_codes[missing] = range(len(shown)), len(shown) + 1
        colors = resolve_colors([self.colors[code] for code in shown], max_count)
        names = [*(self.names[code] for code in shown), OTHER, *(self.names[code] for code in missing)]
        return Groups(self.name, new_codes[self.codes], names, colors + [NO_COLOR] * (1 + len(missing)))


@dataclass(frozen=True, eq=False)
class Gradient:
    name: str
    values: Floats

    def take(self, rows: Indices) -> Gradient:
        return replace(self, values=self.values[rows])


type Labels = Groups | Gradient


def build_labels(analysis: Projection, name: str, assignments: ColorAssignments | None = None) -> Labels:
    """Return column `name` for the used rows: a `Gradient` if it is numeric and continuous, else `Groups`.

    Groups keep their colors in `assignments`, which is updated in place.
    """
    table, rows = analysis.table, analysis.used_rows.row_indices
    name = select_columns([name], table.all_names)[0]
    if name not in table.numeric_index:
        return build_groups(name, table.get_column(name), rows=rows, assignments=assignments)
    column = read_numeric_column(analysis, name)
    values = column[rows]
    if is_discrete(values[:SAMPLED_ROW_COUNT]) and is_discrete(values):
        return build_groups(name, pd.Series(column), ordered=True, rows=rows, assignments=assignments)
    return Gradient(name, values)


def read_numeric_column(analysis: Projection, name: str) -> Floats:
    """Return column `name` for all rows of the table, with NaN for blanks, sentinels and infinities."""
    table = analysis.table
    indices = table.get_indices([name])
    values = table.read_rows(np.arange(len(table.frame)), indices)[:, 0]
    sentinels = [sentinel.value for sentinel in subset_sentinels(analysis.schema.sentinels, indices)]
    return np.where(np.isfinite(values) & ~np.isin(values, sentinels), values, np.nan)


def build_groups(
    name: str,
    values: pd.Series,
    ordered: bool = False,
    rows: Indices | None = None,
    assignments: ColorAssignments | None = None,
) -> Groups:
    """Group `rows` of `values`, by default all. Colors are assigned over all `values`, so `rows` changes none."""
    codes, levels = pd.factorize(to_hashable(values), sort=ordered)
    level_names = make_unique_names(map(format_cell, levels.tolist()))
    if ordered:
        palette_levels = list(range(min(len(levels), MAX_COLORED_GROUPS)))
    else:
        palette_levels = select_palette_levels(level_names, np.bincount(codes + 1)[1:])
    level_colors = np.full(len(levels), UNASSIGNED_COLOR)
    palette_names = [level_names[level] for level in palette_levels]
    level_colors[palette_levels] = assign_colors(palette_names, {} if assignments is None else assignments)

    codes = codes if rows is None else codes[rows]
    sizes = np.bincount(codes + 1, minlength=len(levels) + 1)
    order = np.flatnonzero(sizes[1:])
    if not ordered:
        # Among groups of equal size, those with an assigned color come first.
        order = order[np.lexsort((level_colors[order], -sizes[1:][order]))]
    names, colors = [level_names[level] for level in order.tolist()], level_colors[order].tolist()
    if sizes[0]:
        names, colors = [*names, BLANK], [*colors, NO_COLOR]
    # Code -1, a missing value, selects the extra last entry.
    ranks = np.full(len(levels) + 1, len(order))
    ranks[order] = np.arange(len(order))
    return Groups(name, ranks[codes], make_unique_names(names), colors)


def has_row_names(analysis: Projection) -> bool:
    return bool(analysis.name_columns) or analysis.index.inferred_type == "string"


def get_row_names(analysis: Projection, rows: Indices | list[int], numbered: bool = False) -> list[str]:
    """Return names for the used `rows`: from the name columns, else from a string index, else their numbers."""
    return get_table_row_names(analysis.table, analysis.name_columns, analysis.used_rows.row_indices[rows], numbered)


def get_table_row_names(table: FrameSource, columns: Sequence[str], indices: Indices, numbered: bool) -> list[str]:
    """Like `get_row_names`, for `indices` into `table`, which may include unused rows."""
    parts = [table.get_column(name).iloc[indices] for name in columns]
    if not columns and table.frame.index.inferred_type == "string":
        parts = [pd.Series(table.frame.index[indices])]
    is_id = bool(columns) and columns[0] in table.numeric_index and not ROW_NAME.search(normalize_name(columns[0]))
    prefix, names = f"{columns[0]} " if is_id else "", []
    cells = (part.to_numpy(object, na_value=None).tolist() for part in parts)
    for index, *values in zip(indices.tolist(), *cells, strict=True):
        name = ", ".join([format_cell(value) for value in values if value is not None])
        suffix = f" (row {index + 1:,})" if numbered else ""
        names.append(prefix + name + suffix if name else f"Row {index + 1:,}")
    return names


def search_rows(analysis: Projection, text: str, max_count: int = 50) -> Indices:
    """Return the used rows whose number equals `text` or whose name contains it, exact matches first."""
    row_indices, text, frame_index = analysis.used_rows.row_indices, text.strip().lower(), analysis.table.frame.index
    number = re.fullmatch(r"(?:row )?(\d[\d,]{0,14})", text)
    matches = [np.flatnonzero(row_indices == int(number[1].replace(",", "")) - 1)] if number else []
    parts = [analysis.table.get_column(name) for name in analysis.name_columns]
    if text and (parts := parts or ([frame_index.to_series()] if frame_index.inferred_type == "string" else [])):
        texts = (part.iloc[row_indices].astype("str").reset_index(drop=True) for part in parts)
        names = reduce(lambda left, right: left + ", " + right, texts).str.lower()
        is_partial_match = names.str.contains(text, regex=False)
        matches = [np.flatnonzero(names == text), *matches, np.flatnonzero(is_partial_match)[:max_count]]
    return pd.unique(np.concatenate([*matches, np.empty(0, np.intp)]))[:max_count]
