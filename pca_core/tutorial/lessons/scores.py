"""Step 7: a score as a weighted sum."""

import numpy as np
import pandas as pd

from pca_core.exploration.labels import get_row_names
from pca_core.plotting import column_figures
from pca_core.plotting.style import ORANGE, TRANSLUCENT_GRAY, build_named_ticks, escape_plotly_text
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.score_terms import ScoreBreakdown, compute_score_breakdowns
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.lessons.projection import BODY_SOURCE
from pca_core.tutorial.source_notes import describe_preparation

MATHEMATICS = r"""
The score of a row $z$ on a component with weights $v$ is

$t = z_1 v_1 + z_2 v_2 + \dots + z_p v_p$

where each $z_j$ is the row’s value, centred and scaled as in the fit.

For all rows and components at once, $T = ZV$. Scores average 0, and unless the components were rotated afterwards,
their variance is the eigenvalue.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    analysis = inputs.analysis or examples.make_bodies().analyze()
    scores, breakdowns = compute_score_breakdowns(analysis)
    names = get_row_names(analysis, [breakdown.row for breakdown in breakdowns])
    (component,) = analysis.components.get_names([1])
    x_values = np.concatenate([scores, *(breakdown.terms["term"].cumsum() for breakdown in breakdowns)])
    padding = np.ptp(x_values) * 0.14 or 1
    xaxis = specs.build_zeroline_axis(min(x_values.min(), 0) - padding, max(x_values.max(), 0) + padding)
    figure = build_animation(
        [_build_frame(scores, breakdown, name, component) for breakdown, name in zip(breakdowns, names, strict=True)],
        {0: "A low score", 0.5: "Drag to pick a row", 1: "A high score"},
        start=len(breakdowns) * 4 // 5,
        frame_duration_ms=700,
        **specs.build_axes(1, (0.34, 1), (0.15, 0.93), {**xaxis, "showticklabels": False}, {}),
        **specs.build_axes(2, (0.34, 1), (0, 0.13), xaxis, build_named_ticks(["Among the other rows"], range=[-1, 1])),
    )
    scaling = analysis.components.scaling
    value_text = "scaled value" if scaling.is_scaled else "value less its average"
    if scaling.has_unit_variance:
        value_text = "standardised value"
    sentences = [
        explain_terms("score"),
        f"Each bar is one column’s {value_text}, times that column’s weight.",
        "Blue bars push the score up, and orange bars pull it down.",
        "The maps on the other pages place each row by two such scores.",
    ]
    if not inputs.analysis:
        return Lesson(figure, sentences, BODY_SOURCE)
    source = f"{inputs.title}, with the scores of your own analysis."
    return Lesson(figure, sentences, source + describe_preparation(analysis, analysis.columns))


def _build_frame(scores: np.ndarray, breakdown: ScoreBreakdown, row_label: str, component: str) -> AnimationFrame:
    terms = breakdown.terms
    (bars,) = specs.extract_traces(column_figures.plot_waterfall(terms, component), 1)
    products = [
        escape_plotly_text(name, 18)
        + ("" if pd.isna(value) else f":  {_format_factor(value)} × {_format_factor(weight)}")
        for name, value, weight in zip(terms.index, terms["value"], terms["weight"], strict=True)
    ]
    ticks = [*products, f"<b>Score on {escape_plotly_text(component, 18)}</b>"]
    yaxis = {**build_named_ticks(ticks, range=[len(ticks) - 0.5, -0.5]), "ticktext": ticks}
    jitter = np.arange(len(scores)) * 0.618 % 1 - 0.5
    traces = [
        {**bars, "name": "Sum"},
        specs.build_markers("Rows", np.column_stack([scores, jitter]), TRANSLUCENT_GRAY, 7, **specs.get_axis_refs(2)),
        specs.build_markers("This row", np.array([[breakdown.score, 0]]), ORANGE, 16, **specs.get_axis_refs(2)),
    ]
    annotations = [specs.build_caption("<b>Value × weight</b>", 0.34, 0.93, xanchor="right", yanchor="bottom")]
    title = f"{escape_plotly_text(row_label, 40)} scores {breakdown.score:.3g} on {escape_plotly_text(component, 24)}"
    return AnimationFrame(title, traces, annotations, {"yaxis": yaxis})


def _format_factor(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= abs(value) < 100 else f"{value:.2g}"
