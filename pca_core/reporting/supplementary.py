"""The caption of the rows outside the fit, and the workbook's sheets on the columns outside it."""

import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.groups import compare_labels
from pca_core.exploration.labels import Labels, build_labels
from pca_core.exploration.maps import SupplementaryPoints
from pca_core.projection import Projection
from pca_core.reporting import groups
from pca_core.reporting.associations import describe_association_sampling, describe_associations
from pca_core.utils.text import format_count


def describe_supplementary_points(rows: SupplementaryPoints) -> str:
    sentences = ["Hollow points are rows that are excluded or fail a condition: they do not shape the axes."]
    if rows.sampled_count < rows.total_count:
        sentences.append(f"They are a sample of {len(rows.points):,} of {rows.total_count:,}.")
    elif missing_count := rows.total_count - len(rows.points):
        sentences.append(f"{format_count(missing_count, 'such row')} could not be scored.")
    return " ".join(sentences)


def tabulate_tests(analysis: Projection, label: str | Labels | None) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Return the sheets that apply, by name, and their sentences. New rows have none."""
    if not isinstance(analysis, Analysis):
        return {}, []
    sheets, sentences = {}, []
    if (report := analysis.associations).columns:
        sheets["Associations"] = report.table
        sentences += [describe_associations(report), describe_association_sampling(report)]
    label = label or analysis.schema.label_roles.default_label
    if comparison := compare_labels(analysis, build_labels(analysis, label) if isinstance(label, str) else label):
        sheets["Group test"] = groups.tabulate_group_test(comparison)
        sentences += [groups.describe_comparison(comparison), groups.describe_group_test(comparison)]
        if comparison.has_pairs:
            sheets["Group pairs"] = comparison.pairwise
            sentences += [groups.describe_pairs(comparison), groups.describe_pair_tests(comparison)]
    return sheets, list(filter(None, sentences))
