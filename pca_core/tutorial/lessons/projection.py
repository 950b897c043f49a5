"""Step 4: project three columns onto a plane, then onto a line."""

import numpy as np

from pca_core.plotting.style import BLUE, GRAY, ORANGE, PINK, Spec, escape_plotly_text, escape_webgl_text
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation, interpolate_keyframes
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.datasets import MAX_PLOTTED_ROWS, sample_dataset
from pca_core.tutorial.data.projections import Projector
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_sample
from pca_core.utils.text import format_percent

TRANSITION_FRAME_COUNT, PAUSE_FRAME_COUNT = 10, 10
COMPONENTS = (("PC1", BLUE), ("PC2", PINK))
BODY_SOURCE = f"Simulated: the height, weight and foot length of {MAX_PLOTTED_ROWS} people, standardised."

MATHEMATICS = r"""
A component’s weights $v$ have length 1, and stand at a right angle to those of any other:

$v_1 \cdot v_1 = 1, \quad v_1 \cdot v_2 = 0.$

A row $z$ lands on the plane at

$\hat{z} = (z \cdot v_1)\,v_1 + (z \cdot v_2)\,v_2$

and on the line at the first term alone.

A loading is the weight times the component’s standard deviation, over the column’s.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    if analysis := inputs.analysis:
        dataset = sample_dataset(analysis, inputs.columns, MAX_PLOTTED_ROWS)
        source = describe_sample(inputs.title, analysis, dataset, ", standardised")
    else:
        dataset, source = examples.make_bodies(), BODY_SOURCE
    projector = Projector.from_dataset(dataset)
    plane, line = projector.project(1, 2), projector.project(1)
    positions = interpolate_keyframes([projector.points, plane, line], TRANSITION_FRAME_COUNT)
    stages = ["In 3D", *["Towards the plane"] * (TRANSITION_FRAME_COUNT - 1), "On the plane"]
    stages += [*["Towards the line"] * (TRANSITION_FRAME_COUNT - 1), "On the line"]
    pause = [TRANSITION_FRAME_COUNT] * PAUSE_FRAME_COUNT
    figure = build_animation(
        [_build_frame(projector, points, stage) for points, stage in zip(positions, stages, strict=True)],
        {0: "3D: three numbers a row", 0.5: "Plane: two", 1: "Line: one"},
        play_order=[*range(TRANSITION_FRAME_COUNT), *pause, *range(TRANSITION_FRAME_COUNT, len(positions))],
        frame_duration_ms=110,
        scene=_build_3d_scene(projector),
    )
    sentences = [
        "Three columns make a cloud in 3D, which you can drag to look around.",
        "Press Play to flatten it onto the plane of PC1 and PC2, and then onto PC1 alone.",
        "A component’s weights say how much of each column goes into it; their squares add up to 1.",
        explain_terms("loading"),
    ]
    return Lesson(figure, sentences, source)


def _build_frame(projector: Projector, points: np.ndarray, stage: str) -> AnimationFrame:
    # The x and y axes are foreshortened, so they are longer to keep their labels outside the points.
    axes = np.diag([0.85, 0.85, 0.62]) * _compute_axis_limit(projector)
    plane = {"type": "mesh3d", "name": "Plane", "i": [0, 0], "j": [1, 2], "k": [2, 3], "hoverinfo": "skip"}
    traces = [
        {**plane, **dict(zip("xyz", _compute_plane_corners(projector).T, strict=True)), "color": BLUE, "opacity": 0.2},
        specs.build_segments("Gaps", projector.points, points, ORANGE, 2),
        specs.build_markers("Rows", projector.points, GRAY, 2),
        specs.build_markers("Projections", points, BLUE, 3.5),
    ]
    for name, tip in zip(projector.names, axes, strict=True):
        traces.append(_build_labeled_line(escape_webgl_text(name, 16), tip, GRAY, 2))
    for (name, color), tip in zip(COMPONENTS, _compute_component_tips(projector), strict=True):
        traces.append(_build_labeled_line(name, tip, color, 6))
    title = f"{stage}: {format_percent(projector.compute_retained_share(points))} of the variance is left"
    return AnimationFrame(title, traces, _build_weight_labels(projector))


def _build_weight_labels(projector: Projector) -> list[Spec]:
    annotations = []
    for index, (component, color) in enumerate(COMPONENTS):
        weights, top = projector.weights[:, index], 0.98 - 0.46 * index
        terms = [
            f"<b>{_format_signed(weight)}</b> × {escape_plotly_text(name, 16)}"
            for weight, name in zip(weights, projector.names, strict=True)
        ]
        squares = " + ".join(f"{abs(weight):.2f}²" for weight in weights)
        lines = [specs.format_colored(f"{component}’s weights", color), *terms, f"{squares} = {weights @ weights:.0f}"]
        loadings = [specs.format_colored("Loadings", color), *map(_format_signed, projector.loadings[:, index])]
        annotations += [
            specs.build_caption("<br>".join(lines), 0.66, top),
            specs.build_caption("<br>".join(loadings), 1, top, xanchor="right", align="right"),
        ]
    return annotations


def _format_signed(value: float) -> str:
    return f"{round(value, 2) + 0.0:+.2f}".replace("-", "−")


def _build_3d_scene(projector: Projector) -> Spec:
    """Hide Plotly's axis box, which would clutter the plot. The frames draw axes through the origin instead."""
    limit = 1.01 * _compute_axis_limit(projector)
    axes = {f"{axis}axis": {**specs.build_hidden_axis(-limit, limit), "showspikes": False} for axis in "xyz"}
    # Place the camera perpendicular to PC1 and oblique to the plane, so that both projections are visible.
    pc1, pc2 = projector.weights.T
    normal = np.cross(pc1, pc2)
    eyes = [0.75 * pc2_sign * pc2 + 0.66 * normal_sign * normal for pc2_sign in (1, -1) for normal_sign in (1, -1)]
    eye = 1.05 * min(eyes, key=lambda candidate: abs(candidate[2] - 0.25))
    camera = {"eye": dict(zip("xyz", eye.tolist(), strict=True))}
    return {**axes, "domain": {"x": [0, 0.65]}, "aspectmode": "cube", "camera": camera, "dragmode": "turntable"}


def _compute_axis_limit(projector: Projector) -> float:
    return 1.4 * float(max(np.abs(_compute_plane_corners(projector)).max(), np.abs(projector.points).max()))


def _compute_component_tips(projector: Projector) -> np.ndarray:
    """Return the end points of the PC1 and PC2 lines."""
    return (projector.weights * np.maximum(np.abs(projector.scores).max(axis=0), 1) * 1.1).T


def _compute_plane_corners(projector: Projector) -> np.ndarray:
    return np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) @ _compute_component_tips(projector)


def _build_labeled_line(name: str, tip: np.ndarray, color: str, width: float) -> Spec:
    text = {"mode": "lines+text", "text": ["", name], "textfont": {"color": color, "size": 16}}
    return specs.build_polyline(name, np.array([-tip, tip]), color, width) | text
