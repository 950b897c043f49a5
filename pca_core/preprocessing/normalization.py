"""The normalizations of rows. Each uses a row's observed cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pca_core.errors import DataError
from pca_core.preprocessing.sentinels import has_nonfinite_values
from pca_core.preprocessing.step import Step, describe_cell, parse_array, parse_indices, require_valid
from pca_core.stats.arrays import BLOCK_CELLS, Floats, Indices
from pca_core.stats.column_statistics import ColumnStatistics

type Reducer = Callable[[Callable[[Floats], Any]], Any]  # adds up a task's results over the blocks of fitted rows


@dataclass(frozen=True, eq=False)
class NormalizationParameters:
    pseudocount: float = 0.0  # clr
    median_total: float = 1.0  # total
    reference_columns: Indices = field(default_factory=lambda: np.empty(0, np.intp))  # median-ratio
    log_means: Floats = field(default_factory=lambda: np.empty(0))  # of `reference_columns`


@dataclass(frozen=True)
class NormalizationMethod:
    title: str
    help: str
    effect: str  # follows "each row"
    methods_sentence: str
    normalize: Callable[[Floats, NormalizationParameters], Floats]  # not finite where it is undefined
    explain_failure: Callable[[Floats, Sequence[str], NormalizationParameters], str]
    # Given the fitted rows, their statistics and the pseudocount.
    fit: Callable[[Reducer, ColumnStatistics, float], NormalizationParameters] = lambda *_: NormalizationParameters()


def _compute_totals(block: Floats) -> Floats:
    """NaN for a row with a negative value."""
    totals = np.nansum(block, axis=1) if has_nonfinite_values(block) else block.sum(axis=1)
    return np.where(np.fmin.reduce(block, axis=1) >= 0, totals, np.nan)


def _list_totals(block: Floats) -> list[Floats]:
    return [_compute_totals(block)]


def _fit_total(reduce_rows: Reducer, *_: object) -> NormalizationParameters:
    totals = np.concatenate(reduce_rows(_list_totals))
    return NormalizationParameters(median_total=float(np.median(totals[totals > 0])) if (totals > 0).any() else 1.0)


def _normalize_total(block: Floats, parameters: NormalizationParameters) -> Floats:
    return block * (parameters.median_total / _compute_totals(block))[:, None]


def _sum_logs(block: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(block)
    return logs.sum(axis=0, where=~np.isnan(logs))


def _fit_median_ratio(reduce_rows: Reducer, statistics: ColumnStatistics, _: float) -> NormalizationParameters:
    if not len(columns := np.flatnonzero(statistics.minimum > 0)):
        raise DataError(
            "The median-ratio normalisation needs a column whose values are all above 0, and this table has none. "
            "Normalise by the total instead."
        )
    log_means = reduce_rows(_sum_logs)[columns] / statistics.observed_counts[columns]
    return NormalizationParameters(reference_columns=columns, log_means=log_means)


def compute_size_factors(block: Floats, parameters: NormalizationParameters) -> Floats:
    """Return exp(median(log x - mean log)) over each row's positive reference cells, as DESeq2 does."""
    log_factors, chunk_size = np.empty(len(block)), max(BLOCK_CELLS // len(parameters.log_means), 1)
    for start in range(0, len(block), chunk_size):
        rows = slice(start, start + chunk_size)
        ratios = np.log(block[rows, parameters.reference_columns], order="C") - parameters.log_means
        ratios[np.isinf(ratios)] = np.nan
        # NaN sorts last. A row without a ratio takes the last entry, and so NaN.
        ratios.sort(axis=1)
        counts, indices = np.count_nonzero(ratios == ratios, axis=1), np.arange(len(ratios))
        log_factors[rows] = (ratios[indices, (counts - 1) // 2] + ratios[indices, counts // 2]) / 2
    return np.where(np.fmin.reduce(block, axis=1) >= 0, np.exp(log_factors), np.nan)


def _normalize_median_ratio(block: Floats, parameters: NormalizationParameters) -> Floats:
    return block / compute_size_factors(block, parameters)[:, None]


def _explain_count_failure(row: Floats, names: Sequence[str], _: NormalizationParameters) -> str:
    if (row < 0).any():
        cell = describe_cell(row, names, row < 0)
        return f"{cell}, and this normalisation needs amounts of 0 or more. Leave out the column, or exclude the row."
    return "has only zeros in the columns that measure its size, so it cannot be normalised. Exclude the row."


def _center_rows(block: Floats, is_observed: np.ndarray) -> Floats:
    """Works in place."""
    block -= (block.sum(axis=1, where=is_observed) / is_observed.sum(axis=1))[:, None]
    return block


def _normalize_clr(block: Floats, parameters: NormalizationParameters) -> Floats:
    logs = block + parameters.pseudocount
    return _center_rows(np.log(logs, out=logs), block == block)


def _explain_clr_failure(row: Floats, names: Sequence[str], parameters: NormalizationParameters) -> str:
    cell = describe_cell(row, names, row + parameters.pseudocount <= 0)
    advice = "Leave out the column" if (row < 0).any() else "Set a pseudocount"
    return f"{cell}, and the centred log-ratio needs values above 0. {advice}, or exclude the row."


def _normalize_snv(block: Floats, _: NormalizationParameters) -> Floats:
    is_observed = block == block
    # Shifting by the minimum first makes a constant row exactly zero.
    centered = _center_rows(block - np.fmin.reduce(block, axis=1)[:, None], is_observed)
    centered[~is_observed] = 0
    centered /= np.sqrt(np.einsum("ij,ij->i", centered, centered) / (is_observed.sum(axis=1) - 1))[:, None]
    centered[~is_observed] = np.nan
    return centered


NORMALIZATIONS = {
    "total": NormalizationMethod(
        "Total",
        "gives every row the same sum",
        "was scaled to the same total",
        "Each observation was divided by its total and multiplied by the median total.",
        _normalize_total,
        _explain_count_failure,
        _fit_total,
    ),
    "median-ratio": NormalizationMethod(
        "Median ratio",
        "evens out sequencing depth, even where a few large counts change",
        "was divided by its size factor",
        "Each observation was divided by its median ratio to the variables’ geometric means, as in DESeq2.",
        _normalize_median_ratio,
        _explain_count_failure,
        _fit_median_ratio,
    ),
    "clr": NormalizationMethod(
        "Log-ratio (CLR)",
        "compares the parts of a whole, whatever its size or dilution",
        "was turned into centred log-ratios",
        "Each observation was transformed to centred log-ratios (CLR).",
        _normalize_clr,
        _explain_clr_failure,
        lambda _, __, pseudocount: NormalizationParameters(pseudocount),
    ),
    "snv": NormalizationMethod(
        "SNV",
        "removes each spectrum’s own level and spread",
        "was standardised (SNV)",
        "Each observation was centred and scaled to unit variance (standard normal variate, SNV).",
        _normalize_snv,
        lambda *_: "has the same value in every column, so SNV finds no spread to divide by. Exclude the row.",
    ),
}


@dataclass(frozen=True, eq=False)
class NormalizationStep(Step):
    name = "normalization"
    is_columnwise, is_invertible, can_fail = False, False, True
    names: Sequence[str]
    method_name: str
    parameters: NormalizationParameters

    @property
    def method(self) -> NormalizationMethod:
        return NORMALIZATIONS[self.method_name]

    def transform(self, block: Floats) -> Floats:
        return self.method.normalize(block, self.parameters)

    def explain_failure(self, row: Floats) -> str:
        return self.method.explain_failure(row, self.names, self.parameters)

    def describe(self) -> list[str]:
        pseudocount = self.parameters.pseudocount
        return [
            *([f"A pseudocount of {pseudocount:g} was added."] if pseudocount else []),
            self.method.methods_sentence,
        ]

    def to_dict(self) -> dict[str, Any]:
        fit = self.parameters
        saved = {"method": self.method_name, "pseudocount": fit.pseudocount, "median_total": fit.median_total}
        return saved | {"reference_columns": fit.reference_columns, "log_means": fit.log_means}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        require_valid(saved["method"] in NORMALIZATIONS, "method")
        reference_columns = parse_indices(saved, "reference_columns", len(columns))
        require_valid(len(reference_columns) or saved["method"] != "median-ratio", "reference_columns")
        parameters = NormalizationParameters(
            float(parse_array(saved, "pseudocount")),
            float(parse_array(saved, "median_total", is_positive=True)),
            reference_columns,
            parse_array(saved, "log_means", len(reference_columns)),
        )
        return cls(columns, saved["method"], parameters)
