"""Step 3: the column with the largest variance dominates PC1 until the columns are standardized."""

import numpy as np

from pca_core.plotting.style import BLUE, ORANGE, build_named_ticks, escape_plotly_text
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.datasets import MAX_FITTED_ROWS, sample_dataset, select_columns_by_std_dev
from pca_core.tutorial.data.standardization import ScalingStage, compute_scaling_path
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_sample
from pca_core.utils.text import format_percent, shorten_name

MAX_COLUMNS = 8
X_LIMIT = 3.5  # standard deviations

MATHEMATICS = r"""
Each value $x$ becomes

$\displaystyle z = \frac{x - \bar{x}}{s}, \quad s = \sqrt{\frac{\sum_i (x_i - \bar{x})^2}{n-1}}$

where $\bar{x}$ is the column’s average and $s$ its standard deviation.

Writing a column in cents instead of euros multiplies its variance by $100^2$, but leaves $z$ as it was.

Columns that share a unit, such as pixels, are often better left unscaled.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    if analysis := inputs.analysis:
        dataset = sample_dataset(analysis, select_columns_by_std_dev(analysis, MAX_COLUMNS), MAX_FITTED_ROWS)
        source = describe_sample(inputs.title, analysis, dataset)
    else:
        dataset = examples.make_employees()
        source = f"Simulated: {len(dataset.frame)} employees."
    path, y_range = compute_scaling_path(dataset), [len(dataset.names) - 0.5, -0.5]
    ticks = [f"{escape_plotly_text(name, 18)}<br>± {_format_std_dev(value)}" for name, value in path.std_devs.items()]
    xaxis = specs.build_zeroline_axis(-X_LIMIT, X_LIMIT, showticklabels=False)
    bar_axes = specs.build_hidden_axis(0, 1.35), specs.build_hidden_axis(*y_range)
    yaxis = {
        **build_named_ticks(dataset.names, range=y_range, tickfont={"size": 13 if len(ticks) > 6 else 14}),
        "ticktext": ticks,
    }
    figure = build_animation(
        [_build_frame(path.dominant_column, stage) for stage in path.stages],
        {0: "Not standardised", 1: "Standardised"},
        frame_duration_ms=130,
        **specs.build_axes(1, (0.18, 0.64), (0, 0.92), xaxis, yaxis),
        **specs.build_axes(2, (0.68, 1), (0, 0.92), *bar_axes),
    )
    before, after = (format_percent(path.stages[index].contributions[path.dominant_column]) for index in (0, -1))
    sentences = [
        "PCA looks for spread, and takes the numbers as they come, whatever their units.",
        f"{shorten_name(path.dominant_column, 30)} has the largest standard deviation (±), "
        f"or typical distance from the average, and makes up {before} of PC1.",
        explain_terms("standardise"),
        f"Press Play to standardise, and its part becomes {after}.",
    ]
    return Lesson(figure, sentences, source)


def _format_std_dev(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.2g}"


def _build_frame(dominant_column: str, stage: ScalingStage) -> AnimationFrame:
    row_count, column_count = stage.values.shape
    colors = [ORANGE if name == dominant_column else BLUE for name in stage.contributions.index]
    # The golden-ratio sequence gives deterministic, evenly distributed jitter.
    jitter = (np.arange(row_count) * 0.618 % 1 - 0.5) * 0.5
    strips = [
        specs.build_markers(f"Column {index + 1}", np.column_stack([stage.values[:, index], index + jitter]), color, 6)
        for index, color in enumerate(colors)
    ]
    shares, indices = stage.contributions.to_numpy(), list(range(column_count))
    style = {"orientation": "h", "width": 0.5, "textposition": "outside"}
    bars = specs.build_bars("Parts", shares, indices, colors, 2, text=[f"{share:.0%}" for share in shares], **style)
    annotations = [
        specs.build_caption("Each column around its average, on one ruler", 0.18, 0.93, yanchor="bottom"),
        specs.build_caption("Its part of PC1", 0.68, 0.93, yanchor="bottom"),
    ]
    contribution = format_percent(stage.contributions[dominant_column])
    title = f"{escape_plotly_text(dominant_column, 30)} makes up {contribution} of PC1"
    return AnimationFrame(title, [*strips, bars], annotations)
