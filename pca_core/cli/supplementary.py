"""The output of --associations and --compare-groups."""

from typing import Any

import pandas as pd

from pca_core.analysis import Analysis
from pca_core.reporting import associations, groups


def format_test_text(result: Analysis, with_associations: bool, group_column: str | None) -> list[str]:
    """Return paragraphs. Unasked, only a table in memory gets the sentence, as a stream would need another pass."""
    parts = []
    if with_associations:
        report = result.associations
        parts += [associations.describe_associations(report), _to_text(associations.format_associations(report.table))]
        parts.append(associations.describe_association_sampling(report))
    elif result.source.is_in_memory:
        parts.append(associations.describe_followed_columns(result))
    if group_column:
        comparison = result.compare_groups(group_column)
        parts += [groups.describe_comparison(comparison), _to_text(groups.format_group_test(comparison))]
        parts += [groups.describe_pairs(comparison), _to_text(groups.format_pairs(comparison))]
    return list(filter(None, parts))


def format_test_json(result: Analysis, with_associations: bool, group_column: str | None) -> dict[str, Any]:
    document: dict[str, Any] = {}
    if with_associations:
        table = result.associations.table
        summary = {"sentence": result.describe_associations(), "rows": table.attrs.get("row_count", 0)}
        document["associations"] = summary | {"table": _to_records(table)}
    if group_column:
        comparison = result.compare_groups(group_column)
        (test,) = _to_records(groups.tabulate_group_test(comparison))
        summary = {"sentence": groups.describe_comparison(comparison), "is_separated": bool(comparison.is_separated)}
        document["groups"] = test | summary | {"pairwise": _to_records(comparison.pairwise)}
    return document


def _to_text(table: pd.DataFrame) -> str:
    return "" if table.empty else table.to_string(index=False)


def _to_records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """JSON has no NaN."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
