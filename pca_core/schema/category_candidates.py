"""Find the text columns that could be fitted as categories."""

from pca_core.recipe import Recipe
from pca_core.schema.label_roles import MAX_INSPECTED_COLUMNS, SAMPLED_ROW_COUNT, to_hashable
from pca_core.schema.selection import select_columns
from pca_core.schema.times import holds_dates
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import sample_indices

MAX_CANDIDATE_LEVELS, MIN_ROWS_PER_LEVEL, MIN_ROWS = 30, 4, 12


def find_category_candidates(table: FrameSource, recipe: Recipe) -> list[str]:
    """These have a few levels, are mostly filled, and have no other use in `recipe`."""
    selectors = [*recipe.without, *recipe.ignore, *dict(recipe.ordinal), *recipe.categorical, *(recipe.row_names or ())]
    omitted = {*select_columns(selectors, table.all_names), *table.metadata_columns, recipe.time}
    names = [name for name in table.all_names if name not in table.numeric_index and name not in omitted]
    rows, candidates = table.row_indices[sample_indices(table.row_count, SAMPLED_ROW_COUNT)], []
    for name in names[:MAX_INSPECTED_COLUMNS] if len(rows) >= MIN_ROWS else ():
        column = to_hashable(table.get_column(name).iloc[rows]).dropna()
        max_levels = min(MAX_CANDIDATE_LEVELS, len(column) // MIN_ROWS_PER_LEVEL)
        if 2 * len(column) > len(rows) and 2 <= column.nunique() <= max_levels and not holds_dates(column):
            candidates.append(name)
    return candidates
