"""Notes on the values that were read as missing, and questions about those that may be."""

import numpy as np

from pca_core.notes import Action, Note
from pca_core.recipe import Recipe
from pca_core.schema.profile import Profile
from pca_core.schema.sentinel_detection import to_decimal
from pca_core.stats.arrays import Indices
from pca_core.utils.text import format_count, join_items, join_quoted


def describe_sentinels(profile: Profile, used_columns: Indices, recipe: Recipe) -> list[Note]:
    names, raw, notes = profile.source.numeric_names, profile.raw_statistics, []
    if len(columns := used_columns[raw.infinite_counts[used_columns] > 0]):
        cells = format_count(int(raw.infinite_counts[columns].sum()), "infinite value")
        notes.append(Note(f"Read {cells} in {join_quoted(names[column] for column in columns)} as blank."))
    masked_counts = raw.observed_counts - profile.statistics.observed_counts
    if masked := [names[column] for column in np.flatnonzero(masked_counts)]:
        distinct = sorted({to_decimal(sentinel.value) for sentinel in profile.sentinels})
        values = join_items(f"{value:.12g}" for value in distinct)
        text = (
            f"Read {values} as a code for a missing value, in {format_count(int(masked_counts.sum()), 'cell')} of "
            f"{join_quoted(masked)}. Such a code would otherwise pull the components towards it."
        )
        undo = Action("Keep as real values", {"keep_codes": (*recipe.keep_codes, *masked)})
        notes.append(Note(text, "blanks", f"{values} {'was' if len(distinct) == 1 else 'were'} read as blank", [undo]))
    for sentinel in profile.suspected_sentinels:
        confirmed = [column for known in profile.sentinels if known.value == sentinel.value for column in known.columns]
        columns = np.setdiff1d(np.intersect1d(sentinel.columns, used_columns), confirmed)
        if undecided := [names[column] for column in columns.tolist()]:
            text = f"Does {to_decimal(sentinel.value):.12g} mean “missing” in {join_quoted(undecided)}?"
            pairs = (*recipe.sentinel_pairs, *((name, sentinel.value) for name in undecided))
            actions = [
                Action("Read as blank", {"missing_codes": pairs}),
                Action("It is real", {"keep_codes": (*recipe.keep_codes, *undecided)}),
            ]
            text += " It lies apart from the other values, and was kept."
            notes.append(Note(text, "question", actions=actions))
    return notes
