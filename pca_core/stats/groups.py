"""Statistics of grouped rows. `codes` holds the zero-based group index of each row."""

from functools import partial

import numpy as np
lazy from scipy.cluster.vq import kmeans
lazy from scipy.spatial.distance import cdist, pdist, squareform

from pca_core.stats.arrays import Floats, Indices, compute_squared_norms, create_generator, sample_indices
from pca_core.utils.threads import map_threads

ELLIPSE_LEVEL = 0.95
KMEANS_SAMPLE_SIZE = 50_000
KMEANS_INIT_COUNT = 4
SILHOUETTE_ROWS = 1500


def compute_group_means(values: Floats, codes: Indices, group_count: int) -> Floats:
    """Return the (group_count, p) means, with zeros for an empty group."""
    sizes = np.maximum(np.bincount(codes, minlength=group_count), 1)
    return np.column_stack([np.bincount(codes, column, group_count) for column in values.T]) / sizes[:, None]


def compute_scatter_matrices(scores: Floats, codes: Indices) -> tuple[Floats, Floats]:
    """Return the between-group and the total sums of squares and products, each (k, k)."""
    centered = scores - scores.mean(axis=0)
    sizes = np.bincount(codes)
    means = compute_group_means(centered, codes, len(sizes))
    return (means.T * sizes) @ means, centered.T @ centered


def find_best_pair(between: Floats, total: Floats) -> tuple[int, int]:
    """Return the indices of the two components with the highest Pillai trace, tr(T⁻¹B)."""
    pairs = np.column_stack(np.triu_indices(len(total), 1))
    submatrices = (pairs[:, :, None], pairs[:, None, :])
    first, second = pairs[np.einsum("pij,pji->p", np.linalg.pinv(total[submatrices]), between[submatrices]).argmax()]
    return int(first), int(second)


def find_nearest_centers(points: Floats, centers: Floats) -> Indices:
    return (points @ centers.T - compute_squared_norms(centers) / 2).argmax(axis=1)


def compute_held_out_accuracy(points: Floats, codes: Indices) -> float:
    """Return the leave-one-out balanced accuracy of a nearest-centroid classifier.

    Distances are whitened by the pooled covariance. Every group must have two rows or more.
    """
    _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    means = compute_group_means(points, codes, len(sizes))
    residuals = points - means[codes]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    min_variance = max(1e-12 * compute_squared_norms(points - points.mean(axis=0)).sum(), np.finfo(float).tiny)
    whitening = axes / np.sqrt(np.maximum(variances, min_variance))
    distances, rows = cdist(points @ whitening, means @ whitening), np.arange(len(points))
    own_distances = distances[rows, codes] * (sizes / (sizes - 1))[codes]
    distances[rows, codes] = np.inf
    return float((np.bincount(codes, own_distances < distances.min(axis=1)) / sizes).mean())


def compute_ellipse(points: Floats, vertex_count: int = 72) -> Floats:
    """Return the vertices of the covariance ellipse that covers about ELLIPSE_LEVEL of the (n, 2) `points`."""
    center = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    radii = np.sqrt(np.maximum(variances, 1e-12 * max(variances.max(), 1e-12)))
    # Groups are rarely normal, so large ones use the empirical quantile instead of the chi-squared quantile.
    squared_distances = compute_squared_norms((points - center) @ axes / radii)
    quantile = np.quantile(squared_distances, ELLIPSE_LEVEL) if len(points) >= 100 else -2 * np.log(1 - ELLIPSE_LEVEL)
    angles = np.linspace(0, 2 * np.pi, vertex_count + 1)
    return center + np.column_stack([np.cos(angles), np.sin(angles)]) * radii * np.sqrt(quantile) @ axes.T


def fit_kmeans(scores: Floats, cluster_count: int, sample_size: int = KMEANS_SAMPLE_SIZE) -> Indices:
    """Fit seeded k-means on `sample_size` rows, and return every row's cluster code. Code 0 is the largest cluster."""
    sample = np.ascontiguousarray(scores[sample_indices(len(scores), sample_size)])
    rms_norm = np.sqrt(compute_squared_norms(sample).mean())
    generator = create_generator()
    initial_centers = [_initialize_centers(sample, cluster_count, generator) for _ in range(KMEANS_INIT_COUNT)]
    runs = map_threads(partial(kmeans, sample, thresh=1e-4 * rms_norm), initial_centers)
    codes = find_nearest_centers(scores, min(runs, key=lambda run: run[1])[0])
    return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]


def _initialize_centers(points: Floats, cluster_count: int, generator: np.random.Generator) -> Floats:
    """Run k-means++. Unlike scipy's, it stops early if there are fewer than `cluster_count` distinct points."""
    centers = [points[generator.integers(len(points))]]
    squared_distances = compute_squared_norms(points - centers[0])
    while len(centers) < cluster_count and squared_distances.any():
        centers.append(points[generator.choice(len(points), p=squared_distances / squared_distances.sum())])
        squared_distances = np.minimum(squared_distances, compute_squared_norms(points - centers[-1]))
    return np.array(centers)


def compute_silhouettes(scores: Floats, cluster_counts: range) -> Floats:
    """Return the mean silhouette coefficient of k-means on a sample, for each of `cluster_counts`."""
    sample = np.ascontiguousarray(scores[sample_indices(len(scores), SILHOUETTE_ROWS)])
    distances = squareform(pdist(sample))
    rows = np.arange(len(sample))
    silhouettes = []
    for cluster_count in cluster_counts:
        codes = fit_kmeans(sample, cluster_count)
        sizes = np.bincount(codes)
        distance_sums = distances @ np.eye(len(sizes))[codes]
        own_distances = distance_sums[rows, codes] / np.maximum(sizes[codes] - 1, 1)
        distance_sums[rows, codes] = np.inf
        other_distances = (distance_sums / sizes).min(axis=1)
        coefficients = (other_distances - own_distances) / np.maximum(other_distances, own_distances)
        silhouettes.append(np.where(sizes[codes] > 1, coefficients, 0).mean())
    return np.array(silhouettes)
