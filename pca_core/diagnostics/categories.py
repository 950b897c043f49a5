"""Offer to fit categories, and find the components that a rare level makes."""

import numpy as np

from pca_core.analysis import Analysis
from pca_core.notes import Action, Note
from pca_core.schema.category_candidates import find_category_candidates
from pca_core.utils.text import format_count, join_items, join_quoted, quote

MIN_OFFERED_COLUMNS = 2
MAX_RARE_SHARE, MAX_RARE_COUNT, MIN_RARE_CONTRIBUTION = 0.02, 3, 0.35
MAX_CHECKED_COMPONENTS, MAX_NAMED_COMPONENTS = 50, 3


def find_category_offer(analysis: Analysis) -> Note | None:
    """Offer them if they are at least half of the columns that could be fitted."""
    recipe, table = analysis.recipe, analysis.table
    if recipe.categorical or recipe.columns or recipe.category_conflicts:
        return None
    min_count = max(len(analysis.columns), MIN_OFFERED_COLUMNS)
    if len(table.all_names) - len(table.numeric_names) < min_count:
        return None
    if len(names := find_category_candidates(analysis.fit.profile.rows.sample_frame, recipe)) < min_count:
        return None
    text = (
        f"{len(names):,} columns hold categories, {join_quoted(names, 3)}, and only {len(analysis.columns):,} columns "
        "of numbers are fitted. The categories can shape the components too."
    )
    return Note(text, "doubt", "categories that are not fitted", [Action("Fit the categories", {"categorical": names})])


def find_rare_levels(analysis: Analysis) -> list[Note]:
    """Name each kept component to which rare levels contribute much."""
    components = analysis.components
    if not (blocks := components.pipeline.category_blocks):
        return []
    indicators = np.concatenate(blocks)
    counts = np.rint(analysis.blanks.statistics.total[indicators])
    rare = indicators[counts <= max(MAX_RARE_SHARE * components.row_count, MAX_RARE_COUNT)]
    numbers = range(1, min(max(analysis.kept, 2), MAX_CHECKED_COMPONENTS) + 1)
    contributions = analysis.get_measure("contributions", numbers).iloc[rare]
    affected = contributions.columns[contributions.sum() >= MIN_RARE_CONTRIBUTION].tolist()
    if not affected:
        return []
    sentences = []
    for name in affected[:MAX_NAMED_COMPONENTS]:
        level = rare[contributions[name].argmax()]
        rows = format_count(round(analysis.blanks.statistics.total[level]), "row")
        share = contributions[name].sum()
        sentences.append(
            f"Rare levels make {share:.0%} of {name}, above all {quote(analysis.columns[level])} ({rows})."
        )
    brief = f"rare levels shape {join_items(affected, MAX_NAMED_COMPONENTS)}"
    text = f"{' '.join(sentences)} Merge such levels in the file, or exclude their rows."
    return [Note(text, "doubt", brief)]
