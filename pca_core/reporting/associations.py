"""Sentences and tables on how the columns outside the fit relate to the components."""

from collections.abc import Iterable

import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.associations import MAX_HEATMAP_COLUMNS, STATISTIC_SYMBOLS, AssociationReport, Link
from pca_core.reporting.groups import format_p_value
from pca_core.utils.text import format_count, join_items, join_names

MAX_NAMED_COLUMNS = 3
HEATMAP_CAPTION = (
    "For numbers and dates, r is the correlation with the component, from -1 to 1. For categories, η² is the share of "
    "the component’s variance that lies between them, from 0 to 1. A star marks p ≤ 0.05 after allowing for the number "
    "of tests, if the rows are independent. To be followed, a column must also explain a quarter of a component’s "
    "variance, and pass checks for extreme and dependent rows. That does not make it the cause."
)


def describe_followed_columns(analysis: Analysis) -> str:
    """Return "PC1 follows treatment; PC2 follows batch.", or "" if no component follows a column.

    It reads a few thousand rows at most, and none if every column is fitted. A stream's sample costs a pass.
    """
    return _describe_confirmed_links(analysis.associations)


def describe_associations(report: AssociationReport) -> str:
    """Like `describe_followed_columns`, but also report that nothing was found, and the links that failed a check."""
    if not report.columns:
        return "There is no column outside the fit to compare the components with."
    count = len(report.numbers)
    subject = (
        "The first component does not clearly follow"
        if count == 1
        else f"None of the first {count} components clearly follows"
    )
    columns = join_names(report.columns) if len(report.columns) == 1 else "a column outside the fit"
    sentences = [_describe_confirmed_links(report) or f"{subject} {columns}."]
    if doubtful := _group_links(link for link in report.links if not link.is_confirmed):
        pairs = "; ".join(f"{join_items(components)} with {names}" for names, components in doubtful.items())
        sentences.append(f"Not confirmed, as too few rows, extreme rows or dependent rows could explain it: {pairs}.")
    return " ".join(sentences)


def describe_association_figure(report: AssociationReport) -> str:
    parts = [HEATMAP_CAPTION, describe_association_sampling(report)]
    if (count := len(report.table) // len(report.numbers)) > MAX_HEATMAP_COLUMNS:
        parts.append(f"Showing the {MAX_HEATMAP_COLUMNS} strongest of {count:,} columns.")
    return " ".join(filter(None, parts))


def describe_association_sampling(report: AssociationReport) -> str:
    total, table_count = report.analysis.components.row_count, report.table.attrs.get("row_count")
    if not table_count or report.checked_row_count >= total:
        return ""
    basis = f"all {total:,} rows" if table_count >= total else f"a sample of {table_count:,} of the {total:,} rows"
    checked = format_count(report.checked_row_count, "row")
    return f"The values use {basis}. What a component follows is judged on a sample of {checked}."


def format_associations(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Column": table["column"],
        "Component": table["component"],
        "Statistic": table["statistic"].map(STATISTIC_SYMBOLS),
        "Value": table["value"].map("{:z.3f}".format),
        "p": table["p_value"].map(format_p_value),
        "Adjusted p": table["adjusted_p_value"].map(format_p_value),
    }
    return pd.DataFrame(columns)


def _describe_confirmed_links(report: AssociationReport) -> str:
    clauses = [
        f"{join_items(components)} {'follows' if len(components) == 1 else 'follow'} {names}"
        for names, components in _group_links(link for link in report.links if link.is_confirmed).items()
    ]
    return f"{'; '.join(clauses)}." if clauses else ""


def _group_links(links: Iterable[Link]) -> dict[str, list[str]]:
    """Map the joined names of the strongest columns to the components that share them."""
    columns_by_component: dict[str, list[str]] = {}
    for link in links:
        columns_by_component.setdefault(link.component, []).append(link.column)
    groups: dict[str, list[str]] = {}
    for component, columns in columns_by_component.items():
        suffix = ", among others" if len(columns) > MAX_NAMED_COLUMNS else ""
        groups.setdefault(join_names(columns[:MAX_NAMED_COLUMNS]) + suffix, []).append(component)
    return groups
