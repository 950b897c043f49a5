"""Choose a k-means cluster count by silhouette, and test whether the scores are multimodal."""

from dataclasses import dataclass

import numpy as np

from pca_core.analysis import Analysis
from pca_core.stats import groups, modality
from pca_core.stats.arrays import sample_indices

MAX_SUGGESTED_CLUSTERS, MIN_ROWS_PER_CLUSTER = 8, 3


@dataclass(frozen=True)
class ClusterSuggestion:
    count: int  # with the best silhouette
    silhouette: float
    mode_count: int  # how many sets of those clusters are separated by gaps; 1 if none is


def suggest_clusters(analysis: Analysis) -> ClusterSuggestion:
    scores = analysis.take_rows(sample_indices(analysis.used_rows.row_count, groups.SILHOUETTE_ROWS)).scores.to_numpy()
    counts = range(2, max(min(MAX_SUGGESTED_CLUSTERS, len(scores) // MIN_ROWS_PER_CLUSTER), 2) + 1)
    silhouettes = groups.compute_silhouettes(scores, counts)
    count = counts[int(np.argmax(silhouettes))]
    mode_count = modality.count_modes(scores, groups.fit_kmeans(scores, count))
    if mode_count > 1 and not modality.exceeds_normal_reference(scores, count):
        mode_count = 1
    return ClusterSuggestion(count, float(silhouettes.max()), mode_count)
