"""Sentences about a ranking of the rows."""

from pca_core.exploration.ranking import Ranking
from pca_core.utils.text import format_percent


def describe_ranking(ranking: Ranking) -> str:
    return (
        f"The index runs from 0 for the row that is lowest on {ranking.component} to 100 for the highest. "
        "It is not a percentile, and higher need not be better. "
        f"{ranking.component} holds {format_percent(ranking.share)} of the variance."
    )
