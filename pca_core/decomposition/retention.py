"""The rules for how many components to keep. Each is given all min(n-1, p) eigenvalues, in descending order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_core.stats.arrays import Floats
from pca_core.stats.noise import count_above


@dataclass(frozen=True)
class RetentionRule:
    title: str
    help: str
    methods_phrase: str  # follows "were retained"; {percent} is the threshold
    # Given the eigenvalues, the threshold, and functions that return the noise line and the cross-validated count.
    count: Callable[[Floats, float, Callable[[], Floats], Callable[[], int]], int]
    needs_noise_line: bool = False
    needs_cross_validation: bool = False


def count_by_threshold(eigenvalues: Floats, threshold: float, *_: object) -> int:
    """Return the smallest count whose cumulative share reaches `threshold`."""
    cumulative = np.cumsum(eigenvalues) / eigenvalues.sum()
    return int(min(np.searchsorted(cumulative, threshold - 1e-12) + 1, np.count_nonzero(eigenvalues)))


def count_by_kaiser(eigenvalues: Floats, *_: object) -> int:
    """Count the eigenvalues above their mean, which is 1 for a tall standardized table."""
    return int((eigenvalues > eigenvalues.mean() * (1 + 1e-12)).sum())


def count_by_broken_stick(eigenvalues: Floats, *_: object) -> int:
    """Count the leading shares above their expectation b_j = (1/m)·Σ_{i≥j} 1/i."""
    expected = np.cumsum(1 / np.arange(len(eigenvalues), 0, -1))[::-1] / len(eigenvalues)
    return count_above(eigenvalues / eigenvalues.sum(), expected)


RETENTION_RULES = {
    "variance": RetentionRule(
        "Threshold",
        "Enough components to hold the share of the variance that you ask for.",
        "as the fewest that explain at least {percent:g}% of the variance",
        count_by_threshold,
    ),
    "kaiser": RetentionRule(
        "Kaiser",
        "Those that hold more than an average component does.",
        "by Kaiser’s rule (eigenvalues above their mean)",
        count_by_kaiser,
    ),
    "broken-stick": RetentionRule(
        "Broken stick",
        "Those that beat the pieces of a stick broken at random. Strict.",
        "by the broken-stick rule",
        count_by_broken_stick,
    ),
    "parallel": RetentionRule(
        "Parallel analysis",
        "Those that beat the noise line, up to the first that fails.",
        "by parallel analysis (95th percentile)",
        lambda eigenvalues, _, simulate_noise_line, *__: count_above(eigenvalues, simulate_noise_line()),
        needs_noise_line=True,
    ),
    "cross-validation": RetentionRule(
        "Cross-validation",
        "Those that help to predict hidden cells.",
        "by cross-validation (up to ten folds of observations, each value predicted from its observation’s others)",
        lambda _eigenvalues, _threshold, _simulate_noise_line, cross_validate: cross_validate(),
        needs_cross_validation=True,
    ),
}


def get_retention_rule(keep: str | int) -> RetentionRule:
    if isinstance(keep, str):
        return RETENTION_RULES[keep]
    return RetentionRule("Fixed count", "As many as you choose.", "as a fixed number", lambda *_: keep)
