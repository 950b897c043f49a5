"""A simulated table and a Recipe for each preparation step and method, and the same job in pandas and scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.signal import savgol_filter
lazy from sklearn.covariance import MinCovDet
lazy from sklearn.decomposition import PCA
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.model_selection import cross_val_score

from benchmarks.inputs import Shape, generate_table
lazy from benchmarks.claims import mask_cells
lazy from benchmarks.peers import COMPONENT_COUNT, compute_sklearn_scores

type Transform = Callable[[pd.DataFrame], pd.DataFrame]

ANSWERS = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
BLANK_SHARE = 0.05


@dataclass(frozen=True)
class Job:
    """`prepare` does the Recipe's work for the peer, which then fits as `compute_sklearn_scores` does."""

    fields: dict[str, Any] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    distort: Transform = lambda table: table
    prepare: Transform = lambda table: table

    def generate_table(self, shape: Shape) -> pd.DataFrame:
        table = generate_table(shape, seed=1)
        return self.distort(table.drop(columns="genre")).assign(genre=table["genre"])

    def run_peer(self, path: object) -> np.ndarray:
        return compute_sklearn_scores(self.prepare(pd.read_csv(path).drop(columns="genre")))


def add_blanks(table: pd.DataFrame) -> pd.DataFrame:
    return mask_cells(np.random.default_rng(0), table, BLANK_SHARE)


def _make_positive(table: pd.DataFrame) -> pd.DataFrame:
    return np.exp(table / table.std()) + 1


def _discretize(table: pd.DataFrame) -> pd.DataFrame:
    codes = np.digitize((table - table.mean()) / table.std(), [-1.2, -0.4, 0.4, 1.2])
    return pd.DataFrame(ANSWERS[codes], columns=table.columns)


def _center_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.sub(table.mean(axis=1), axis=0)


def _divide_by_median_ratio(table: pd.DataFrame) -> pd.DataFrame:
    logs = np.log(table)
    return table.div(np.exp((logs - logs.mean()).median(axis=1)), axis=0)


def _select_inliers(table: pd.DataFrame) -> pd.DataFrame:
    return table[MinCovDet(random_state=0).fit(compute_sklearn_scores(table)).support_]


def _cross_validate(table: pd.DataFrame) -> pd.DataFrame:
    for count in range(1, COMPONENT_COUNT):
        cross_val_score(PCA(count), table.to_numpy(), cv=5)
    return table


def _define_job(name: str, value: object, **options: Transform) -> Job:
    return Job({name: value}, (f"--{name.replace('_', '-')}", str(value)), **options)


JOBS = {
    "Plain": Job(),
    "5% blanks (the peer fills means)": Job(
        distort=add_blanks, prepare=lambda table: pd.DataFrame(SimpleImputer().fit_transform(table))
    ),
    "A condition": Job(
        {"where": [("f0", ">", 0)]},
        ("--where", "f0>0"),
        lambda table: table - table.mean(),
        lambda table: table[table.f0 > 0],
    ),
    "Ordered answers": Job(
        distort=_discretize,
        prepare=lambda table: table.apply(lambda column: pd.Categorical(column, ANSWERS).codes),
    ),
    "Categories": Job(
        {"categorical": ["f0", "f1", "f2"]},
        ("--categorical", "f0,f1,f2"),
        lambda table: table.assign(**_discretize(table.iloc[:, :3])),
        lambda table: pd.get_dummies(table, dtype=float),
    ),
    "Total": _define_job(
        "normalization", "total", distort=_make_positive, prepare=lambda table: table.div(table.sum(axis=1), axis=0)
    ),
    "Median ratio": _define_job(
        "normalization", "median-ratio", distort=_make_positive, prepare=_divide_by_median_ratio
    ),
    "CLR": _define_job(
        "normalization", "clr", distort=_make_positive, prepare=lambda table: _center_rows(np.log(table))
    ),
    "SNV": _define_job(
        "normalization", "snv", prepare=lambda table: _center_rows(table).div(table.std(axis=1), axis=0)
    ),
    "Derivative": _define_job("derivative", 1, prepare=lambda table: pd.DataFrame(savgol_filter(table, 11, 2, 1))),
    "Differences": _define_job(
        "difference", "absolute", distort=pd.DataFrame.cumsum, prepare=lambda table: table.diff().dropna()
    ),
    "10 most variable": _define_job("max_features", 10, prepare=lambda table: table[table.var().nlargest(10).index]),
    "Oblimin of 5 (the peer does not rotate)": Job(
        {"keep": 5, "rotation": "oblimin"}, ("--keep", "5", "--rotation", "oblimin")
    ),
    "Robust": _define_job("method", "robust", prepare=_select_inliers),
    "Cross-validation": _define_job("keep", "cross-validation", prepare=_cross_validate),
}
