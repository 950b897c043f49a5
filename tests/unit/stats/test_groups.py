import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import empirical_covariance

from pca_core.stats.groups import compute_held_out_accuracy
from tests.support.tables import make_noise


def test_held_out_accuracy_matches_explicit_leave_one_out():
    codes = np.arange(60) % 3
    points = make_noise(60, 3).to_numpy() * [1, 3, 0.5] + codes[:, None]
    table = pd.DataFrame(points)
    precision = np.linalg.inv(empirical_covariance(table - table.groupby(codes).transform("mean")))
    is_correct = []
    for row in range(60):
        offsets = table.drop(row).groupby(np.delete(codes, row)).mean().to_numpy() - points[row]
        is_correct.append(np.einsum("gi,ij,gj->g", offsets, precision, offsets).argmin() == codes[row])
    assert compute_held_out_accuracy(points, codes) == pytest.approx(np.mean(is_correct))
