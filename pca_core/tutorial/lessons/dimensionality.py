"""Step 2: a fly's distances to eight corners, and correlations before and after PCA."""

from math import comb

import numpy as np
import pandas as pd

from pca_core.plotting import column_figures
from pca_core.plotting.style import BLUE, GRAY, ORANGE, TRANSLUCENT_GRAY, Spec, build_named_ticks
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation
from pca_core.tutorial.data import redundancy
from pca_core.tutorial.data.datasets import MAX_FITTED_ROWS, find_top_loading_columns, sample_dataset
from pca_core.tutorial.data.redundancy import CORNER_NAMES, CORNERS, ROOM_SIZE, Correlations, Flight
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_sample
from pca_core.utils.text import format_count

FRAME_COUNT, TRAIL_LENGTH = 100, 14
MAX_COLUMNS = 10
# Maps (width, depth, height) to plot coordinates.
OBLIQUE_PROJECTION = np.array([[1, 0], [0.42, 0.36], [0, 1]])
FLY_SOURCE = f"Simulated: {redundancy.TIME_STEP_COUNT} moments of one flight."

FLY_MATHEMATICS = r"""
The distance of the fly at $x$ from the corner $c_j$ is

$d_j = \lVert x - c_j \rVert, \quad j = 1, \dots, 8.$

Three numbers, those of $x$, fix all eight. So the rows lie on a three-dimensional surface in a space of eight
dimensions.

That surface is slightly curved, and components are straight. This is why three of them hold most of the variance,
but not all.
"""
CORRELATION_MATHEMATICS = r"""
For centred columns $x$ and $y$, the correlation is

$\displaystyle r = \frac{\sum_i x_i y_i}{\sqrt{\sum_i x_i^2 \, \sum_i y_i^2}}$

Among $p$ columns there are $p(p-1)/2$ pairs.

PCA turns the axes until $\sum_i x_i y_i = 0$ for every pair of new columns.
"""


