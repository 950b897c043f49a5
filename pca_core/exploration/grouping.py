"""Group contrasts, contingency tables, and k-means clusters as `Groups`."""

import numpy as np
import pandas as pd

from pca_core.exploration.labels import Groups
from pca_core.exploration.rows import compute_contrast
from pca_core.projection import Projection
from pca_core.stats import groups as stats

MAX_CLUSTERS = 12


def compute_group_contrast(analysis: Projection, groups: Groups, name: str) -> pd.Series:
    return compute_contrast(analysis, np.flatnonzero(groups.is_member([name])))


def find_clusters(analysis: Projection, cluster_count: int) -> Groups:
    """Run seeded k-means with `cluster_count` clusters on the retained scores."""
    codes = stats.fit_kmeans(analysis.scores.to_numpy(), cluster_count)
    colors = list(range(codes.max() + 1))
    return Groups("Cluster", codes, [f"Cluster {code + 1}" for code in colors], colors, is_clustering=True)


def compute_cross_table(rows: Groups, columns: Groups) -> pd.DataFrame:
    shape = len(rows.names), len(columns.names)
    counts = np.bincount(rows.codes * shape[1] + columns.codes, minlength=shape[0] * shape[1]).reshape(shape)
    return pd.DataFrame(counts, index=rows.names, columns=columns.names)


def count_group_sizes(groups: Groups) -> list[int]:
    return np.bincount(groups.codes, minlength=len(groups.names)).tolist()
