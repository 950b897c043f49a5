"""The rotations of the kept components.

Each is a (k, k) matrix T with unit columns. For A = V·√λ, the structure is A·T, the pattern is A·(T')⁻¹, and the
components' correlations are T'T. An orthogonal T makes the structure and the pattern equal.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_core.errors import DataError
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.eigen import compute_conventional_signs

# p·k² is the work of one sweep; above this a rotation would take minutes.
MAX_SWEEP_WORK = 5_000_000
MAX_SWEEPS = 2000
ANGLE_TOLERANCE = 1e-9
PROMAX_POWER = 4
MAX_GRADIENT_STEPS, GRADIENT_TOLERANCE = 10_000, 1e-8
# Two components reach this at a correlation of 0.9998.
MAX_CONDITION_NUMBER = 100


@dataclass(frozen=True)
class Rotation:
    """Its script fragments are the templates `<name>.py.j2` and `<name>.R.j2`, and its help is in the glossary."""

    title: str
    methods_phrase: str  # follows "were rotated by"
    fit: Callable[[Floats], Floats]  # from V·√λ of shape (p, k) to T of shape (k, k)
    is_oblique: bool = False


def fit_varimax(pattern: Floats) -> Floats:
    """Return the orthogonal (k, k) R that maximizes the varimax criterion of `pattern`·R, for V·√λ of shape (p, k).

    Rows are Kaiser-normalized. The result is sorted by variance and has the conventional signs. Each pair of
    components is rotated by its optimal angle, which cannot stall on balanced blocks as the SVD iteration does.
    """
    column_count, kept = pattern.shape
    if kept > (max_kept := int(np.sqrt(MAX_SWEEP_WORK / column_count))):
        raise DataError(
            f"A rotation turns at most {max_kept} components of {column_count:,} columns, and {kept} are kept. "
            "Keep fewer."
        )
    # One row per component: its loadings, then its row of R', which is rotated with them.
    state = np.hstack([_normalize_rows(pattern).T, np.eye(kept)])
    rounds = _group_disjoint_pairs(kept)
    for _ in range(MAX_SWEEPS):
        if max((_rotate_pairs(state, column_count, *pairs) for pairs in rounds), default=0) < ANGLE_TOLERANCE:
            break
    rotation = state[:, column_count:].T
    rotation = rotation[:, np.argsort(-((pattern @ rotation) ** 2).sum(axis=0), kind="stable")]
    return rotation * compute_conventional_signs(pattern @ rotation)


def _normalize_rows(pattern: Floats) -> Floats:
    norms = np.linalg.norm(pattern, axis=1, keepdims=True)
    # A column with zero communality has no direction, and normalizing it would amplify rounding error.
    return pattern / np.where(norms > 1e-12 * norms.max(), norms, np.inf)


def _rotate_pairs(state: Floats, column_count: int, first: Indices, second: Indices) -> float:
    """Rotate each pair in place, as z = x + iy, by arg(Σz⁴ - (Σz²)²/p) / 4. Return the largest angle."""
    plane = state[first] + 1j * state[second]
    squares = plane[:, :column_count] ** 2
    criterion = np.einsum("ij,ij->i", squares, squares) - squares.sum(axis=1) ** 2 / column_count
    angle = np.where(np.abs(criterion) > 1e-12, np.angle(criterion) / 4, 0)
    plane *= np.exp(-1j * angle)[:, None]
    state[first], state[second] = plane.real, plane.imag
    return float(np.abs(angle).max())


def _group_disjoint_pairs(count: int) -> list[tuple[Indices, Indices]]:
    """Partition all index pairs into rounds of disjoint pairs, which can be rotated simultaneously."""
    first, second = np.triu_indices(count, 1)
    rounds = (first + second) % count
    return [(first[rounds == index], second[rounds == index]) for index in np.unique(rounds)]


def fit_promax(pattern: Floats) -> Floats:
    """Return the T whose pattern is the least-squares fit to the varimax pattern raised to PROMAX_POWER."""
    varimax = fit_varimax(pattern)
    rotated = pattern @ varimax / np.abs(pattern).max()
    target = rotated * np.abs(rotated) ** (PROMAX_POWER - 1)
    rotation = varimax @ np.linalg.pinv(np.linalg.lstsq(rotated, target / np.abs(target).max(axis=0))[0]).T
    return _orient_oblique("Promax", pattern, rotation / np.linalg.norm(rotation, axis=0))


def fit_oblimin(pattern: Floats) -> Floats:
    """Return the T that minimizes the quartimin criterion (γ = 0) of the Kaiser-normalized `pattern`.

    This is gradient projection from the varimax solution. Barzilai-Borwein steps, with a non-monotone line search,
    need a fraction of the iterations that halved and doubled steps do.
    """
    normalized, rotation, step_size = _normalize_rows(pattern), fit_varimax(pattern), 1.0
    criterion, gradient = _evaluate_quartimin(normalized, rotation)
    recent_criteria = deque([criterion], maxlen=10)
    for _ in range(MAX_GRADIENT_STEPS):
        if (gradient_norm := np.linalg.norm(gradient)) < GRADIENT_TOLERANCE:
            return _orient_oblique("Oblimin", pattern, rotation)
        candidate = rotation - step_size * gradient
        candidate /= np.linalg.norm(candidate, axis=0)
        criterion, new_gradient = _evaluate_quartimin(normalized, candidate)
        if criterion > max(recent_criteria) - 1e-4 * step_size * gradient_norm**2:
            step_size /= 2
            continue
        change = new_gradient - gradient
        step_size = abs(np.vdot(candidate - rotation, change)) / np.vdot(change, change)
        rotation, gradient = candidate, new_gradient
        recent_criteria.append(criterion)
    raise DataError(
        f"Oblimin did not converge on {len(rotation)} components in {MAX_GRADIENT_STEPS:,} steps. "
        "Keep fewer, or choose another rotation."
    )


def _evaluate_quartimin(normalized: Floats, rotation: Floats) -> tuple[float, Floats]:
    """Return the criterion per row, and its gradient among the matrices with unit columns."""
    inverse = np.linalg.inv(rotation)
    rotated = normalized @ inverse.T
    squares = rotated**2
    slopes = rotated * (squares.sum(axis=1, keepdims=True) - squares) / len(rotated)
    gradient = -(rotated.T @ slopes @ inverse).T
    return float(np.vdot(rotated, slopes)) / 4, gradient - rotation * (rotation * gradient).sum(axis=0)


def _orient_oblique(title: str, pattern: Floats, rotation: Floats) -> Floats:
    """Sort the columns of `rotation` by variance, and give their pattern the conventional signs."""
    if not is_valid_oblique(rotation):
        raise DataError(
            f"{title} makes some of the {len(rotation)} components all but repeat the others. "
            "Keep fewer, standardise columns whose spreads differ widely, or choose another rotation."
        )
    rotated = pattern @ np.linalg.inv(rotation).T
    variances = (rotated * (pattern @ rotation)).sum(axis=0)
    return (rotation * compute_conventional_signs(rotated))[:, np.argsort(-variances, kind="stable")]


def is_valid_oblique(rotation: Floats) -> bool:
    """Return whether the columns of `rotation` have unit length and are far from linearly dependent."""
    has_unit_columns = np.abs(rotation).max() < 2 and np.allclose((rotation**2).sum(axis=0), 1, rtol=0, atol=1e-6)
    return bool(has_unit_columns and np.linalg.cond(rotation) <= MAX_CONDITION_NUMBER)


ROTATIONS = {
    "varimax": Rotation("Varimax", "varimax with Kaiser normalisation", fit_varimax),
    "promax": Rotation("Promax", f"promax (power {PROMAX_POWER}) from the Kaiser-normalised varimax", fit_promax, True),
    "oblimin": Rotation("Oblimin", "direct oblimin (γ = 0) with Kaiser normalisation", fit_oblimin, True),
}
