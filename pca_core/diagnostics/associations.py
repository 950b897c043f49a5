"""Relate the columns outside the fit to the components, and decide which of them a component follows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.dependence import MIN_ROWS, SUBJECT_NAME, encode_subjects, find_dependence
from pca_core.diagnostics.groups import SIGNIFICANCE_LEVEL
from pca_core.exploration.covariates import Covariates, list_candidate_columns, read_covariates, read_times
from pca_core.readers.column_names import normalize_name
from pca_core.stats import associations
from pca_core.stats.arrays import Floats, Indices
from pca_core.stats.associations import RowOrder
from pca_core.stats.dependence import has_serial_dependence

LEADING_COMPONENT_COUNT = 5
MIN_NOTABLE_SHARE = 0.25  # of a component's variance: |r| = 0.5
MAX_TABLE_ROWS, MAX_TABLE_CELLS = 200_000, 10_000_000
MAX_CHECKED_ROWS, MAX_CHECKED_CELLS, MAX_DEPENDENCE_CELLS = 5000, 2_000_000, 200_000
MAX_CHECKED_COLUMNS, MAX_CLUSTERINGS = 6, 6  # the first is for each component
MAX_HEATMAP_COLUMNS = 25
STATISTIC_SYMBOLS = {"r": "r", "eta2": "η²"}
TABLE_COLUMNS = ["column", "component", "statistic", "value", "p_value", "adjusted_p_value"]


class Link(NamedTuple):
    """A notable association with a small adjusted p-value."""

    component: str
    column: str
    is_confirmed: bool  # it holds on ranks, and after allowing for dependent rows


class AssociationReport:
    """Each result is computed on first use. `links` needs only a small sample, and not `table`."""

    def __init__(self, analysis: Analysis, numbers: Sequence[int] | None = None) -> None:
        leading_numbers = range(1, min(analysis.components.rank, LEADING_COMPONENT_COUNT) + 1)
        self.numbers = list(leading_numbers if numbers is None else numbers)
        self._candidates = list_candidate_columns(analysis)
        # A copy, as `analysis` caches this report, and a reference cycle would keep its table in memory.
        self.analysis = replace(analysis.sample if self._candidates else analysis)

    @property
    def columns(self) -> list[str]:
        return self._covariates.names if self._candidates else []

    @property
    def numeric_columns(self) -> list[str]:
        return self._covariates.numeric_names if self._candidates else []

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each column and component. `attrs["row_count"]` is the number of rows that it rests on."""
        if not self._candidates:
            return pd.DataFrame(columns=TABLE_COLUMNS)
        sample = self._select_rows(MAX_TABLE_ROWS, MAX_TABLE_CELLS, len(self._candidates))
        is_checked = sample.used_rows.row_count == self._checked_sample.used_rows.row_count
        covariates = self._covariates if is_checked else read_covariates(sample, self._candidates)
        table = _add_p_values(_measure_effects(covariates, sample.project(self.numbers)))[TABLE_COLUMNS]
        table.attrs["row_count"] = sample.used_rows.row_count
        return table

    @property
    def checked_row_count(self) -> int:
        return self._checked_sample.used_rows.row_count

    @cached_property
    def links(self) -> list[Link]:
        """In the order of the components, and for each the strongest first."""
        if not self.columns:
            return []
        sample, covariates = self._checked_sample, self._covariates
        scores = sample.project(self.numbers)
        effects = _measure_effects(covariates, scores)
        if not (is_notable := effects["adjusted_share"] >= MIN_NOTABLE_SHARE).any():
            return []
        effects = _add_p_values(effects)
        candidates = effects[is_notable & (effects["adjusted_p_value"] <= SIGNIFICANCE_LEVEL)]
        candidates = candidates.sort_values(["axis", "adjusted_share"], ascending=[True, False])
        if (candidates := candidates.groupby("axis").head(MAX_CHECKED_COLUMNS)).empty:
            return []
        values, p_values = scores.to_numpy(), np.ones(len(effects))
        clusterings, orders = _find_row_structure(sample, covariates, values)
        for index, name, axis, p_value in candidates[["column", "axis", "p_value"]].itertuples():
            others = [codes for key, codes in clusterings.items() if key != name]
            robust_p = associations.compute_robust_p_value(covariates.get_values(name), values[:, axis], others, orders)
            p_values[index] = max(p_value, robust_p)
        # Bonferroni: under Benjamini-Hochberg, each real link would make a false one likelier.
        is_confirmed = p_values[candidates.index] * len(effects) <= SIGNIFICANCE_LEVEL
        return list(map(Link, candidates["component"], candidates["column"], is_confirmed.tolist(), strict=True))

    def get_values(self, statistic: str | None = None) -> pd.DataFrame:
        """Return `table`'s values as columns by components, for one `statistic` or for both."""
        table = self.table[self.table["statistic"] == statistic] if statistic else self.table
        values = table["value"].to_numpy(float).reshape(-1, len(self.numbers))
        names = self.analysis.components.get_names(self.numbers)
        return pd.DataFrame(values, index=table["column"].iloc[:: len(self.numbers)], columns=names)

    @cached_property
    def _checked_sample(self) -> Analysis:
        return self._select_rows(MAX_CHECKED_ROWS, MAX_CHECKED_CELLS, len(self.analysis.source.all_names))

    @cached_property
    def _covariates(self) -> Covariates:
        return read_covariates(self._checked_sample, self._candidates)

    def _select_rows(self, max_rows: int, max_cells: int, column_count: int) -> Analysis:
        return self.analysis.sample_rows(min(max_rows, max_cells // column_count) * len(self.analysis.columns))


def _measure_effects(covariates: Covariates, scores: pd.DataFrame) -> pd.DataFrame:
    score_values, categories = scores.to_numpy(), covariates.categories.values()
    eta_squared = [associations.compute_eta_squared(codes, score_values) for codes in categories]
    values = np.vstack([*eta_squared, associations.compute_correlations(covariates.numbers, score_values)])
    numeric_count, numeric_row_counts = len(covariates.numeric_names), (~np.isnan(covariates.numbers)).sum(axis=0)
    columns = {
        "column": covariates.names,
        "statistic": ["eta2"] * len(categories) + ["r"] * numeric_count,
        "row_count": np.array([*(np.count_nonzero(codes >= 0) for codes in categories), *numeric_row_counts], int),
        "model_df": np.array([codes.max() for codes in categories] + [1] * numeric_count, int),
    }
    row_indices, axes = np.indices(values.shape).reshape(2, -1)
    effects = pd.DataFrame(columns).iloc[row_indices].reset_index(drop=True)
    shares = np.where(effects["statistic"] == "r", values.ravel() ** 2, values.ravel())
    # Many levels explain much of any component by chance.
    adjusted = 1 - (1 - shares) * (effects["row_count"] - 1) / (effects["row_count"] - effects["model_df"] - 1)
    return effects.assign(
        axis=axes, component=scores.columns[axes], value=values.ravel(), share=shares, adjusted_share=adjusted
    )


def _add_p_values(effects: pd.DataFrame) -> pd.DataFrame:
    p_values = associations.compute_p_values(*(effects[name].to_numpy() for name in ("share", "row_count", "model_df")))
    return effects.assign(p_value=p_values, adjusted_p_value=associations.adjust_p_values(p_values))


def _find_row_structure(
    sample: Analysis, covariates: Covariates, scores: Floats
) -> tuple[dict[str, Indices], list[RowOrder]]:
    """Return the clusters that subjects, panel units and times form, and the table's order and that of the times."""
    dependence, roles = find_dependence(sample.sample_rows(MAX_DEPENDENCE_CELLS)), sample.schema.label_roles
    labels = [name for name in sample.table.all_names if not sample.schema.is_measurement(name)]
    named_subjects = (name for name in labels if SUBJECT_NAME.fullmatch(normalize_name(name)))
    keys = [dependence.subject_column if dependence else None, roles.time, *roles.unit_columns, *named_subjects]
    clusterings = {name: encode_subjects(sample, name) for name in list(filter(None, keys))[:MAX_CLUSTERINGS]}
    no_groups, is_serial = np.zeros(len(scores), np.intp), bool(dependence and dependence.is_serial)
    sort_keys = (
        codes for codes in covariates.categories.values() if not dependence and (np.diff(codes, prepend=0) >= 0).all()
    )
    orders = [RowOrder(np.arange(len(scores)), is_serial, next(sort_keys, no_groups))]
    if roles.time and len(scores) >= MIN_ROWS and (times := _read_time_column(sample, roles.time)) is not None:
        order = np.argsort(times, kind="stable")
        ranks = pd.DataFrame(scores[order]).rank().to_numpy()
        orders.append(RowOrder(order, has_serial_dependence(ranks, np.empty(0, np.intp)), no_groups))
    # A column that never repeats forms no clusters.
    return {name: codes for name, codes in clusterings.items() if codes.max() + 1 < len(codes)}, orders


def _read_time_column(sample: Analysis, name: str) -> Floats | None:
    if name in sample.table.numeric_index:
        return sample.read_input([name])[:, 0]
    return read_times(sample.table.get_column(name).iloc[sample.used_rows.row_indices])
