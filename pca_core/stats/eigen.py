"""Eigenvalues and weights of Z'Z/(n-1): by the p x p product for tall tables, by the n x n one for wide."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np
lazy from scipy.linalg import eigh_tridiagonal, lapack

from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.moments import Moments, compute_weighted_moments
from pca_core.stats.scaling import ScaleRule, Scaling
from pca_core.utils.threads import limit_blas_threads

SIGN_TOLERANCE = 1e-8
# A product of a table with itself resolves eigenvalues to 1e-16 of the largest, so to 1e-10 of one this small.
SMALL_EIGENVALUE_RATIO = 1e-6
# From this size, computing only the leading vectors saves more time than importing scipy takes.
MIN_PARTIAL_SIZE = 500
# Below this size BLAS's threads gain little, and then spin for long enough to slow the next pass over the rows.
MIN_THREADED_SIZE = 1200
# Below this size BLAS uses one thread by default.
MIN_LIMITED_SIZE = 24
EPSILON = float(np.finfo(float).eps)

type VectorSolver = Callable[[int], Floats]
type Projector = Callable[[Scaling, Floats], Moments]  # from the scaling and V to the moments of Z·V


class Spectrum:
    """All eigenvalues in descending order, and lazily computed eigenvectors."""

    def __init__(self, eigenvalues: Floats, compute_vectors: VectorSolver, column_count: int) -> None:
        self.eigenvalues = np.maximum(eigenvalues, 0)
        self.rank = int(np.count_nonzero(self.eigenvalues))
        self._compute_vectors = compute_vectors
        self._cached_vectors = np.empty((column_count, 0))

    def __reduce__(self) -> tuple[object, ...]:
        """A solver's closure cannot be pickled, so compute every vector now."""
        vectors = self.get_weights(len(self.eigenvalues))
        return Spectrum, (self.eigenvalues, partial(_take_leading_vectors, vectors), len(vectors))

    def truncate(self, count: int) -> None:
        """Drop the eigenvalues past `count`, which the columns' design makes zero."""
        self.eigenvalues, self.rank = self.eigenvalues[:count], min(self.rank, count)

    def get_weights(self, count: int) -> Floats:
        """Return the first `count` unit vectors, (p, count), each with its largest entry positive."""
        cached = self._cached_vectors
        if count > cached.shape[1]:
            # Grow the cache geometrically, so that a changing threshold seldom recomputes it.
            vectors = self._compute_vectors(min(max(count, 4 * cached.shape[1]), len(self.eigenvalues)))
            self._cached_vectors = cached = vectors * compute_conventional_signs(vectors)
        return cached[:, :count]