def build_fly_lesson(_: LessonInput) -> Lesson:
    flight = redundancy.simulate_flight()
    room_limits, score_limit = np.abs(_project_to_2d(CORNERS)).max(axis=0) + 0.4, np.abs(flight.scores).max()
    names = [f"PC{number}<br>{share:.0%}" for number, share in enumerate(flight.shares, 1)]
    ticks = {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": names, "tickangle": 0}
    distance_axis = specs.build_hidden_axis(0, flight.distances.max())
    score_axis = specs.build_zeroline_axis(-score_limit, score_limit, showticklabels=False)
    figure = build_animation(
        [_build_fly_frame(flight, step) for step in range(FRAME_COUNT)],
        {0.5: "Drag to move the fly"},
        frame_duration_ms=80,
        **specs.build_canvas((0, 0.52), (0, 1), *room_limits),
        **specs.build_axes(2, (0.56, 1), (0.62, 0.92), build_named_ticks(CORNER_NAMES), distance_axis),
        **specs.build_axes(3, (0.56, 1), (0.04, 0.42), ticks, score_axis),
    )
    sentences = [
        "Note a fly’s distance from each corner of a room, again and again, and you have a table of eight columns.",
        "Yet a fly has only three ways to move, or dimensions: along, across and up.",
        "PCA mixes the eight columns into eight new ones, the components, with the widest spread first.",
        f"Press Play: only three of them move much, and they hold {flight.top_three_share:.0%} of the variance.",
    ]
    return Lesson(figure, sentences, FLY_SOURCE)


def build_correlation_lesson(inputs: LessonInput) -> Lesson:
    if analysis := inputs.analysis:
        dataset = sample_dataset(analysis, find_top_loading_columns(analysis, MAX_COLUMNS), MAX_FITTED_ROWS)
        source = describe_sample(inputs.title, analysis, dataset)
    else:
        dataset, source = redundancy.make_distance_dataset(), FLY_SOURCE
    prefix_correlations, column_count = redundancy.compute_prefix_correlations(dataset), len(dataset.names)
    components = [f"PC{number}" for number in range(1, column_count + 1)]
    ticks = {0: "2 columns", 0.5: "Drag to add columns", 1: f"{column_count} columns"} if column_count > 2 else {}
    figure = build_animation(
        [_build_correlation_frame(correlations) for correlations in prefix_correlations],
        ticks,
        start=len(prefix_correlations) - 1,
        frame_duration_ms=700,
        **_build_heatmap_axes(1, (0.13, 0.54), dataset.names),
        **_build_heatmap_axes(2, (0.6, 1), components),
    )
    sentences = [
        explain_terms("correlation"),
        f"Every pair of columns has one, so ten columns already mean {comb(10, 2)} correlations.",
        "A strong colour marks two columns that partly repeat each other.",
        "Between components every correlation is 0, so none repeats another.",
    ]
    return Lesson(figure, sentences, source)


def _project_to_2d(positions: np.ndarray) -> np.ndarray:
    return (positions - ROOM_SIZE / 2) @ OBLIQUE_PROJECTION


def _build_fly_frame(flight: Flight, step: int) -> AnimationFrame:
    corners = _project_to_2d(CORNERS)
    trail = _project_to_2d(flight.positions[max(step - TRAIL_LENGTH, 0) : step + 1])
    starts, ends = np.nonzero(np.triu((CORNERS[:, None] != CORNERS).sum(axis=2) == 1))
    indices, floor = list(range(len(CORNERS))), corners[[0, 2, 6, 4, 0]]
    colors = [BLUE] * 3 + [GRAY] * (len(CORNERS) - 3)
    traces = [
        specs.build_polyline("Floor", floor, specs.TRANSPARENT, fill="toself", fillcolor="rgba(138,146,156,0.14)"),
        specs.build_segments("Room", corners[starts], corners[ends], GRAY, 1.5),
        specs.build_segments("Tapes", trail[-1], corners, ORANGE, 1.5),
        specs.build_polyline("Trail", trail, TRANSLUCENT_GRAY, 4),
        specs.build_markers("Fly", trail[-1:], BLUE, 16),
        specs.build_bars("Distances", indices, flight.distances[step], ORANGE, 2),
        specs.build_bars("Components", indices, flight.scores[step], colors, 3),
    ]
    annotations = [
        specs.build_label(name, corner, xshift=-10, yshift=12 if position[2] else -12)
        for name, corner, position in zip(CORNER_NAMES, corners, CORNERS, strict=True)
    ]
    annotations += [
        specs.build_caption("The distance from each corner", 0.56, 0.93, yanchor="bottom"),
        specs.build_caption("The components, and their shares of the variance", 0.56, 0.43, yanchor="bottom"),
    ]
    title = f"Three components hold {flight.top_three_share:.0%} of the variance of eight columns"
    return AnimationFrame(title, traces, annotations)


def _build_correlation_frame(matrices: Correlations) -> AnimationFrame:
    traces = [_build_heatmap("Columns", matrices.columns, 1), _build_heatmap("Components", matrices.components, 2)]
    annotations = [
        specs.build_caption("Before: the columns", 0.13, 0.93, yanchor="bottom"),
        specs.build_caption("After: the components", 0.6, 0.93, yanchor="bottom"),
    ]
    title = f"{len(matrices.columns)} columns mean {format_count(matrices.pair_count, 'correlation')}"
    return AnimationFrame(title, traces, annotations)


def _build_heatmap(name: str, table: pd.DataFrame, subplot: int) -> Spec:
    """Plot the lower triangle of `table`. Adding 0.0 normalizes negative zeros."""
    lower_triangle = table.where(np.tri(len(table), dtype=bool)).round(2) + 0.0
    (trace,) = specs.extract_traces(column_figures.plot_heatmap(lower_triangle, "Correlation", limit=1), subplot)
    return {**trace, "name": name, "showscale": False, "textfont": {"size": 13 if len(table) <= 8 else 11}}


def _build_heatmap_axes(subplot: int, x_domain: specs.Domain, names: list[str]) -> Spec:
    axis_range = [-0.5, len(names) - 0.5]
    xaxis = build_named_ticks(names, 13, range=axis_range, tickangle=-45)
    yaxis = build_named_ticks(names, 13, range=axis_range[::-1])
    return specs.build_axes(subplot, x_domain, (0.19, 0.92), xaxis, yaxis)
