import numpy as np
import pandas as pd
import pytest

from pca_core import Recipe, analyze
from pca_core.tutorial.data.cloud_columns import find_cloud_columns

ROW_COUNT = 120


def make_correlated(rng, correlation, column_count):
    shared, noise = rng.normal(size=(ROW_COUNT, 1)), rng.normal(size=(ROW_COUNT, column_count))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * noise


def make_curve(rng):
    x = rng.uniform(size=ROW_COUNT)
    return np.column_stack([x, x**5])


DISTRACTORS = {
    "skewed": lambda rng: np.exp(2.5 * make_correlated(rng, 0.9, 3)),
    "one extreme row": lambda rng: np.vstack([make_correlated(rng, 0, 3)[1:], [25, 25, 25]]),
    "collinear": lambda rng: make_correlated(rng, 0.995, 3),
    "many collinear": lambda rng: make_correlated(rng, 0.995, 40),
    "discrete": lambda rng: make_correlated(rng, 0.9, 3).round() + 0.5,
    "uncorrelated": lambda rng: make_correlated(rng, 0, 3),
    "curve": make_curve,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", DISTRACTORS)
def test_elliptical_cloud_is_preferred(kind, seed):
    rng = np.random.default_rng(seed)
    distractors = pd.DataFrame(DISTRACTORS[kind](rng)).add_prefix("distractor")
    frame = distractors.join(pd.DataFrame(make_correlated(rng, 0.7, 6)).add_prefix("cloud"))
    columns = find_cloud_columns(analyze(frame, Recipe(columns=list(frame))), 3)
    assert [name[:-1] for name in columns] == ["cloud"] * 3


def test_third_column_is_not_a_linear_combination_of_the_pair():
    frame = pd.DataFrame(make_correlated(np.random.default_rng(0), 0.8, 3), columns=["a", "b", "c"])
    frame["difference"] = frame["a"] - frame["b"]
    assert np.linalg.matrix_rank(frame[find_cloud_columns(analyze(frame), 3)]) == 3
