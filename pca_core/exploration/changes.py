"""Align the signs and names of components across a refit or a new reading of the file, and summarize the change."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.recipe import Recipe
from pca_core.schema.default_scales import add_default_scales
from pca_core.schema.selection import filter_selectors
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats

COMPARED_COMPONENT_COUNT = 10
# A component whose cosine with its predecessor is below these gets the default sign, and loses its name.
MIN_COSINE_FOR_SIGN, MIN_COSINE_FOR_NAME = 0.3, 0.9


@dataclass(frozen=True)
class RefitSummary:
    names: list[str]  # of the first two components, after the refit
    share_before: float
    share_after: float
    keeps_direction: list[bool]  # for those two
    changed_fields: list[str]  # of the Recipe


def align_components(before: Analysis, after: Analysis) -> tuple[Analysis, RefitSummary | None]:
    """Return `after` with its signs and names matched to `before`, and a summary if it has another fit."""
    recipe, requested_names = after.recipe, dict(after.recipe.names)
    if after.fit is before.fit and _get_rotation_key(before) == _get_rotation_key(after):
        return after, None
    last_number = max([COMPARED_COMPONENT_COUNT, *recipe.flip, *requested_names])
    numbers = range(1, min(last_number, before.available_count, after.available_count) + 1)
    loadings = (result.get_measure("loadings", numbers) for result in (before, after))
    cosines = dict(zip(numbers, _compute_cosines(*loadings), strict=True))
    # A rotation replaces the axes, so there is no orientation to preserve and no further component is flipped.
    candidates = recipe.flip if after.fit is before.fit else numbers
    similar = [number for number in numbers if number in candidates and abs(cosines[number]) > MIN_COSINE_FOR_SIGN]
    flip = [number for number in similar if (cosines[number] < 0) != (number in recipe.flip)]
    matched = {number for number, cosine in cosines.items() if abs(cosine) >= MIN_COSINE_FOR_NAME}
    names = {number: name for number, name in requested_names.items() if number in matched}
    if (tuple(flip), names) != (recipe.flip, requested_names):
        after = after.with_recipe(replace(recipe, flip=flip, names=names))
    if after.fit is before.fit:
        return after, None
    share_before, share_after = (float(result.components.get_shares([1])[0]) for result in (before, after))
    titles, changed_fields = after.components.get_names([1, 2]), find_changed_fields(before.recipe, recipe)
    return after, RefitSummary(titles, share_before, share_after, [1 in matched, 2 in matched], changed_fields)


def transfer_recipe(before: Analysis, source: Source, has_same_rows: bool) -> tuple[Analysis, list[str]]:
    """Analyze `source`, another reading of the same file, with every choice that still applies to it.

    Also return the Recipe fields that lost all or part of their value.
    """
    recipe = before.recipe
    if before.applied_preset and before.preset and not has_same_rows:
        recipe = replace(recipe, **before.applied_preset.defaults)
    shares_columns = not set(source.all_names).isdisjoint(before.components.pipeline.table_columns)

    def filter_present(selectors: Sequence[str]) -> list[str]:
        return filter_selectors([item for item in selectors if item == "*" or shares_columns], source.all_names)

    applicable = replace(
        recipe,
        columns=filter_present(recipe.columns or ()) or None,
        without=filter_present(recipe.without),
        log=filter_present(recipe.log),
        keep_codes=filter_present(recipe.keep_codes),
        missing_codes=[pair for pair in recipe.sentinel_pairs if filter_present(pair[:1])],
        exclude=recipe.exclude if has_same_rows else (),
        where=[condition for condition in recipe.where if filter_present(condition[:1])],
        ordinal={name: levels for name, levels in dict(recipe.ordinal).items() if filter_present([name])},
        row_names=recipe.row_names and (filter_present(recipe.row_names) or None),
        time=recipe.time and next(iter(filter_present([recipe.time])), None),
        ignore=filter_present(recipe.ignore),
        categorical=filter_present(recipe.categorical),
    )
    if not has_same_rows:
        applicable = add_default_scales(source, applicable)
    any_columns = replace(applicable, columns=None, without=())
    for candidate in (applicable, any_columns, replace(any_columns, log=())):
        with suppress(DataError):
            after = Analysis.from_source(source, candidate)
            break
    else:
        after = Analysis.from_source(source, Recipe(scaling=recipe.scaling, variance=recipe.variance))
    after.applied_preset = before.applied_preset
    dropped_fields = [field for field in find_changed_fields(recipe, after.recipe) if getattr(recipe, field) != ()]
    return align_components(before, after)[0], dropped_fields


def find_changed_fields(before: Recipe, after: Recipe) -> list[str]:
    return [field for field, value in vars(after).items() if value != getattr(before, field)]


def get_removed_names(requested: Recipe, aligned: Recipe) -> list[str]:
    return [name for number, name in dict(requested.names).items() if number not in dict(aligned.names)]


def _get_rotation_key(result: Analysis) -> tuple[str, int] | None:
    return (result.recipe.rotation, result.kept) if result.recipe.rotation else None


def _compute_cosines(before: pd.DataFrame, after: pd.DataFrame) -> Floats:
    """Return the cosines between components of the same number, over the columns that both fits use."""
    old, new = (part.to_numpy() for part in before.align(after, join="inner", axis=0))
    norms = np.linalg.norm(old, axis=0) * np.linalg.norm(new, axis=0)
    return (old * new).sum(axis=0) / np.where(norms > 0, norms, np.inf)
