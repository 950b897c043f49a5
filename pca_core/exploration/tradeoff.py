"""The trade-off between retained variance and dimensionality."""

import pandas as pd

from pca_core.decomposition.retention import count_by_threshold
from pca_core.projection import Projection

THRESHOLDS = (0.75, 0.85, 0.90, 0.95, 0.99)


def compute_tradeoff(result: Projection) -> pd.DataFrame:
    """Return the component count, its cumulative share and the relative size reduction for each of THRESHOLDS."""
    counts = [count_by_threshold(result.components.eigenvalues, threshold) for threshold in THRESHOLDS]
    shares = [result.variance["cumulative"].iloc[count - 1] for count in counts]
    reductions = [1 - count / len(result.columns) for count in counts]
    return pd.DataFrame({"target": THRESHOLDS, "components": counts, "held": shares, "smaller": reductions})
