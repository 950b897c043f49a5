"""Step 7: three limitations of PCA."""

import numpy as np
import pandas as pd

from pca_core.plotting import column_figures
from pca_core.plotting.style import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_named_ticks,
    escape_plotly_text,
)
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimatedFigure, AnimationFrame, build_animation, interpolate_keyframes
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.projections import Projector, compute_neighbor_agreement
from pca_core.tutorial.data.score_terms import get_top_weights
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_preparation

TRANSITION_FRAME_COUNT, PAUSE_FRAME_COUNT = 14, 14
GROUP_COLORS = (BLUE, ORANGE, GREEN)

MIXTURE_MATHEMATICS = r"""
The weights $v$ of a component maximise $v'Sv$, at a right angle to all earlier ones. Nothing in that asks for a
meaning.

Even the sign is arbitrary: if $Sv = \lambda v$, the same holds for $-v$.

Where two eigenvalues are nearly equal, almost any blend of their components would do as well.
"""
CURVE_MATHEMATICS = r"""
A score $t = z \cdot v$ is linear in the row $z$. Two rows get the same score whenever

$(z_1 - z_2) \cdot v = 0,$

however far apart they are along the curve.

Kernel PCA, Isomap and UMAP can follow curves, but give up the plain weights.
"""
GROUP_MATHEMATICS = r"""
The covariance matrix is the sum of a part within the groups and a part between them:

$S = W + B.$

PCA maximises $u'(W + B)\,u$, so a large $W$ can decide the direction.

Linear discriminant analysis is given the groups, and maximises $u'Bu \,/\, u'Wu$ instead.
"""


def build_mixture_lesson(inputs: LessonInput) -> Lesson:
    analysis = inputs.analysis or examples.load_wine()
    top_weights = get_top_weights(analysis)
    last_index = len(top_weights) - 1
    limit = 1.1 * max(weights.abs().max() for weights in top_weights)
    xaxis = specs.build_zeroline_axis(-limit, limit, **build_axis("Weight"))
    figure = build_animation(
        [_build_mixture_frame(weights) for weights in top_weights],
        {index / max(last_index, 1): escape_plotly_text(weights.name, 12) for index, weights in enumerate(top_weights)},
        start=min(1, last_index),
        frame_duration_ms=1500,
        **specs.build_axes(1, (0.28, 1), (0.1, 1), xaxis, {}),
    )
    sentences = [
        "A component is a mixture of columns, chosen for its spread and then turned to lean on few of them."
        if analysis.recipe.rotation
        else "A component is a mixture of columns, chosen for its spread and for nothing else.",
        "Sometimes the mixture has a plain meaning, such as overall size for the bodies in step 4.",
        "Often it has none: drag through these components, and try to name each one.",
        "Any name is your own reading, and not a finding of PCA.",
    ]
    if inputs.analysis:
        source = f"{inputs.title}, with the largest weights of your own analysis."
        return Lesson(figure, sentences, source + describe_preparation(analysis, analysis.columns))
    return Lesson(figure, sentences, f"The chemistry of {analysis.used_rows.row_count} real wines (Forina and others).")


def build_curve_lesson(_: LessonInput) -> Lesson:
    dataset, groups = examples.make_spiral()
    sentences = [
        "One number would place each of these rows: how far along the spiral it lies.",
        "PCA cannot find that number, because its components are straight lines.",
        "Press Play, and rows from distant parts of the curve land on top of each other.",
    ]
    figure = _animate_projection(Projector.from_dataset(dataset), groups)
    return Lesson(figure, sentences, "Simulated: a spiral, coloured in thirds.")


def build_group_lesson(_: LessonInput) -> Lesson:
    dataset, groups = examples.make_two_groups()
    projector = Projector.from_dataset(dataset)
    sentences = [
        "PCA is never told about groups, and looks only for spread.",
        f"Here PC1 holds {projector.shares[0]:.0%} of the variance, yet it mixes the two groups up.",
        f"PC2 holds only {projector.shares[1]:.0%}, and keeps them apart.",
        "So look at the smaller components before you drop them.",
    ]
    return Lesson(_animate_projection(projector, groups), sentences, "Simulated: two groups that lie side by side.")


def _build_mixture_frame(weights: pd.Series) -> AnimationFrame:
    (bars,) = specs.extract_traces(column_figures.plot_bars(weights, "Weight"), 1)
    yaxis = build_named_ticks(weights.index, 28, range=[len(weights) - 0.5, -0.5])
    title = f"What would you call {escape_plotly_text(weights.name, 30)}?"
    return AnimationFrame(title, [{**bars, "name": "Weights"}], layout={"yaxis": yaxis})


def _animate_projection(projector: Projector, groups: np.ndarray) -> AnimatedFigure:
    """Animate from the projection onto PC1, through the original points, to the projection onto PC2."""
    keyframes = [projector.project(1), projector.points, projector.project(2)]
    positions = interpolate_keyframes(keyframes, TRANSITION_FRAME_COUNT)
    stages = ["On PC1", *["Towards PC1"] * (TRANSITION_FRAME_COUNT - 1), "In the cloud"]
    stages += [*["Towards PC2"] * (TRANSITION_FRAME_COUNT - 1), "On PC2"]
    ends = (projector.weights * np.abs(projector.scores).max(axis=0) * 1.12).T
    x_limit, y_limit = np.abs(np.vstack([projector.points, ends])).max(axis=0) * [1.3, 1.12]
    return build_animation(
        [_build_frame(projector, groups, ends, points, stage) for points, stage in zip(positions, stages, strict=True)],
        {0: "On PC1", 0.5: "The cloud", 1: "On PC2"},
        start=TRANSITION_FRAME_COUNT,
        play_order=[*range(TRANSITION_FRAME_COUNT, 0, -1), *[0] * 2 * PAUSE_FRAME_COUNT, *range(len(positions))],
        **specs.build_canvas((0, 1), (0, 1), x_limit, y_limit),
    )


def _build_frame(
    projector: Projector, groups: np.ndarray, ends: np.ndarray, points: np.ndarray, stage: str
) -> AnimationFrame:
    traces = [
        specs.build_segments("Components", -ends, ends, GRAY, 1.5),
        specs.build_markers("Rows", projector.points, TRANSLUCENT_GRAY, 5),
        specs.build_markers("Projections", points, [GROUP_COLORS[group] for group in groups], 10),
    ]
    annotations = [
        specs.build_label(f"<b>PC{number}</b> ({share:.0%})", end, **_get_outward_anchor(end))
        for number, (end, share) in enumerate(zip(ends, projector.shares, strict=True), 1)
    ]
    agreement = compute_neighbor_agreement(points, groups)
    title = f"{stage}: {agreement:.0%} of the dots have the colour of their nearest neighbour"
    return AnimationFrame(title, traces, annotations)


def _get_outward_anchor(end: np.ndarray) -> Spec:
    if abs(end[0]) > abs(end[1]):
        return {"xanchor": "left" if end[0] > 0 else "right"}
    return {"yanchor": "bottom" if end[1] > 0 else "top"}
