"""The tail of the beta distribution. Importing scipy.special would add a third to a small command's run time."""

import math

import numpy as np

from pca_core.stats.arrays import Floats

MAX_ITERATIONS, TOLERANCE = 2000, 1e-14


@np.errstate(divide="ignore")
def compute_beta_tail(x: Floats, a: Floats, b: Floats) -> Floats:
    """Return P(X > x) for X ~ Beta(a, b), by the incomplete beta function's continued fraction (Lentz's method)."""
    # The fraction converges quickly below the mean, and I(x; a, b) = 1 - I(1 - x; b, a).
    is_upper = x > (a + 1) / (a + b + 2)
    x, a, b = np.where(is_upper, 1 - x, x), np.where(is_upper, b, a), np.where(is_upper, a, b)
    log_gamma = np.vectorize(math.lgamma, otypes=[float])
    scale = np.exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * np.log(x) + b * np.log1p(-x)) / a
    numerator, denominator = np.ones_like(x), 1 / (1 - (a + b) * x / (a + 1))
    fraction = denominator
    for m in range(1, MAX_ITERATIONS):
        for term in (m * (b - m) / (a + 2 * m - 1), -(a + m) * (a + b + m) / (a + 2 * m + 1)):
            coefficient = term * x / (a + 2 * m)
            numerator, denominator = 1 + coefficient / numerator, 1 / (1 + coefficient * denominator)
            fraction = fraction * numerator * denominator
        if not (np.abs(numerator * denominator - 1) > TOLERANCE).any():
            break
    return np.where(is_upper, scale * fraction, 1 - scale * fraction)
