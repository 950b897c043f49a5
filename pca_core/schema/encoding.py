"""Fit the encoders that a Recipe asks for, which turn text columns into numbers."""

from collections import Counter

import numpy as np

from pca_core.errors import DataError
from pca_core.limits import check_shape
from pca_core.preprocessing.categories import CategoryStep
from pca_core.preprocessing.ordinal import OrdinalStep
from pca_core.preprocessing.step import Encoder
from pca_core.recipe import Recipe
from pca_core.schema.row_filter import filter_rows
from pca_core.schema.selection import select_columns
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Indices
from pca_core.utils.text import join_quoted


def encode_table(source: Source, recipe: Recipe) -> tuple[Source, tuple[Encoder, ...]]:
    """A cell that cannot be encoded is an error in a fitted row, and blank in any other."""
    if not (recipe.ordinal or recipe.categorical):
        return source, ()
    table = source.require_rows("Scoring ordered answers" if recipe.ordinal else "Fitting categories")
    fitted_rows = filter_rows(table, recipe.where).exclude_rows(recipe.exclude).row_indices
    is_fitted = np.zeros(table.row_count, bool)
    is_fitted[fitted_rows] = True
    category_names = select_columns(recipe.categorical, table.all_names)
    scales = {
        name: tuple(levels)
        for selector, levels in dict(recipe.ordinal).items()
        for name in select_columns([selector], table.all_names)
        if name not in category_names
    }
    encoders: list[Encoder] = [OrdinalStep(scales)] if scales else []
    if category_names:
        encoders.append(_fit_categories(table, category_names, fitted_rows))
    return table.encode(encoders, is_fitted), tuple(encoders)


def _fit_categories(table: FrameSource, names: list[str], rows: Indices) -> CategoryStep:
    subset = slice(None) if len(rows) == table.row_count else rows
    step = CategoryStep.fit({name: table.get_column(name).iloc[subset] for name in names})
    features = [feature for block in step.feature_names.values() for feature in block]
    check_shape(table.row_count, len(features))
    if repeated := [name for name, count in Counter([*features, *table.all_names]).items() if count > 1]:
        raise DataError(f"A level would be named like another column, {join_quoted(repeated)}. Rename that column.")
    return step
