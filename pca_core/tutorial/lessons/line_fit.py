"""Step 1: rotate a line through a point cloud."""

from importlib.resources import files

import numpy as np

from pca_core.plotting.style import BLUE, GRAY, GREEN, ORANGE, PINK, TRANSLUCENT_GRAY, Spec, escape_plotly_text
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.datasets import MAX_PLOTTED_ROWS, sample_dataset
from pca_core.tutorial.data.point_cloud import ANGLE_STEP, LineFit, PointCloud, rotate_clockwise, to_unit_vector
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_sample

ROTATION_FRAME_COUNT, OSCILLATION_FRAME_COUNT, PAUSE_FRAME_COUNT = 18, 55, 12

MATHEMATICS = r"""
Centre the $n$ rows $z_i$ on their average. A direction $u$ of length 1 projects each to $(z_i \cdot u)\,u$.

$\displaystyle\text{spread} = \frac{1}{n-1}\sum_i (z_i \cdot u)^2$

$\displaystyle\text{error} = \frac{1}{n-1}\sum_i \lVert z_i - (z_i \cdot u)\,u \rVert^2$

By Pythagoras, the two terms of a row add up to $\lVert z_i \rVert^2$, whatever $u$ is.
So the most spread is also the least error.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    cloud, source = load_cloud(inputs)
    lines = cloud.sweep_lines()
    best_index = [line.angle for line in lines].index(cloud.pc1_angle)
    best_line = lines[best_index]
    # The smallest rotation that makes PC1 horizontal.
    final_rotation = (cloud.pc1_angle + 90) % 180 - 90
    eased = (1 - np.cos(np.linspace(0, np.pi, ROTATION_FRAME_COUNT + 1)[1:])) / 2
    frames = [_build_frame(cloud, line, inputs.show_regression) for line in lines]
    frames += [_build_frame(cloud, best_line, inputs.show_regression, final_rotation * t, t) for t in eased.tolist()]
    start = (best_index + (len(lines) - 1) // 3) % (len(lines) - 1)
    bar_axis = specs.build_hidden_axis(0, best_line.variance + best_line.error)
    oscillation = _compute_oscillation(start, best_index, len(lines) - 1)
    figure = build_animation(
        frames,
        {0: "0°", 0.5: "Drag here, or in the cloud, to turn the line", 1: "180°"},
        start=start,
        slider_frame_count=len(lines),
        play_order=[*oscillation, *[best_index] * PAUSE_FRAME_COUNT, *range(len(lines), len(frames))],
        frame_duration_ms=55,
        barmode="stack",
        meta={"degreesPerFrame": ANGLE_STEP},
        **specs.build_canvas((0, 0.72), (0, 1), cloud.radius * 1.32, cloud.radius * 1.12),
        **specs.build_axes(2, (0.76, 0.83), (0.08, 0.86), specs.build_hidden_axis(-0.5, 0.5), bar_axis),
    )
    last_sentence = (
        "The green regression line predicts one column from the other, so it shortens vertical gaps instead."
        if inputs.show_regression
        else "Press Play to turn the page to that line: this is all that principal component analysis, or PCA, does."
    )
    sentences = [
        "Each grey dot is one row of a table, and casts a blue shadow on the line: its projection.",
        "The wider the shadows spread (their variance), the shorter the orange gaps (the error).",
        "The line with the most spread is the first principal component, PC1, and PC2 crosses it at a right angle.",
        last_sentence,
    ]
    return Lesson(figure, sentences, source)


def read_rotation_script() -> str:
    """Return JavaScript that rotates the line when the user drags in the plot."""
    return files(__package__).joinpath("drag_rotation.js").read_text()


def load_cloud(inputs: LessonInput) -> tuple[PointCloud, str]:
    """Return the point cloud for `inputs` and its source note."""
    if inputs.analysis is None:
        dataset = examples.make_hands()
        return PointCloud.from_dataset(dataset), f"Simulated: the hands of {len(dataset.frame)} people."
    dataset = sample_dataset(inputs.analysis, inputs.columns, MAX_PLOTTED_ROWS)
    cloud = PointCloud.from_dataset(dataset)
    source = describe_sample(inputs.title, inputs.analysis, dataset, ", put on one scale as in step 3")
    if cloud.is_isotropic:
        source += " This cloud is round, so no direction is better than another."
    return cloud, source


def build_column_axes(
    cloud: PointCloud, half_lengths: list[float], rotation: float = 0, opacity: float = 1
) -> tuple[Spec, list[Spec]]:
    """Return the trace and labels of the two column axes, rotated clockwise by `rotation` degrees."""
    ends = rotate_clockwise(np.diag(half_lengths), rotation)
    style = {"opacity": opacity, "font": {"size": 14}}
    labels = [
        specs.build_label(escape_plotly_text(cloud.names[0], 24), ends[0], xanchor="right", yanchor="top", **style),
        specs.build_label(escape_plotly_text(cloud.names[1], 24), ends[1], yanchor="bottom", **style),
    ]
    return specs.build_segments("Columns", -ends, ends, TRANSLUCENT_GRAY, 1.5), labels


def _build_frame(
    cloud: PointCloud, line: LineFit, show_regression: bool, rotation: float = 0, progress: float = 0
) -> AnimationFrame:
    is_best, radius = line.angle == cloud.pc1_angle, cloud.radius * 1.04
    points, projections = rotate_clockwise(cloud.points, rotation), rotate_clockwise(line.projections, rotation)
    # Wrap to [-90, 90), so that the PC1 label is on the right and the PC2 label at the top.
    angle = (line.angle + 90) % 180 - 90 - rotation
    line_end, normal_end = to_unit_vector(angle) * radius, to_unit_vector(angle + 90) * radius
    half_lengths = [radius * (1.25 - 0.25 * progress), radius]
    axes, axis_labels = build_column_axes(cloud, half_lengths, rotation, 1 - 0.45 * progress)
    traces = [
        axes,
        *(_build_regression_traces(cloud, rotation, radius) if show_regression else []),
        specs.build_segments("Gaps", points, projections, ORANGE, 1.2, opacity=0.45 if show_regression else 0.9),
        specs.build_polyline("PC2", np.array([-normal_end, normal_end]), PINK, 2.5, visible=is_best),
        specs.build_polyline("Line", np.array([-line_end, line_end]), BLUE, 2.5),
        specs.build_markers("Rows", points, GRAY),
        specs.build_markers("Projections", projections, BLUE, 7),
        specs.build_bars("Spread", [0], [line.variance], BLUE, 2),
        specs.build_bars("Error", [0], [line.error], ORANGE, 2),
    ]
    annotations = [
        *axis_labels,
        specs.build_label(specs.format_colored("PC1", BLUE), line_end, xanchor="left", xshift=4, visible=is_best),
        specs.build_label(specs.format_colored("PC2", PINK), normal_end, yanchor="bottom", visible=is_best),
        *_build_bar_labels(line),
    ]
    if progress:
        return AnimationFrame("The same dots, with PC1 and PC2 as the axes", traces, annotations)
    suffix = ": the most spread and the least error" if is_best else ""
    return AnimationFrame(f"Line at {line.angle:.0f}°{suffix}", traces, annotations)


def _build_regression_traces(cloud: PointCloud, rotation: float, radius: float) -> list[Spec]:
    angle, predicted = cloud.fit_regression()
    points, predicted = rotate_clockwise(cloud.points, rotation), rotate_clockwise(predicted, rotation)
    end = to_unit_vector(angle - rotation) * radius
    return [
        specs.build_segments("Vertical gaps", points, predicted, GREEN, 1.2),
        specs.build_polyline("Regression", np.array([-end, end]), GREEN, 2.5, "dash"),
    ]


def _build_bar_labels(line: LineFit) -> list[Spec]:
    # Derive the error from the rounded values, so that the displayed numbers sum to `total`.
    total, variance = round(line.variance + line.error, 2), round(line.variance, 2)
    error_label, variance_label = specs.format_colored("Error", ORANGE), specs.format_colored("Spread", BLUE)
    font = {"size": 18}
    return [
        specs.build_caption(f"Spread + error<br><b>always {total:.2f}</b>", 0.76, 0.87, yanchor="bottom"),
        specs.build_caption(f"{error_label}<br>{abs(total - variance):.2f}", 0.84, 0.86, font=font),
        specs.build_caption(f"{variance_label}<br>{variance:.2f}", 0.84, 0.08, font=font, yanchor="bottom"),
    ]


def _compute_oscillation(start_index: int, best_index: int, period: int) -> list[int]:
    """Return frame indices, modulo `period`, of a damped oscillation from `start_index` to `best_index`."""
    time = np.linspace(0, 1, OSCILLATION_FRAME_COUNT)
    offsets = (start_index - best_index) % period * (1 - time) ** 2 * np.cos(3.5 * np.pi * time)
    return [(best_index + offset) % period if offset else best_index for offset in offsets.round().astype(int).tolist()]
