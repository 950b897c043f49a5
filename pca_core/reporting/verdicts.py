"""Sentences that describe a `StabilityReport`."""

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.dependence import Dependence
from pca_core.diagnostics.stability import MIN_ROWS, StabilityReport, Verdict, VerdictKind
from pca_core.utils.text import format_count, format_percent, join_items, quote

LOW_MAP_SHARE = 0.35
# Each completes "PC1 is …".
PREDICATES: dict[VerdictKind, str] = {
    "solid": "solid",
    "small": "small but reproducible",
    "mixed": "mixed with its neighbour",
    "few-rows": "driven by a few rows",
    "dependent-rows": "not proven, as rows depend on each other",
    "unstable": "unstable",
    "noise": "no better than noise",
}


def get_verdict_title(report: StabilityReport, verdict: Verdict) -> str:
    return PREDICATES[verdict.kind] if report.intervals else "too few rows to tell"


def explain_verdict(result: Analysis, report: StabilityReport, verdict: Verdict) -> str:
    if not report.intervals:
        noise = "It beats the noise line, but" if verdict.exceeds_noise else "It does not beat the noise line, but"
        return f"{noise} {result.components.row_count} are too few rows to tell what another sample would show."
    match verdict.kind:
        case "noise":
            return "It does not pass the test against unrelated columns, and is not shown to be reproducible."
        case "small":
            return "It lies under the noise line, as larger components leave it little, yet holds in resampled rows."
        case "few-rows":
            return f"Half of its variance comes from only {format_count(verdict.dominant_row_count, 'row')}."
        case "dependent-rows":
            assert report.dependence
            return f"{describe_dependence(report.dependence)} Unrelated columns of such rows give components like it."
        case "mixed":
            (neighbor,) = result.components.get_unrotated_names([verdict.neighbor])
            is_noise = any(other.number == verdict.neighbor and other.kind == "noise" for other in report.verdicts)
            advice = "which is no better than noise" if is_noise else "so read the two together"
            return f"In another sample of rows it could blend with {neighbor}, {advice}."
        case "unstable":
            return "It points another way when the rows are drawn again, so another sample might not show it."
    return "It beats noise, stands apart, and holds when the rows are drawn again."


def tabulate_verdicts(result: Analysis, report: StabilityReport) -> pd.DataFrame:
    names = result.components.get_unrotated_names(range(1, len(report.verdicts) + 1))
    rows = [(verdict.kind, explain_verdict(result, report, verdict)) for verdict in report.verdicts]
    return pd.DataFrame(rows, index=names, columns=["verdict", "reason"])


def describe_dependence(dependence: Dependence) -> str:
    if dependence.subject_column:
        return f"Rows with the same {quote(dependence.subject_column)} resemble each other."
    return "Each row resembles the one before it, as in a time series or repeated measurements."


def describe_map(result: Analysis, report: StabilityReport) -> str:
    """Describe the variance share and the stability of the first two components."""
    share, row_count = result.components.get_joint_share([1, 2]), result.components.row_count
    if report.intervals and not result.exceeds_noise.any():
        return "No component beats noise: unrelated columns could give components as large as these."
    amount = f"{format_percent(share)} of the variance{' without the outliers' if result.rejected_row_count else ''}"
    coverage = f"This map shows {amount}"
    if share < LOW_MAP_SHARE:
        coverage = f"This map shows only {amount}, so close points may differ a lot"
    if not report.intervals:
        return f"{coverage}; {row_count} are too few rows to tell whether another sample would give it."
    verdicts = report.verdicts[:2]
    names = result.components.get_unrotated_names([verdict.number for verdict in verdicts])
    if [(verdict.kind, verdict.neighbor) for verdict in verdicts] == [("mixed", 2), ("mixed", 1)]:
        text = f"{join_items(names)} are mixed with each other, so trust where the rows lie more than either axis"
    elif len(verdicts) == 2 and (kind := verdicts[0].kind) == verdicts[1].kind:
        text = f"{join_items(names)} are {'each ' if kind == 'mixed' else ''}{PREDICATES[kind]}"
    else:
        predicates = (PREDICATES[verdict.kind] for verdict in verdicts)
        text = join_items(f"{name} is {predicate}" for name, predicate in zip(names, predicates, strict=True))
    return f"{coverage}; {'before rotation, ' if result.recipe.rotation else ''}{text}."


def describe_resampling(result: Analysis, report: StabilityReport) -> str:
    if not report.intervals:
        return f"It needs {MIN_ROWS} rows, and this table has too few rows for it, so no intervals are given."
    rows = "the rows"
    if report.sampled_row_count < (row_count := result.components.row_count):
        rows = f"a sample of {report.sampled_row_count:,} of the {row_count:,} rows, which widens the intervals"
    sentences = [f"From {report.resample_count} seeded resamples of {rows}."]
    if result.rejected_row_count:
        sentences.append("The outliers that the robust fit set aside stay out of every resample.")
    if report.dependence:
        sentences.append(f"{describe_dependence(report.dependence)} Such rows were drawn together.")
    if len(report.verdicts) < result.components.rank:
        sentences.append(f"Only the first {len(report.verdicts)} components are judged.")
    if result.recipe.rotation:
        sentences.append("Verdicts are on the unrotated components.")
    return " ".join(sentences)


def summarize_noise(result: Analysis, report: StabilityReport | None = None) -> str:
    """Count the components above the noise line. `report` adds what that line alone would misjudge."""
    numbers = (np.flatnonzero(result.exceeds_noise) + 1).tolist()
    verb = "rises" if len(numbers) == 1 else "rise"
    if not numbers:
        sentences = ["No component rises clearly above the noise line."]
    elif numbers[-1] > result.above_noise:
        sentences = [f"{join_items(result.components.get_unrotated_names(numbers))} {verb} above the noise line."]
    else:
        share = format_percent(result.variance["cumulative"].iloc[len(numbers) - 1])
        subject = format_count(len(numbers), "component")
        sentences = [f"{subject} {verb} above the noise line, holding {share} of the variance."]
    if not report:
        return sentences[0]
    kinds = {verdict.number: verdict.kind for verdict in report.verdicts}
    if report.dependence and "dependent-rows" in kinds.values():
        sentences.append(f"{describe_dependence(report.dependence)} The line is too low for such rows.")
    if small := [number for number, kind in kinds.items() if kind == "small"]:
        names = join_items(result.components.get_unrotated_names(small))
        sentences.append(f"Below it, {names} {'is' if len(small) == 1 else 'are'} small but reproducible.")
    return " ".join(sentences)
