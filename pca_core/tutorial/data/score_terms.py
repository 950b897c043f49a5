"""Scores as sums of per-column terms, and the largest weights of each component."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.exploration.composition import rank_by_magnitude
from pca_core.exploration.rows import compute_score_terms
from pca_core.stats.arrays import Floats, sample_indices
from pca_core.tutorial.data.datasets import get_spaced_indices

MAX_SCORED_ROWS, MAX_BREAKDOWNS = 200, 15
MAX_COMPONENTS, MAX_WEIGHTS = 6, 13


@dataclass(frozen=True, eq=False)
class ScoreBreakdown:
    row: int  # index into the used rows
    score: float
    terms: pd.DataFrame


def compute_score_breakdowns(analysis: Analysis) -> tuple[Floats, list[ScoreBreakdown]]:
    """Return sampled scores on the first component, and breakdowns of up to MAX_BREAKDOWNS, by increasing score."""
    rows = sample_indices(analysis.used_rows.row_count, MAX_SCORED_ROWS)
    scores = analysis.take_rows(rows).project([1]).to_numpy()[:, 0]
    breakdowns = []
    for index in np.argsort(scores)[get_spaced_indices(len(rows), MAX_BREAKDOWNS)]:
        terms = compute_score_terms(analysis, int(rows[index]), 1)
        # Sort by absolute weight, so that the column order is the same for every row.
        terms = terms.sort_index().sort_values("weight", key=np.abs, ascending=False, kind="stable")
        breakdowns.append(ScoreBreakdown(int(rows[index]), float(scores[index]), terms))
    return scores, breakdowns


def get_top_weights(analysis: Analysis) -> list[pd.Series]:
    """Return the largest weights of each leading component, as a Series named after the component."""
    weights = analysis.get_measure("weights", range(1, min(analysis.components.rank, MAX_COMPONENTS) + 1))
    return [rank_by_magnitude(column, MAX_WEIGHTS) for _, column in weights.items()]
