"""Summary statistics, histograms and correlations of the input columns."""

import numpy as np
import pandas as pd
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial.distance import squareform

from pca_core.analysis import Analysis
from pca_core.exploration.composition import select_strongest_rows
from pca_core.exploration.roles import get_roles
from pca_core.preprocessing.log import LogStep
from pca_core.sources.base import AdditiveTuple
from pca_core.stats.arrays import Floats, compute_column_sums
from pca_core.stats.moments import compute_moments

HISTOGRAM_BINS = 40
MAX_CORRELATED_COLUMNS = 60


def tabulate_columns(analysis: Analysis) -> pd.DataFrame:
    """Return one row per column. `scaled_mean` and `scaled_std_dev` are computed from the scaled rows, not assumed."""
    profile, components = analysis.fit.profile, analysis.components
    table, statistics = profile.source.sample_frame, profile.statistics
    reasons = (analysis.schema[name].reason for name in table.numeric_names)
    used_columns = table.get_indices(analysis.columns)
    statuses = np.array([f"no: {reason}" if reason else "no" for reason in reasons], dtype=object)
    statuses[table.get_indices(components.pipeline.input_columns)] = "no: varies too little"
    statuses[used_columns] = "yes"
    statuses[used_columns[components.logged_columns]] = "yes, logged"
    low, high = np.where(statistics.observed_counts > 0, [statistics.minimum, statistics.maximum], np.nan)
    summary = {"status": statuses, "blanks": statistics.missing_counts, "low": low, "high": high}
    result = pd.DataFrame(summary, index=table.numeric_names)

    def compute_sums(block: Floats) -> AdditiveTuple:
        scaled = components.scaling.transform(components.pipeline.transform(block))
        return AdditiveTuple(compute_column_sums(scaled), np.einsum("ij,ij->j", scaled, scaled))

    rows = analysis.inliers.used_rows
    (total, squares), row_count = rows.reduce(compute_sums, analysis.column_indices), rows.row_count
    measured = {
        "mean": components.scaling.center,
        "std_dev": components.scaling.std_dev,
        "scaled_mean": (total / row_count).round(9) + 0.0,
        "scaled_std_dev": np.sqrt((squares - total**2 / row_count) / (row_count - 1)),
    }
    result = result.join(pd.DataFrame(measured, index=analysis.columns)).reindex(table.all_names)
    text_names = [name for name in table.all_names if analysis.schema[name].type == "text"]
    result.loc[text_names, "status"] = "no: text"
    result.loc[[name for name in analysis.schema.indicators if name in components.pipeline.table_columns], "status"] = (
        "yes, by level"
    )
    result.insert(0, "role", list(get_roles(analysis).values()))
    text_frame = table.frame.iloc[:, [table.column_index[name] for name in text_names]]
    result.loc[text_names, "blanks"] = text_frame.isna().sum().to_numpy()
    return result.astype({"blanks": int})


def compute_histogram(analysis: Analysis, name: str) -> tuple[Floats, Floats, str]:
    """Return bin edges, counts and a title for column `name`, after sentinels and logs but before imputation."""
    pipeline, index = analysis.components.pipeline, analysis.columns.index(name)
    values = analysis.used_rows.transform(lambda block: pipeline.clean(block)[:, [index]], analysis.column_indices, 1)
    values = values[~np.isnan(values)]
    low, high = values.min(), values.max()
    if high - low <= HISTOGRAM_BINS and (np.floor(values) == values).all():
        edges = np.arange(low - 0.5, high + 1)
    else:
        edges = np.linspace(low, high, HISTOGRAM_BINS + 1)
    formulas = pipeline.get_step(LogStep).iter_formulas()
    title = next((formula.replace("x", name) for formula, names in formulas if name in names), name)
    title = title if pipeline.is_invertible else f"{name}, as prepared"
    return edges, np.histogram(values, edges)[0].astype(float), title


def compute_correlations(analysis: Analysis) -> pd.DataFrame:
    """Return the correlations of the columns with the largest leading loadings, in hierarchical clustering order."""
    loadings = analysis.get_measure("loadings", range(1, min(analysis.kept, 5) + 1)).reset_index(drop=True)
    selected = select_strongest_rows(loadings, MAX_CORRELATED_COLUMNS).index.to_numpy()
    pipeline, center = analysis.components.pipeline, analysis.components.scaling.center[selected]
    covariance = analysis.inliers.used_rows.reduce(
        lambda block: compute_moments(pipeline.transform(block)[:, selected], center), analysis.column_indices
    ).compute_covariance()
    std_devs = np.sqrt(covariance.diagonal())
    matrix = np.clip(covariance / std_devs / std_devs[:, None], -1, 1)
    tree = hierarchy.linkage(squareform(1 - np.abs(matrix), checks=False), "average", optimal_ordering=True)
    order = hierarchy.leaves_list(tree)
    names = [analysis.columns[column] for column in selected[order]]
    return pd.DataFrame(matrix[np.ix_(order, order)], index=names, columns=names)
