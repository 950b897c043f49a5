"""Planar geometry: point-in-polygon tests, downsampling for plots, 2D histograms and convex hulls."""

import numpy as np
lazy from scipy.spatial import ConvexHull

from pca_core.stats.arrays import Floats, Indices, Mask, find_largest, sample_indices

EXTREME_COUNT = 100  # at each end of each axis
MIN_GROUP_SAMPLE_SIZE = 100


def is_inside_polygon(points: Floats, vertices: Floats) -> Mask:
    """Return a mask of the (n, 2) `points` that lie inside the polygon, by the even-odd rule."""
    (left, bottom), (right, top) = vertices.min(axis=0), vertices.max(axis=0)
    x, y = points.T
    candidates = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    # With the points sorted by y, each edge spans one contiguous slice.
    candidates = candidates[np.argsort(y[candidates])]
    x, y = x[candidates], y[candidates]
    is_odd = np.zeros(len(candidates), bool)
    for (x1, y1), (x2, y2) in zip(vertices, np.roll(vertices, 1, axis=0), strict=True):
        if y1 != y2:
            span = slice(*np.searchsorted(y, sorted((y1, y2))))
            is_odd[span] ^= x[span] < x1 + (y[span] - y1) * (x2 - x1) / (y2 - y1)
    is_inside = np.zeros(len(points), bool)
    is_inside[candidates[is_odd]] = True
    return is_inside


def sample_plotted_rows(points: Floats, codes: Indices | None, sample_size: int) -> Indices:
    """Return the indices of `sample_size` random rows, the extremes of each axis and samples of rare groups."""
    if len(points) <= sample_size:
        return np.arange(len(points))
    samples = [sample_indices(len(points), sample_size)]
    for coordinates in points.T:
        # The sample's order statistics bound the extremes of all rows, which avoids a full sort.
        low, high = np.sort(coordinates[samples[0]])[[EXTREME_COUNT, -EXTREME_COUNT]]
        for tail, sign in ((np.flatnonzero(coordinates <= low), -1), (np.flatnonzero(coordinates >= high), 1)):
            samples.append(tail[find_largest(sign * coordinates[tail], EXTREME_COUNT)])
    if codes is not None:
        sizes = np.bincount(codes)
        for group in np.flatnonzero((sizes > 0) & (sizes * sample_size < MIN_GROUP_SAMPLE_SIZE * len(points))):
            members = np.flatnonzero(codes == group)
            samples.append(members[sample_indices(len(members), MIN_GROUP_SAMPLE_SIZE)])
    return np.unique(np.concatenate(samples))


def compute_density(points: Floats, bin_count: int = 160) -> tuple[Floats, Floats, Floats]:
    """Return the bin centers along x and y, and the point counts indexed by (y, x)."""
    minimum = points.min(axis=0)
    bin_width = np.maximum(points.max(axis=0) - minimum, 1e-300) / bin_count
    x, y = np.minimum(((points - minimum) / bin_width).astype(np.intp), bin_count - 1).T
    counts = np.bincount(y * bin_count + x, minlength=bin_count * bin_count).reshape(bin_count, bin_count).astype(float)
    centers = minimum + np.outer(np.arange(bin_count) + 0.5, bin_width)
    return centers[:, 0], centers[:, 1], counts


def compute_convex_hull(points: Floats) -> Floats:
    """Return the vertices of the convex hull of n >= 2 `points` as a closed polygon."""
    centered = points - points.mean(axis=0)
    normalized = centered / (np.abs(centered).max() or 1)
    # Qhull needs at least three points. Option QJ (joggle) makes it accept collinear ones.
    indices = ConvexHull(normalized, qhull_options="QJ").vertices if len(points) > 2 else [0, 1]
    return points[[*indices, indices[0]]]
