"""Sentences that describe a robust fit. Each is empty for a classical one."""

from pca_core.analysis import Analysis
from pca_core.utils.text import format_count


def describe_robust_scope(result: Analysis) -> str:
    if not (split := result.fit.split):
        return ""
    if not (count := len(split.outlier_rows)):
        return "Robust fit: no row is set aside."
    return (
        f"Robust fit: {format_count(count, 'outlier')} {'is' if count == 1 else 'are'} scored, but left out of the "
        "components, their shares and the columns’ means and correlations."
    )


def describe_robust_method(result: Analysis) -> str:
    """For the methods paragraph."""
    if not (split := result.fit.split):
        return ""
    assert split.rule.robust_fit
    components, count = format_count(len(split.rule.robust_fit.eigenvalues), "component"), len(split.outlier_rows)
    is_sampled = split.sampled_row_count < result.blanks.statistics.row_count
    sample = f", fitted to a random sample of {split.sampled_row_count:,} observations" if is_sampled else ""
    text = (
        f"The fit was robust: {format_count(count, 'outlier')} {'was' if count == 1 else 'were'} identified by score "
        f"and orthogonal distances from a reweighted PCA of {components} with a spherical start{sample}."
    )
    if count:
        text += (
            f" Centres, scales, components, loadings and variance shares were estimated from the other "
            f"{split.inliers.row_count:,} observations, and all observations were scored."
        )
    return text
