"""Sentences that describe a `CrossValidation`."""

from pca_core.analysis import Analysis
from pca_core.utils.text import format_count, format_percent, join_items


def describe_cross_validation(result: Analysis) -> str:
    validation = result.cross_validation
    count, errors = validation.count, validation.errors
    sentences = ["No component predicts hidden cells clearly better than the columns’ averages do."]
    if count:
        subject = f"{format_count(count, 'component')} {'removes' if count == 1 else 'remove'}"
        sentences = [f"{subject} {format_percent(1 - errors[count])} of the error in predicting hidden cells."]
        is_last = count == errors.index[-1]
        sentences.append("No larger number was tried." if is_last else "More do not predict clearly better.")
    if count < errors.index[-1] < min(result.components.rank, len(result.columns) - 1):
        sentences.append(f"Up to {errors.index[-1]} were tried.")
    return " ".join(filter(None, [*sentences, describe_validation_sample(result)]))


def describe_validation_sample(result: Analysis) -> str:
    """Return an empty string if every fitted cell was predicted."""
    validation = result.cross_validation
    sizes = (
        (validation.row_count, result.components.row_count, "rows"),
        (validation.column_count, len(result.columns), "columns"),
    )
    parts = [f"{count:,} of the {total:,} {noun}" for count, total, noun in sizes if count < total]
    return f"Cross-validation used a sample of {join_items(parts)}, and may miss weak components." if parts else ""
