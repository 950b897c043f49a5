"""Baseline implementations."""

import warnings

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
lazy from sklearn.impute import IterativeImputer

COMPONENT_COUNT = 10


def compute_sklearn_scores(frame: pd.DataFrame) -> np.ndarray:
    """Use the fastest exact solver for the shape of `frame`."""
    numeric = frame.select_dtypes("number")
    solver = "covariance_eigh" if len(numeric) > numeric.shape[1] else "full"
    return PCA(min(COMPONENT_COUNT, *numeric.shape), svd_solver=solver).fit_transform(
        StandardScaler().fit_transform(numeric)
    )


def compute_imputed_scores(frame: pd.DataFrame) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return compute_sklearn_scores(pd.DataFrame(IterativeImputer(random_state=0).fit_transform(frame)))


def run_naive_parallel_analysis(row_count: int, column_count: int, draw_count: int = 100) -> np.ndarray:
    generator = np.random.default_rng(0)
    eigenvalues = [
        np.linalg.eigvalsh(np.corrcoef(generator.normal(size=(column_count, row_count)))) for _ in range(draw_count)
    ]
    return np.quantile(eigenvalues, 0.95, axis=0)
