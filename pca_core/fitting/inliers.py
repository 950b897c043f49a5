"""Split the used rows into the inliers that a robust fit decomposes and the outliers that it only scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from pca_core.decomposition.outlier_rule import OutlierRule
from pca_core.decomposition.robust import fit_robust, get_max_sample_cells
from pca_core.fitting.preparation import Preparation, add_imputer
from pca_core.notes import Action, Note
from pca_core.preprocessing.blanks import describe_blanks, summarize_blanks
from pca_core.preprocessing.imputation import ImputationStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.projection import select_usable_rows
from pca_core.schema.column_choice import check_column_count
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Indices
from pca_core.stats.scaling import ScaleRule
from pca_core.utils.text import format_count, join_quoted

USE_CLASSICAL_FIT = Action("Use classical fit", {"method": "classical"})


@dataclass(frozen=True, eq=False)
class RowSplit:
    rule: OutlierRule
    inliers: FrameSource
    outlier_rows: Indices  # in the table
    sampled_row_count: int  # that `rule` was fitted on


def select_used_rows(preparation: Preparation) -> FrameSource:
    rows = preparation.features.require_rows("Listing the fitted rows")
    return select_usable_rows(rows, preparation.pipeline) if preparation.blanks.dropped_row_count else rows


def split_rows(preparation: Preparation, used_rows: FrameSource, scale_rule: ScaleRule) -> RowSplit:
    """The split depends neither on the fills nor on the kept components."""
    clean, columns = preparation.pipeline.clean, preparation.columns
    sample = used_rows.sample(len(columns), get_max_sample_cells(len(columns)))
    fit = fit_robust(clean(sample.read_values(columns)), None, scale_rule, used_rows.row_count)
    distances = used_rows.transform(lambda block: fit.compute_distances(clean(block)), columns, 2)
    rule = OutlierRule.from_robust_fit(fit, distances, has_q=True)
    is_outlier = rule.classify(distances)[1]
    inliers = used_rows.take_rows(np.flatnonzero(~is_outlier))
    return RowSplit(rule, inliers, used_rows.row_indices[is_outlier], sample.row_count)


def reject_outliers(
    rows: Source,
    columns: Indices,
    prepare_columns: Callable[[Indices], Preparation],
    scale_rule: ScaleRule,
    saved: Pipeline | None,
) -> tuple[Preparation, Preparation, RowSplit]:
    """Return the preparations of all used rows and of the inliers, and the split. They share the inliers' fills."""
    notes: list[Note] = []
    while True:
        preparation = prepare_columns(columns)
        pipeline, split = preparation.pipeline, split_rows(preparation, select_used_rows(preparation), scale_rule)
        blanks = split.inliers.reduce(partial(summarize_blanks, pipeline), preparation.columns)
        if not (names := list(compress(pipeline.columns, blanks.statistics.is_constant))):
            break
        text = f"Left out {join_quoted(names)}: constant but for outliers, and so of no use to a robust fit."
        notes.append(Note(text, "left out", f"{format_count(len(names), 'column')} (constant but for outliers)"))
        columns = columns[~np.isin(columns, rows.get_indices(names))]
        check_column_count(len(columns), notes)
    if not (saved and saved.columns == pipeline.columns):
        pipeline = replace(pipeline, imputation=ImputationStep(pipeline.imputation.method_name, blanks.statistics.mean))
        if preparation.blanks.incomplete_row_count:
            pipeline = add_imputer(pipeline, split.inliers, split.inliers.row_count)
    outdated = describe_blanks(preparation.pipeline, preparation.blanks)
    notes += [note for note in preparation.notes if note not in outdated]
    notes += [*describe_blanks(pipeline, preparation.blanks), _describe_split(split)]
    preparation = replace(preparation, pipeline=pipeline, notes=notes)
    return preparation, replace(preparation, features=split.inliers, blanks=blanks), split


def _describe_split(split: RowSplit) -> Note:
    outlier_count, inlier_count = len(split.outlier_rows), split.inliers.row_count
    if outlier_count:
        brief = f"the robust fit set aside {format_count(outlier_count, 'outlier')}"
        effect = f"Every used row is scored, but the components and their shares describe the other {inlier_count:,}."
    else:
        is_testable = np.isfinite(split.rule.limits.t2[1])
        brief = f"the robust fit {'found no outlier' if is_testable else 'has too few rows to find outliers'}"
        effect = "It therefore sets no row aside."
    text = f"T{brief[1:]}. {effect}"
    if split.sampled_row_count < outlier_count + inlier_count:
        text += f" Every row was tested, against limits from a sample of {split.sampled_row_count:,}."
    return Note(text, "excluded", brief, [USE_CLASSICAL_FIT])
