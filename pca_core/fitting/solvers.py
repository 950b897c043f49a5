"""The ways to decompose the prepared rows. The first in SOLVERS that supports a problem is used."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pca_core.fitting.preparation import Preparation
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.eigen import Spectrum, center_and_scale, decompose_gram_matrix, decompose_moments
from pca_core.stats.moments import Moments, compute_moments
from pca_core.stats.scaling import ScaleRule, Scaling


@dataclass(frozen=True, eq=False)
class MomentCache:
    """The moments of any subset of `columns` are a submatrix of these."""

    columns: Indices
    moments: Moments


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Source
    preparation: Preparation
    scale_rule: ScaleRule
    cache: MomentCache | None  # of these very rows and fills


@dataclass(frozen=True, eq=False)
class Solution:
    scaling: Scaling
    spectrum: Spectrum
    cache: MomentCache | None = None


@dataclass(frozen=True)
class Solver:
    supports: Callable[[Problem], bool]
    solve: Callable[[Problem], Solution]


def _is_wide_and_in_memory(problem: Problem) -> bool:
    preparation = problem.preparation
    return problem.rows.is_in_memory and preparation.blanks.statistics.row_count <= len(preparation.columns)


def _solve_gram(problem: Problem) -> Solution:
    values = problem.rows.require_rows("The Gram solver").read_values(problem.preparation.columns)
    scaling, table = center_and_scale(problem.preparation.pipeline.transform(values), problem.scale_rule)
    return Solution(scaling, decompose_gram_matrix(scaling, table))


def _solve_covariance(problem: Problem) -> Solution:
    rows, pipeline, columns = problem.rows, problem.preparation.pipeline, problem.preparation.columns

    def compute_projected_moments(scaling: Scaling, vectors: Floats) -> Moments:
        return rows.reduce(partial(_compute_projected_moments, pipeline, scaling, vectors), columns)

    cache = problem.cache or MomentCache(columns, rows.reduce(partial(_compute_prepared_moments, pipeline), columns))
    order = np.argsort(cache.columns)
    moments = cache.moments.take(order[np.searchsorted(cache.columns, columns, sorter=order)])
    return Solution(*decompose_moments(moments, problem.scale_rule, compute_projected_moments), cache)


def _compute_prepared_moments(pipeline: Pipeline, block: Floats) -> Moments:
    return compute_moments(pipeline.transform(block), pipeline.imputation.means)


def _compute_projected_moments(pipeline: Pipeline, scaling: Scaling, vectors: Floats, block: Floats) -> Moments:
    return compute_moments(scaling.transform(pipeline.transform(block)) @ vectors, np.zeros(vectors.shape[1]))


SOLVERS = {"gram": Solver(_is_wide_and_in_memory, _solve_gram), "covariance": Solver(lambda _: True, _solve_covariance)}
