"""Greedy placement of text boxes beside their anchors. All coordinates are pixels, with y upwards."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pca_core.stats.arrays import Floats, Mask

POINT_RADIUS = 4
# From an anchor to its label, in order of preference.
SIDES = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
DIRECTIONS = SIDES / np.linalg.norm(SIDES, axis=1, keepdims=True)
LEADER_LENGTHS = np.array([0, 10, 20, 32, 46, 62, 80, 105, 135, 170])


class Placement(NamedTuple):
    side: tuple[int, int]
    offset: Floats  # from the anchor to the nearest edge or corner of the box
    has_leader: bool


class LabelCanvas:
    """A plot area of `size`, with the `points` that labels should not cover."""

    def __init__(self, size: Floats, points: Floats) -> None:
        self.size = size.astype(int)
        self.boxes = np.empty((0, 4))  # left, bottom, right, top
        self._leader_points = np.empty((0, 2))
        self._points = points

    @cached_property
    def _summed_area(self) -> np.ndarray:
        counts = np.zeros(self.size + 2, np.int32)
        pixels = np.clip(np.rint(self._points).astype(int), 0, self.size)
        counts[pixels[:, 0] + 1, pixels[:, 1] + 1] = 1
        return counts.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def reserve_box(self, low: Floats, high: Floats) -> None:
        self.boxes = np.vstack([self.boxes, [*low, *high]])

    def has_free_side(self, anchors: Floats, sizes: Floats, gap: float) -> Mask:
        """Return whether each of `anchors` has an adjacent box of its size that covers no point."""
        low = anchors[:, None] + DIRECTIONS * gap + (SIDES - 1) * sizes[:, None] / 2
        corners = low - POINT_RADIUS + 1, low + sizes[:, None] + POINT_RADIUS - 1
        counts = self._count_points(*(corner.reshape(-1, 2) for corner in corners))
        return (counts.reshape(-1, len(SIDES)) == 0).any(axis=1)

    def place_label(
        self,
        anchor: Floats,
        size: Floats,
        gap: float,
        max_leader: float,
        point_cost: float | None,
        direction: Floats | None = None,
    ) -> Placement | None:
        """Reserve the cheapest box of `size` that is inside the canvas and overlaps no other, if there is one.

        A box costs its leader's length, plus `point_cost` for each point under it; None forbids covering points.
        Sides that face the unit vector `direction` cost less.
        """
        lengths = LEADER_LENGTHS[max_leader >= LEADER_LENGTHS]
        side_indices, lengths = np.tile(np.arange(len(SIDES)), len(lengths)), np.repeat(lengths, len(SIDES))
        offsets = DIRECTIONS[side_indices] * (gap + lengths[:, None])
        low = anchor + offsets + (SIDES[side_indices] - 1) * size / 2
        high = low + size
        point_counts = self._count_points(low - POINT_RADIUS + 1, high + POINT_RADIUS - 1)
        is_valid = (low >= 0).all(axis=1) & (high <= self.size).all(axis=1)
        if point_cost is None:
            is_valid &= point_counts == 0
        if not is_valid.any():
            return None
        is_valid &= ~_find_overlaps(low, high, self.boxes[:, :2], self.boxes[:, 2:]).any(axis=1)
        if not is_valid.any():
            return None
        costs = lengths + 0.5 * side_indices + (point_cost or 0) * np.sqrt(point_counts)
        if direction is not None:
            centers = low + size / 2 - anchor
            costs += 45 * (1 - centers @ direction / np.linalg.norm(centers, axis=1))
        # Leaders should not cross text.
        leaders = anchor + offsets[:, None] * np.linspace(0.2, 1, 14)[:, None]
        crossings = _find_overlaps(low, high, self._leader_points, self._leader_points).any(axis=1)
        if max_leader:
            samples = leaders.reshape(-1, 2)
            hits = _find_overlaps(samples, samples, self.boxes[:, :2], self.boxes[:, 2:]).any(axis=1)
            crossings |= hits.reshape(len(leaders), -1).any(axis=1) & (lengths > 0)
        costs += 100 * crossings
        if point_cost is None:
            is_valid &= ~crossings
        if not is_valid.any():
            return None
        best = np.argmin(np.where(is_valid, costs, np.inf))
        self.reserve_box(low[best], high[best])
        if lengths[best]:
            self._leader_points = np.vstack([self._leader_points, leaders[best]])
        return Placement(tuple(SIDES[side_indices[best]].tolist()), offsets[best], bool(lengths[best]))

    def _count_points(self, low: Floats, high: Floats) -> Floats:
        (left, bottom), (right, top) = (
            np.minimum(np.maximum(corner.astype(int), 0), self.size + 1).T for corner in (low, high + 1)
        )
        sums = self._summed_area
        return sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]


def _find_overlaps(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> np.ndarray:
    """Return a (boxes, other boxes) mask."""
    x, y = ((low[:, [axis]] < other_high[:, axis]) & (high[:, [axis]] > other_low[:, axis]) for axis in (0, 1))
    return x & y