def compute_conventional_signs(vectors: Floats) -> Floats:
    """Return ±1 for each vector, to make its largest entry positive. Near ties go to the first entry."""
    magnitudes = np.abs(vectors)
    pivots = (magnitudes >= magnitudes.max(axis=0) * (1 - SIGN_TOLERANCE)).argmax(axis=0)
    return np.where(vectors[pivots, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def decompose_moments(
    moments: Moments, scale_rule: ScaleRule, project_moments: Projector | None = None
) -> tuple[Scaling, Spectrum]:
    """Decompose `moments`. Small eigenvalues are refined if `project_moments` is given."""
    matrix = moments.compute_covariance()
    scaling = Scaling.from_shift(moments.shift, moments.offset, matrix.diagonal(), scale_rule)
    column_count = len(matrix)
    count = min(moments.row_count - 1, column_count)
    if scaling.is_scaled:
        matrix /= scaling.scale
        matrix /= scaling.scale[:, None]
    eigenvalues, vectors = (_solve_eigenproblem if scaling.has_unit_variance else _solve_graded_eigenproblem)(matrix)
    if project_moments and eigenvalues[count - 1] < SMALL_EIGENVALUE_RATIO * eigenvalues[0]:
        refined = vectors(column_count).copy()
        _refine_small_eigenvalues(eigenvalues, refined, scaling, project_moments)
        vectors = partial(_take_leading_vectors, refined)
    return scaling, Spectrum(eigenvalues[:count], vectors, column_count)


@np.errstate(over="ignore", invalid="ignore")
def center_and_scale(values: Floats, scale_rule: ScaleRule, counts: Indices | None = None) -> tuple[Scaling, Floats]:
    """Return the scaling of in-memory `values`, and Z. Each row is multiplied by the square root of its `counts`."""
    row_weights = np.ones(len(values)) if counts is None else counts.astype(float)
    row_count = row_weights.sum()
    shift = row_weights @ values / row_count
    table = values - shift
    offset = row_weights @ table / row_count
    table -= offset
    if counts is not None:
        table *= np.sqrt(row_weights)[:, None]
    scaling = Scaling.from_shift(shift, offset, np.einsum("ij,ij->j", table, table) / (row_count - 1), scale_rule)
    if scaling.is_scaled:
        table /= scaling.scale
    return scaling, table


def decompose_gram_matrix(scaling: Scaling, table: Floats) -> Spectrum:
    """Decompose Z through ZZ' = U·(n-1)λ·U', so that V = Z'U / √((n-1)λ)."""
    row_count, column_count = table.shape
    squares, row_vectors = _solve_eigenproblem(table @ table.T)

    def compute_vectors(count: int) -> Floats:
        return ((row_vectors(count) / np.sqrt(squares[:count])).T @ table).T

    if squares[row_count - 2] >= SMALL_EIGENVALUE_RATIO * squares[0]:
        return Spectrum(squares[: row_count - 1] / (row_count - 1), compute_vectors, column_count)
    vectors, singular_values, _ = np.linalg.svd(table.T, full_matrices=False)
    eigenvalues = singular_values**2 / (row_count - 1)
    _clear_null_eigenvalues(eigenvalues, vectors, scaling)
    return Spectrum(eigenvalues[: row_count - 1], partial(_take_leading_vectors, vectors), column_count)


def decompose_rows(values: Floats, scale_rule: ScaleRule, counts: Indices | None = None) -> tuple[Scaling, Spectrum]:
    """Decompose a resample or a fold, which has each row `counts` times. Small eigenvalues are not refined."""
    counts = np.ones(len(values), np.intp) if counts is None else counts
    present = np.flatnonzero(counts)
    if len(present) > values.shape[1]:
        return decompose_moments(compute_weighted_moments(values, counts), scale_rule)
    scaling, table = center_and_scale(values[present], scale_rule, counts[present])
    squares, row_vectors = _solve_eigenproblem(table @ table.T)
    rank = max(int((squares > 1e-12 * squares[0]).sum()), 1)
    eigenvalues, norms = squares[:rank] / (counts.sum() - 1), np.sqrt(np.maximum(squares, np.finfo(float).tiny))
    return scaling, Spectrum(eigenvalues, lambda count: table.T @ (row_vectors(count) / norms[:count]), table.shape[1])


def _refine_small_eigenvalues(
    eigenvalues: Floats, vectors: Floats, scaling: Scaling, project_moments: Projector
) -> None:
    """Decompose the rows again in the subspace of the small eigenvalues, free of the large ones' rounding error.

    This is as accurate as an SVD of Z, and needs only another pass over the blocks. Works in place.
    """
    start = 0
    while eigenvalues[start] > 0 and eigenvalues[-1] < SMALL_EIGENVALUE_RATIO * eigenvalues[start]:
        start = int((eigenvalues >= SMALL_EIGENVALUE_RATIO * eigenvalues[start]).sum())
        covariance = project_moments(scaling, vectors[:, start:]).compute_covariance()
        eigenvalues[start:], get_rotation = _solve_graded_eigenproblem(covariance)
        vectors[:, start:] = vectors[:, start:] @ get_rotation(len(eigenvalues) - start)
        _clear_null_eigenvalues(eigenvalues[start:], vectors[:, start:], scaling)


def _clear_null_eigenvalues(eigenvalues: Floats, vectors: Floats, scaling: Scaling) -> None:
    """Set to zero the eigenvalues within rounding error, which depends on the magnitude of the columns involved."""
    rounding = (1e-11 * scaling.scaled_std_dev) ** 2 + (2 * EPSILON * scaling.center / scaling.scale) ** 2
    tolerances = rounding @ vectors**2 + (10 * EPSILON) ** 2 * (scaling.scaled_std_dev**2).sum() * 1e-2
    nonzero = np.flatnonzero(eigenvalues > tolerances)
    eigenvalues[nonzero[-1] + 1 if len(nonzero) else 0 :] = 0


def _solve_graded_eigenproblem(matrix: Floats) -> tuple[Floats, VectorSolver]:
    # With the largest variances first, LAPACK keeps far more digits of the small eigenvalues.
    order = np.argsort(-matrix.diagonal(), kind="stable")
    eigenvalues, vectors = _solve_eigenproblem(matrix[np.ix_(order, order)])
    return eigenvalues, lambda count: vectors(count)[np.argsort(order)]


def _solve_eigenproblem(matrix: Floats) -> tuple[Floats, VectorSolver]:
    """Return the descending eigenvalues of the symmetric `matrix`, and a function that computes leading vectors."""
    size = len(matrix)
    if size < MIN_PARTIAL_SIZE:
        with limit_blas_threads() if size >= MIN_LIMITED_SIZE else nullcontext():
            eigenvalues, vectors = np.linalg.eigh(matrix)
        return eigenvalues[::-1].copy(), partial(_take_leading_vectors, vectors[:, ::-1])

    dsytrd = lapack.dsytrd  # loads scipy's BLAS, which can only be limited once loaded
    with limit_blas_threads() if size < MIN_THREADED_SIZE else nullcontext():
        reflectors, diagonal, off_diagonal, factors, _ = dsytrd(matrix.T, lower=1, lwork=64 * size, overwrite_a=1)

    @limit_blas_threads()
    def compute_leading_vectors(count: int) -> Floats:
        if count < size // 20:
            basis = eigh_tridiagonal(diagonal, off_diagonal, select="i", select_range=(size - count, size - 1))[1]
        else:
            basis = eigh_tridiagonal(diagonal, off_diagonal)[1][:, size - count :]
        basis[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], factors, basis[1:], 64 * size)[0]
        return basis[:, ::-1]

    return lapack.dsterf(diagonal, off_diagonal)[0][::-1].copy(), compute_leading_vectors


def _take_leading_vectors(vectors: Floats, count: int) -> Floats:
    return vectors[:, :count]
