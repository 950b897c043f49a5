"""Find rows that are not independent: repeated measurements of subjects, or a series in row order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.readers.column_names import normalize_name
from pca_core.schema.label_roles import GROUP_NAME, to_hashable
from pca_core.stats import dependence
from pca_core.stats.arrays import Floats, Indices, sample_indices
from pca_core.stats.scaling import ScaleRule

SUBJECT_NAME = re.compile(
    r"\b(subj|subject|participant|patient|person|individual|respondent|student|user|animal|mouse|rat|donor)s?(id)?\b|^id$"
)
# A column with more levels than this holds subjects unless its name says groups. With fewer, its name must say so.
MAX_GROUP_LEVELS = 20
MAX_CANDIDATE_COLUMNS = 30
MIN_DESIGN_EFFECT = 1.1
MIN_ROWS, MIN_NUMERIC_COLUMNS = 20, 2
MAX_TESTED_CELLS, MIN_TESTED_COLUMNS, MAX_TESTED_COLUMNS = 1_000_000, 10, 100
SERIAL_BLOCK_COUNT = 25


@dataclass(frozen=True, eq=False)
class Dependence:
    """At least one of `is_serial` and `subject_column` is set."""

    is_serial: bool
    subject_column: str | None
    subject_codes: Indices | None  # for the tested rows

    def get_resampling_units(self, row_count: int) -> Indices:
        """Return the unit of each row for a bootstrap: a block of consecutive rows, or a subject."""
        if self.is_serial or self.subject_codes is None:
            return np.arange(row_count) * min(SERIAL_BLOCK_COUNT, row_count // 2) // row_count
        return self.subject_codes

    def compute_noise_line(self, table: Floats, scale_rule: ScaleRule) -> Floats:
        """Return the noise line of the centered `table` that allows for the dependence."""
        lines = [dependence.compute_serial_noise_line(table, scale_rule)] if self.is_serial else []
        if self.subject_codes is not None:
            lines.append(dependence.compute_subject_noise_line(table, self.subject_codes, scale_rule))
        return np.max(lines, axis=0)


def find_dependence(sample: Analysis, group_column: str | None = None) -> Dependence | None:
    """Test the rows of `sample`. The levels of `group_column` are groups, whatever their number."""
    row_count = sample.used_rows.row_count
    if row_count < MIN_ROWS:
        return None
    column_count = int(np.clip(MAX_TESTED_CELLS // row_count, MIN_TESTED_COLUMNS, MAX_TESTED_COLUMNS))
    # Tables are often sorted by their categories, which says nothing about dependence.
    indicators = [index for block in sample.components.pipeline.category_blocks for index in block]
    if len(columns := np.delete(np.arange(len(sample.columns)), indicators)) < MIN_NUMERIC_COLUMNS:
        return None
    columns = columns[sample_indices(len(columns), column_count)]
    ranks = pd.DataFrame(sample.map_values(lambda block: block[:, columns], len(columns))).rank().to_numpy()
    boundaries = np.empty(0, np.intp)
    design_effect, subject_column, subject_codes = MIN_DESIGN_EFFECT, None, None
    for name in _iter_candidate_columns(sample, group_column):
        codes = encode_subjects(sample, name)
        level_count, words = int(codes.max()) + 1, normalize_name(name)
        is_group = name == group_column or GROUP_NAME.search(words)
        if is_group or (level_count <= MAX_GROUP_LEVELS and not SUBJECT_NAME.search(words)):
            starts = np.flatnonzero(np.diff(codes)) + 1
            if len(boundaries) < len(starts) == level_count - 1 <= row_count // 2:
                boundaries = starts
        elif 1 < level_count < row_count:
            effect = dependence.estimate_design_effect(ranks, codes)
            if effect > design_effect:
                design_effect, subject_column, subject_codes = effect, name, codes
    is_serial = dependence.has_serial_dependence(ranks, boundaries)
    return Dependence(is_serial, subject_column, subject_codes) if is_serial or subject_column else None


def encode_subjects(analysis: Analysis, name: str) -> Indices:
    """Number the levels of column `name` among the used rows. Each blank is a level of its own."""
    codes, levels = pd.factorize(to_hashable(analysis.table.get_column(name).iloc[analysis.used_rows.row_indices]))
    codes[codes < 0] = len(levels) + np.arange(np.count_nonzero(codes < 0))
    return codes


def _iter_candidate_columns(analysis: Analysis, group_column: str | None) -> Iterator[str]:
    table, label_names = analysis.table, {*analysis.schema.roles, group_column}
    names = [name for name in table.all_names if name not in table.numeric_index or name in label_names]
    yield from names[:MAX_CANDIDATE_COLUMNS]
    # Numbered subjects are among the fitted columns until the user leaves them out.
    numeric_names = table.numeric_names[:MAX_CANDIDATE_COLUMNS]
    yield from (name for name in numeric_names if SUBJECT_NAME.search(normalize_name(name)))
