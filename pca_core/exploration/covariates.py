"""Read the columns outside the fit as numbers or as categories."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.preprocessing.sentinels import SentinelStep, subset_sentinels
from pca_core.readers.column_names import is_identifier_name, normalize_name
from pca_core.schema.label_roles import GROUP_NAME, MAX_INTEGER_LEVELS, is_discrete, to_hashable
from pca_core.schema.times import holds_dates, parse_times
from pca_core.stats.arrays import Floats, Indices

BATCH_NAME = re.compile(r"\b(batch|plate|lane|site)\b")
MIN_OBSERVED_ROWS = 3
# More mostly empty measurements than this are features that a filter removed, such as rarely detected proteins.
MAX_MOSTLY_EMPTY_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Covariates:
    """For the used rows. Every column varies among them."""

    numeric_names: list[str]
    numbers: Floats  # NaN for a blank
    categories: dict[str, Indices]  # consecutive codes, and -1 for a blank

    @property
    def names(self) -> list[str]:
        return [*self.categories, *self.numeric_names]

    def get_values(self, name: str) -> Floats | Indices:
        return self.categories[name] if name in self.categories else self.numbers[:, self.numeric_names.index(name)]


def list_candidate_columns(analysis: Analysis) -> list[str]:
    """Return the columns outside the fit that their roles allow. This reads no row."""
    schema, choices = analysis.schema, analysis.schema.key_choices
    mostly_empty = [name for name, reason in schema.reasons.items() if reason == "mostly empty"]
    omitted = {*analysis.components.pipeline.table_columns, *choices.ignored}
    omitted |= {name for name, reason in schema.reasons.items() if reason in ("ID", "constant", "empty")}
    omitted |= {*(choices.row_names or ())} - {choices.time}
    omitted |= {*mostly_empty} if len(mostly_empty) > MAX_MOSTLY_EMPTY_COLUMNS else set()
    return [name for name in analysis.source.all_names if name not in omitted]


def read_covariates(analysis: Analysis, names: list[str]) -> Covariates:
    """Skip those of `names` that are constant among the used rows, and text that tells nearly all of them apart."""
    source, rows = analysis.schema.source, analysis.used_rows.row_indices
    numeric_names = [name for name in names if name in source.numeric_index]
    sentinels = subset_sentinels(analysis.schema.sentinels, source.get_indices(numeric_names))
    numbers = SentinelStep(sentinels).transform(analysis.read_input(numeric_names))
    categories, dates = {}, {}
    for name, values in zip(numeric_names, numbers.T, strict=True):
        if _is_numbered_category(analysis, name, values) and (codes := _encode_levels(values)) is not None:
            categories[name] = codes
    for name in (name for name in names if name not in source.numeric_index):
        column = analysis.table.get_column(name).iloc[rows]
        if (times := read_times(column)) is not None:
            dates[name] = times
        elif (codes := _encode_levels(to_hashable(column))) is not None:
            is_key = is_identifier_name(name) or name in analysis.schema.label_roles.row_names
            if not is_key or codes.max() < MAX_INTEGER_LEVELS:
                categories[name] = codes
    numeric_names, numbers = [*numeric_names, *dates], np.column_stack([numbers, *dates.values()])
    is_kept = np.fmin.reduce(numbers) < np.fmax.reduce(numbers)
    is_kept &= np.count_nonzero(~np.isnan(numbers), axis=0) >= MIN_OBSERVED_ROWS
    is_kept &= np.array([name not in categories for name in numeric_names], bool)
    return Covariates(list(compress(numeric_names, is_kept)), numbers[:, is_kept], categories)


def read_times(column: pd.Series) -> Floats | None:
    """Return dates or durations in seconds, or None if `column` holds something else."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if holds_dates(column.dropna()):
        with suppress(DataError):
            return read_times(parse_times(column, "") - pd.Timestamp(0).as_unit("s"))
    return None


def _is_numbered_category(analysis: Analysis, name: str, values: Floats) -> bool:
    words = normalize_name(name)
    is_label = analysis.schema[name].role == "label" or GROUP_NAME.search(words) or BATCH_NAME.search(words)
    return bool(is_label) and is_discrete(values)


def _encode_levels(values: pd.Series | Floats) -> Indices | None:
    """Return None unless there are at least two levels, with two rows each on average."""
    codes, levels = pd.factorize(values)
    return codes if 2 <= len(levels) <= np.count_nonzero(codes >= 0) // 2 else None
