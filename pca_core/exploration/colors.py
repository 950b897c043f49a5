"""Assign palette indices to groups, independently of the rows that are in use."""

import heapq
from collections.abc import Collection, Sequence

import numpy as np

from pca_core.schema.label_roles import MAX_COLORED_GROUPS
from pca_core.stats.arrays import Indices

COLORBLIND_SAFE_COUNT = 6  # the first entries of the palette

type ColorAssignments = dict[str, int]  # palette indices by group name, for one column


def select_palette_levels(names: Sequence[str], sizes: Indices) -> list[int]:
    """Return the indices of the MAX_COLORED_GROUPS largest levels, in alphabetical order, which also breaks ties."""
    min_size = np.sort(sizes)[-MAX_COLORED_GROUPS:].min(initial=sizes.sum())
    larger, tied = np.flatnonzero(sizes > min_size).tolist(), np.flatnonzero(sizes == min_size).tolist()
    levels = larger + heapq.nsmallest(MAX_COLORED_GROUPS - len(larger), tied, key=names.__getitem__)
    return sorted(levels, key=lambda level: (names[level].casefold(), names[level]))


def assign_colors(names: Sequence[str], assignments: ColorAssignments) -> list[int]:
    """Return distinct palette indices for at most MAX_COLORED_GROUPS `names`, and record them in `assignments`.

    A name keeps its entry in `assignments`, unless an earlier name has the same index.
    """
    colors = resolve_colors([assignments.get(name) for name in names], MAX_COLORED_GROUPS, set(assignments.values()))
    assignments.update(zip(names, colors, strict=True))
    return colors


def resolve_colors(requested: Sequence[int | None], palette_size: int, reserved: Collection[int] = ()) -> list[int]:
    """Replace each of `requested` that is None, repeated or >= `palette_size` with a free index.

    Free indices are taken colorblind-safe first, and within that, those not in `reserved` first.
    """
    free = [color for color in range(palette_size) if color not in requested]
    free.sort(key=lambda color: (color >= COLORBLIND_SAFE_COUNT, color in reserved))
    colors: list[int] = []
    for color in requested:
        colors.append(free.pop(0) if color is None or color >= palette_size or color in colors else color)
    return colors
