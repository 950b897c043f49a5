"""Step 6: reconstruct rows from an increasing number of components."""

from collections.abc import Callable

import numpy as np

from pca_core.analysis import Analysis
from pca_core.plotting import variance_figures
from pca_core.plotting.style import BLUE, GRAY, ORANGE, SEQUENTIAL, TRANSLUCENT_GRAY, Spec, build_named_ticks
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimatedFigure, AnimationFrame, build_animation
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.reconstruction import (
    IMAGE_SIZE,
    Reconstruction,
    count_stored_values,
    reconstruct_digits,
    reconstruct_first_row,
)
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.source_notes import describe_preparation
from pca_core.utils.text import format_count, format_percent

PLAYBACK_DURATION_MS, MAX_FRAME_DURATION_MS = 11_000, 900

MATHEMATICS = r"""
Let the columns of $V_k$ be the weights of the first $k$ components. The table $Z$ is rebuilt as

$\hat{Z} = Z V_k V_k'.$

With every component, nothing is lost and $\hat{Z} = Z$. With fewer, the variance lost is the sum of the dropped
eigenvalues.

For $n$ rows and $p$ columns, $Z V_k$ and $V_k$ take $k\,(n + p)$ numbers in place of $np$, besides each column’s
average and any scale.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    if inputs.analysis:
        figure, source = _animate_first_row(inputs.title, inputs.analysis)
        first_sentence = "Each ring is one value of one row, and each bar is what the kept components make of it."
    else:
        figure, source = _animate_digits()
        first_sentence = "Each digit is a row of a table, with a column for each pixel."
    sentences = [
        first_sentence,
        "PCA only turns the axes, so all the components together rebuild every row exactly.",
        explain_terms("scree plot"),
        "Dropping the small ones is your own choice: no threshold, or share to keep, suits every purpose.",
    ]
    return Lesson(figure, sentences, source)


def _animate_digits() -> tuple[AnimatedFigure, str]:
    analysis = examples.load_digits()
    reconstruction = reconstruct_digits(analysis)
    original = reconstruction.original
    style = {"type": "heatmap", "colorscale": SEQUENTIAL, "zmin": 0, "zmax": original.max(), "showscale": False}

    def build_traces(estimate: np.ndarray) -> list[Spec]:
        return [
            {**style, "name": name, "z": _tile_images(images), "y0": y0, "dy": 1, "hoverinfo": "skip"}
            for name, images, y0 in (("Original", original, 0), ("Rebuilt", estimate, IMAGE_SIZE + 2))
        ]

    yaxis = {**build_named_ticks(["Original", "Rebuilt"]), "tickvals": [IMAGE_SIZE / 2, 1.5 * IMAGE_SIZE + 2]}
    xaxis = specs.build_hidden_axis(-0.5, len(original) * (IMAGE_SIZE + 1) - 1.5)
    top_axes = specs.build_axes(1, (0.08, 1), (0.6, 1), xaxis, {**yaxis, "range": [2 * IMAGE_SIZE + 1.5, -0.5]})
    source = (
        f"{analysis.used_rows.row_count:,} real handwritten digits (Alpaydin and Kaynak). "
        f"{len(analysis.columns)} of their {IMAGE_SIZE**2} pixels vary."
    )
    return _animate_reconstruction(reconstruction, build_traces, top_axes), source


def _animate_first_row(title: str, analysis: Analysis) -> tuple[AnimatedFigure, str]:
    reconstruction, names = reconstruct_first_row(analysis.inliers)
    positions, values = np.arange(len(names)), reconstruction.original
    marker = {"symbol": "circle-open", "size": 14, "color": ORANGE, "line": {"width": 3}}
    original = specs.build_markers("Original", np.column_stack([positions, values]), ORANGE, marker=marker)

    def build_traces(estimate: np.ndarray) -> list[Spec]:
        return [specs.build_bars("Rebuilt", positions, estimate, BLUE, width=0.5), original]

    limit = 1.2 * max(np.abs(reconstruction.estimates).max(), np.abs(values).max(), 0.1)
    xaxis = build_named_ticks(names, 12, tickangle=0 if len(names) <= 8 else -25, tickfont={"size": 13})
    top_axes = specs.build_axes(1, (0.08, 1), (0.72, 1), xaxis, specs.build_zeroline_axis(-limit, limit, nticks=5))
    source = f"{title}: {format_count(len(names), 'column')} of one row, in standard deviations from the average."
    if analysis.rejected_row_count:
        source += " Shares and sizes leave out the outliers."
    if (max_kept := len(reconstruction.truncations)) < analysis.components.rank:
        source += f" The slider stops at {max_kept} of the {analysis.components.rank:,} components."
    source += describe_preparation(analysis, names)
    return _animate_reconstruction(reconstruction, build_traces, top_axes), source


def _tile_images(images: np.ndarray) -> np.ndarray:
    return np.hstack(list(np.pad(images, ((0, 0), (0, 0), (0, 1)))))


def _animate_reconstruction(
    reconstruction: Reconstruction, build_traces: Callable[[np.ndarray], list[Spec]], top_axes: Spec
) -> AnimatedFigure:
    max_kept = len(reconstruction.truncations)
    max_size = max(count_stored_values(reconstruction.truncations[-1]), reconstruction.table_size)
    xaxis = {"range": [0.4, max_kept + 0.6], **({"dtick": 1} if max_kept <= 15 else {})}
    yaxis = {"range": [0, 1.05], "tickformat": ".0%", "dtick": 0.5, "showgrid": True}
    frames = [_build_frame(reconstruction, k, build_traces(rows)) for k, rows in enumerate(reconstruction.estimates)]
    storage_axes = specs.build_hidden_axis(0, max_size), specs.build_hidden_axis(1.4, -0.8)
    return build_animation(
        frames,
        {0: "1 component", 0.5: "Drag to keep more", 1: format_count(max_kept, "component")},
        frame_duration_ms=min(PLAYBACK_DURATION_MS // max_kept, MAX_FRAME_DURATION_MS),
        barmode="overlay",
        **top_axes,
        **specs.build_axes(2, (0.08, 0.64), (0, 0.4), xaxis, yaxis),
        **specs.build_axes(3, (0.7, 1), (0, 0.4), *storage_axes),
    )


def _build_frame(reconstruction: Reconstruction, index: int, row_traces: list[Spec]) -> AnimationFrame:
    truncation = reconstruction.truncations[index]
    scree_figure = variance_figures.plot_scree(truncation, first=len(reconstruction.truncations))
    scree = {trace["name"]: trace for trace in specs.extract_traces(scree_figure, 2)}
    # Every frame needs the same traces, but "Dropped" is absent when all components are kept.
    placeholder = {**scree["Kept"], "name": "Dropped", "marker": {"color": TRANSLUCENT_GRAY}, "y": np.empty(0)}
    sizes = {"Kept components": count_stored_values(truncation), "Without PCA": reconstruction.table_size}
    cutoff = np.array([[truncation.kept, truncation.kept_share]])
    traces = [
        *row_traces,
        scree["Kept"],
        scree.get("Dropped", placeholder),
        scree["Cumulative"],
        specs.build_markers("Cut", cutoff, ORANGE, 14, cliponaxis=False, **specs.get_axis_refs(2)),
        specs.build_bars("Stored", list(sizes.values()), [0, 1], [BLUE, GRAY], 3, orientation="h", width=0.4),
    ]
    cumulative_label = specs.format_colored("shares added up", ORANGE)
    anchor = {"xref": "x3", "yref": "y3", "xanchor": "left", "yanchor": "bottom"}
    annotations = [
        specs.build_caption(f"<b>Scree plot</b>, with the {cumulative_label}", 0.08, 0.42, yanchor="bottom"),
        specs.build_caption("<b>Numbers stored</b>", 0.7, 0.42, yanchor="bottom"),
    ]
    for row, (name, size) in enumerate(sizes.items()):
        annotations.append(specs.build_label(f"{name}: {size:,}", (0, row - 0.22), **anchor))
    title = f"{format_count(truncation.kept, 'component')}: {format_percent(truncation.kept_share)} of the variance"
    return AnimationFrame(title, traces, annotations)
