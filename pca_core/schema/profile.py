"""The first pass over a table: the statistics, sentinels and role of each numeric column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from pca_core.errors import DataError, TooFewColumnsError
from pca_core.limits import MAX_SMALLER_SIDE
from pca_core.preprocessing.categories import CategoryStep
from pca_core.preprocessing.conditions import describe_conditions
from pca_core.preprocessing.sentinels import MissingValueSentinel, compute_masked_statistics
from pca_core.preprocessing.step import Encoder
from pca_core.recipe import Recipe
from pca_core.schema.encoding import encode_table
from pca_core.schema.label_roles import KeyChoices
from pca_core.schema.roles import Role, find_roles
from pca_core.schema.row_filter import filter_rows
from pca_core.schema.selection import select_columns
from pca_core.schema.sentinel_detection import find_sentinels
from pca_core.schema.table_schema import TableSchema
from pca_core.sources.base import HEAD_ROWS, AdditiveTuple, Source
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.column_statistics import ColumnStatistics, compute_column_statistics
from pca_core.stats.moments import Moments, compute_moments
from pca_core.utils.text import format_count, join_quoted

MIN_ROWS, MIN_COLUMNS = 3, 2


@dataclass(frozen=True, eq=False)
class Profile:
    """Covers every numeric column and ignores exclusions, so that neither choice changes a role.

    Roles and sentinels come from the whole table, and the statistics from the rows that meet the conditions.
    """

    source: Source  # with the encoders' features
    rows: Source  # those that meet the conditions
    encoders: tuple[Encoder, ...]
    key_choices: KeyChoices
    raw_statistics: ColumnStatistics
    statistics: ColumnStatistics  # with the sentinels masked
    sentinels: list[MissingValueSentinel]
    suspected_sentinels: list[MissingValueSentinel]  # not masked
    roles: dict[int, Role]
    moments: Moments | None  # of the raw values, if the fit was likely to need them

    @cached_property
    def schema(self) -> TableSchema:
        statistics, names = self.statistics, self.source.numeric_names
        is_mostly_empty = statistics.missing_counts * 2 > statistics.row_count
        # A later reason overrides an earlier one.
        reasons: dict[int, str] = dict.fromkeys(np.flatnonzero(is_mostly_empty).tolist(), "mostly empty") | self.roles
        reasons |= dict.fromkeys(np.flatnonzero(statistics.is_constant).tolist(), "constant")
        reasons |= dict.fromkeys(np.flatnonzero(statistics.observed_counts == 0).tolist(), "empty")
        roles = {names[column]: role for column, role in self.roles.items()}
        reasons_by_name = {names[column]: reason for column, reason in reasons.items()}
        indicators = next((step.feature_names for step in self.encoders if isinstance(step, CategoryStep)), {})
        return TableSchema(self.source, roles, reasons_by_name, self.sentinels, self.key_choices, indicators)


def compute_profile(source: Source, recipe: Recipe) -> Profile:
    if source.row_count is not None:
        check_row_count(source.row_count)
    if recipe.where:
        source.require_rows("Choosing rows by a condition")
    key_choices = KeyChoices.resolve(recipe, source.all_names)
    source, encoders = encode_table(source, recipe)
    if not source.numeric_names:
        raise TooFewColumnsError(
            f"The table has no numeric columns: {join_quoted(source.all_names) or 'it has none'}. "
            "If it should have, check the separator, the decimal mark and the header row."
        )
    if recipe.columns is None:
        _reject_correlation_matrix(source)
    all_columns = np.arange(len(source.numeric_names))
    if (shift := _estimate_shift(source, recipe)) is None:
        raw, moments = source.reduce(compute_column_statistics, all_columns), None
    else:
        raw, moments = source.reduce(partial(_compute_statistics_and_moments, shift), all_columns)
    check_row_count(raw.row_count)
    roles = find_roles(source.numeric_names, source.head, raw, source.label_columns)
    encoded_names = {name for encoder in encoders for names in encoder.feature_names.values() for name in names}
    roles = {column: role for column, role in roles.items() if source.numeric_names[column] not in encoded_names}
    roles |= {
        source.numeric_index[name]: role for name, role in key_choices.roles.items() if name in source.numeric_index
    }
    exempt_names = (
        set(select_columns(recipe.keep_codes, source.all_names)) & source.numeric_index.keys() | encoded_names
    )
    id_columns = [column for column, role in roles.items() if role == "ID"]
    exempt = np.array([*source.get_indices(exempt_names), *id_columns], np.intp)
    sentinels, suspected = find_sentinels(source, raw, exempt)
    for selector, value in recipe.sentinel_pairs:
        matches = select_columns([selector], source.all_names)
        names = [name for name in matches if name in source.numeric_index and name not in exempt_names]
        sentinels.append(MissingValueSentinel(value, source.get_indices(names)))
    rows = source
    if recipe.where:
        rows = filter_rows(source.require_rows("Filtering"), recipe.where, sentinels)
        check_row_count(rows.row_count, f" where {describe_conditions(recipe.where)}", " Widen the conditions.")
        raw = rows.reduce(compute_column_statistics, all_columns)
    masked = rows.reduce(partial(compute_masked_statistics, sentinels), all_columns) if sentinels else raw
    return Profile(source, rows, encoders, key_choices, raw, masked, sentinels, suspected, roles, moments)


def replace_sentinels(profile: Profile, columns: Indices, saved: Sequence[MissingValueSentinel]) -> Profile:
    """Replace the sentinels detected in `columns` with `saved`, whose indices are relative to `columns`."""
    sentinels = [replace(sentinel, columns=np.setdiff1d(sentinel.columns, columns)) for sentinel in profile.sentinels]
    sentinels += [replace(sentinel, columns=columns[sentinel.columns]) for sentinel in saved]
    if not (sentinels := [sentinel for sentinel in sentinels if len(sentinel.columns)]):
        return replace(profile, sentinels=[], statistics=profile.raw_statistics)
    all_columns = np.arange(len(profile.source.numeric_names))
    statistics = profile.rows.reduce(partial(compute_masked_statistics, sentinels), all_columns)
    return replace(profile, sentinels=sentinels, statistics=statistics)


def check_row_count(row_count: int, qualifier: str = "", advice: str = "") -> None:
    if row_count < MIN_ROWS:
        rows = format_count(row_count, "row")
        raise DataError(f"PCA needs at least {MIN_ROWS} rows, and the table has {rows}{qualifier}.{advice}")


def _reject_correlation_matrix(source: Source) -> None:
    head, column_count = source.head, len(source.numeric_names)
    if not head.size or len(head) != min(column_count, HEAD_ROWS) or source.row_count not in (None, column_count):
        return
    square = head[:, : len(head)]
    with np.errstate(invalid="ignore"):
        # Either triangle may be left blank, or filled with zeros.
        is_symmetric = not (np.abs(square - square.T) > 0.011).any() or not np.triu(np.nan_to_num(square), 1).any()
    has_fractions = (np.floor(square) < square).any()
    if (square.diagonal() == 1).all() and not (np.abs(square) > 1).any() and is_symmetric and has_fractions:
        raise DataError(
            "This table is a correlation matrix, and PCA Lens needs the rows that it was computed from. "
            'To treat its rows as observations all the same, choose the columns, as with "*".'
        )


def _estimate_shift(source: Source, recipe: Recipe) -> Floats | None:
    """Return an approximate mean if the table appears tall and complete, so that this pass can compute moments."""
    column_count = len(source.numeric_names)
    is_tall = column_count <= MAX_SMALLER_SIDE and (source.row_count is None or source.row_count > column_count)
    is_modified = recipe.columns is not None or recipe.changes_values or recipe.exclude or recipe.where
    if not is_tall or not len(source.head) or is_modified:
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        shift = source.head.mean(axis=0)
    return shift if np.isfinite(shift).all() else None


def _compute_statistics_and_moments(shift: Floats, block: Floats) -> AdditiveTuple:
    return AdditiveTuple(compute_column_statistics(block), compute_moments(block, shift))
