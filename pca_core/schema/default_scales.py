"""Decide whether a table's ordered answers and categories are fitted unasked."""

from dataclasses import replace

from pca_core.recipe import Recipe
from pca_core.schema.answer_scales import find_answer_scales
from pca_core.schema.category_candidates import find_category_candidates
from pca_core.schema.profile import MIN_COLUMNS
from pca_core.schema.selection import select_columns
from pca_core.sources.base import Source

MIN_ITEMS, MAX_INSPECTED_COLUMNS = 3, 2000


def find_table_scales(source: Source) -> dict[str, tuple[str, ...]]:
    """Return the scale of each text column that holds recognized answers. A stream has none."""
    if not source.is_in_memory or len(source.numeric_names) == len(source.all_names):
        return {}
    names = [name for name in source.all_names if name not in source.numeric_index][:MAX_INSPECTED_COLUMNS]
    return find_answer_scales({name: source.sample_frame.get_column(name) for name in names})


def add_default_categories(source: Source, recipe: Recipe) -> Recipe | None:
    """Return a Recipe that fits the categories of a table with too few numbers, if it has enough of them."""
    if not source.is_in_memory or recipe.columns or recipe.categorical or recipe.category_conflicts:
        return None
    names = find_category_candidates(source.sample_frame, recipe)
    return replace(recipe, categorical=names) if len(names) >= MIN_COLUMNS else None


def add_default_scales(source: Source, recipe: Recipe) -> Recipe:
    """Score the recognized answers that `columns` names, and the others if they are most of the table."""
    if not (scales := find_table_scales(source)):
        return recipe
    numeric_count, names = len(source.numeric_names), source.all_names
    are_dominant = numeric_count < MIN_COLUMNS or len(scales) > max(numeric_count, MIN_ITEMS - 1)
    requested = set(select_columns(recipe.columns or ["*"], names) if are_dominant else recipe.columns or ())
    requested -= set(
        select_columns([*recipe.without, *recipe.ignore, *recipe.categorical, *dict(recipe.ordinal)], names)
    )
    added = {name: scale for name, scale in scales.items() if name in requested}
    return replace(recipe, ordinal={**added, **dict(recipe.ordinal)})
