"""Sentences that describe an `OutlierReport`."""

import numpy as np

from pca_core.diagnostics.outliers import OutlierReport
from pca_core.utils.text import format_count, join_names

MAX_NAMED_OUTLIERS = 3
TOO_FEW_ROWS = "There are too few rows to tell whether any is an outlier."
# The calibration benchmark measures these rates.
FALSE_ALARM_RATE = (
    "By chance, at most 5 in 100 tables of normal data hold an outlier, and skewed or long-tailed data "
    "up to about one a table."
)


def summarize_outliers(report: OutlierReport) -> str:
    if not _has_limits(report):
        return _explain_missing_limits(report)
    outlier_count = len(report.outlier_rows)
    lead = "No row is an outlier."
    if outlier_count:
        lead = f"{format_count(outlier_count, 'row')} {'is an outlier' if outlier_count == 1 else 'are outliers'}."
    if report.rule.robust_fit:
        return " ".join(filter(None, [lead, _describe_shape(report), FALSE_ALARM_RATE]))
    unusual_count = int(report.is_unusual.sum())
    return (
        f"{lead} The limits come from the rows that the model was fitted on. {format_count(unusual_count, 'row')} "
        f"({report.is_unusual.mean():.0%}) {'is' if unusual_count == 1 else 'are'} at least unusual, where about "
        f"{'10%' if report.rule.has_q else '5%'} of rows like those would be."
    )


def describe_outliers(report: OutlierReport, with_names: bool) -> str:
    """Return the HTML report's sentences, which name the furthest rows if `with_names` is set."""
    if not (outlier_count := len(report.outlier_rows)):
        return (
            f"No row is an outlier. {_describe_shape(report)}".strip()
            if _has_limits(report)
            else _explain_missing_limits(report)
        )
    names = ""
    if with_names:
        furthest = join_names(report.ranked["name"].iloc[: min(outlier_count, MAX_NAMED_OUTLIERS)])
        names = f", above all {furthest}" if outlier_count > MAX_NAMED_OUTLIERS else f": {furthest}"
    verb, pronoun = ("lies", "it") if outlier_count == 1 else ("lie", "them")
    lead = f"{format_count(outlier_count, 'row')} {verb} far from the rest{names}."
    treatment = f"The analysis includes {pronoun}."
    if report.analysis.rejected_row_count:
        treatment = f"The robust fit scores {pronoun}, but takes its components from the other rows."
    return " ".join(filter(None, [lead, treatment, _describe_shape(report)]))


def describe_outlier_kind(exceeds_t2: bool, exceeds_q: bool) -> str:
    if exceeds_t2 and exceeds_q:
        return "Extreme, and does not fit"
    return "Extreme along the pattern" if exceeds_t2 else "Does not fit the pattern" if exceeds_q else ""


def _explain_missing_limits(report: OutlierReport) -> str:
    if report.analysis.components.pipeline.category_blocks:
        return "Outlier limits do not apply to categories, as a rare level always lies far out. No row is flagged."
    return TOO_FEW_ROWS


def _has_limits(report: OutlierReport) -> bool:
    return bool(np.isfinite(report.rule.limits.t2[1]))


def _describe_shape(report: OutlierReport) -> str:
    if size := report.separate_group_size:
        subject = "They" if size == len(report.outlier_rows) else f"{size:,} of them"
        return f"{subject} lie together, as a separate group."
    return "The table has a long tail: some rows lie far out, with no gap before them." if report.has_long_tail else ""
