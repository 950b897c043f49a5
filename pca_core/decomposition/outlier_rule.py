"""The rule that flags a row: which fit its distances are measured from, and their limits."""

from dataclasses import dataclass

import numpy as np

from pca_core.decomposition.robust import RobustFit
from pca_core.stats.arrays import Floats, Mask
from pca_core.stats.outliers import NO_LIMIT, UNUSUAL_LEVEL, Limits


@dataclass(frozen=True, eq=False)
class OutlierRule:
    limits: Limits
    robust_fit: RobustFit | None = None  # None: the distances are the model's own T² and Q

    @classmethod
    def from_robust_fit(cls, fit: RobustFit, distances: Floats, has_q: bool) -> OutlierRule:
        """The unusual limits are quantiles of the `distances` of the rows that are not outliers."""
        t2_limit, q_limit = fit.limits if has_q else (fit.limits[0], np.inf)
        inliers = distances[(distances <= (t2_limit, q_limit)).all(axis=1)]
        # Rows that tie at a quantile may differ by rounding error.
        t2, q = (np.quantile(inliers, UNUSUAL_LEVEL, axis=0, method="weibull") * (1 + 1e-9)).tolist()
        return cls(Limits((min(t2, t2_limit), t2_limit), (min(q, q_limit), q_limit) if has_q else NO_LIMIT), fit)

    @property
    def has_q(self) -> bool:
        return bool(np.isfinite(self.limits.q[0]))

    def classify(self, distances: Floats) -> tuple[Mask, Mask]:
        """Return whether each row is unusual, and whether it is an outlier."""
        t2, q = distances.T
        is_unusual, is_outlier = ((t2 > self.limits.t2[level]) | (q > self.limits.q[level]) for level in (0, 1))
        return is_unusual, is_outlier
