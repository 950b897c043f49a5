"""Seeded columns and helpers for the tests of column roles and notes."""

import numpy as np

from pca_core import Recipe
from tests.support.tables import make_noise

COLUMN_LENGTH = 60
_generator = np.random.default_rng(0)
SHUFFLED_INTEGERS = _generator.permutation(COLUMN_LENGTH) * 13 + 5
DISCRETE_VALUES = _generator.integers(1, 5, COLUMN_LENGTH)
CONTINUOUS_VALUES = _generator.normal(size=COLUMN_LENGTH)


def make_table_with_column(name, values):
    return make_noise(len(values), 3).assign(**{name: values})


def apply_note_action(result, *parts):
    (note,) = [note for note in result.notes if all(part in note for part in parts)]
    return result.with_recipe(Recipe(**note.actions[0].changes))
