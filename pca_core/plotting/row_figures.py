"""Figures with one point for each row."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from pca_core.exploration.labels import Groups
from pca_core.exploration.maps import Arrows, PlottedRows, ScoreMap
from pca_core.plotting import column_figures
from pca_core.plotting.map_layout import DEFAULT_WIDTH, Label, LabelKind, MapContent, build_map
from pca_core.plotting.point_traces import (
    MAX_SVG_POINTS,
    build_legend,
    build_overlay,
    build_point_traces,
    compute_legend_margin,
    split_by_label,
)
from pca_core.plotting.style import (
    GRAY,
    LEGEND_ABOVE,
    PALETTE,
    RED,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_figure,
    escape_plotly_text,
    escape_webgl_text,
    format_component_title,
    to_compact_array,
)

MAX_NAME_CANDIDATES = 250


def format_axis_titles(score_map: ScoreMap) -> list[str]:
    return [format_component_title(name, share) for name, share in zip(score_map.titles, score_map.shares, strict=True)]


def plot_scatter(
    score_map: ScoreMap,
    height: int = 520,
    *,
    width: int = DEFAULT_WIDTH,
    equal_scale: bool = True,
    arrows: Arrows | None = None,
    ellipses: bool = False,
    names: bool = False,
    density: bool = False,
    centroids: bool = False,
    supplementary: bool = False,
    marked: tuple[np.ndarray, str] | None = None,
    similar: Sequence[tuple[np.ndarray, str]] = (),
    notable: Sequence[tuple[np.ndarray, str]] = (),
    axis_ends: Sequence[tuple[str, str]] = (),
    selectable: bool = False,
    legend_above: bool = True,
) -> go.Figure:
    """Plot the scores of two components. `marked` holds the coordinates and name of a point to highlight.

    `similar` points are ringed and named if there is room; `notable` ones are named first.
    `axis_ends` holds each axis' low and high meaning.
    The labels are laid out for `width`; the figure itself fills its container.
    """
    plotted, titles = score_map.plotted, format_axis_titles(score_map)
    traces = [_build_density_trace(score_map)] if density else []
    traces += build_point_traces(plotted, titles, hidden=density)
    labels = [_build_label("marked", *marked, 40)] if marked else []
    labels += [_build_label("notable", point, name) for point, name in notable]
    bounds = [score_map.bounds]
    if ellipses and isinstance(groups := score_map.labels, Groups):
        for code, outline in score_map.outlines.items():
            line = {"color": PALETTE[groups.colors[code]], "width": 2}
            traces.append(build_overlay(outline.points, plotted, mode="lines", line=line, legendgroup=str(code)))
            bounds.append(outline.points)
    if supplementary:
        traces.append(_build_supplementary_trace(score_map))
        bounds.append(score_map.supplementary.points)
    if centroids and score_map.centroids and isinstance(groups := score_map.labels, Groups):
        traces.append(_build_centroid_trace(score_map, groups))
        labels += [_build_label("group", point, groups.names[code]) for code, point in score_map.centroids.items()]
    annotations: list[Spec] = []
    if arrows:
        annotations, arrow_labels = column_figures.build_arrows(arrows.tips, GRAY)
        labels += arrow_labels
        bounds.append(np.vstack([arrows.tips.to_numpy() * 1.1, [0, 0]]))
    if similar:
        marker = {"size": 14, "symbol": "circle-open", "color": RED, "line": {"width": 1.5}}
        traces.append(build_overlay(np.array([point for point, _ in similar]), plotted, mode="markers", marker=marker))
    named_points = [*similar, *(_list_outermost_rows(plotted) if names else [])]
    labels += [_build_label("name", point, name, 20) for point, name in named_points]
    if marked:
        marker = {"size": 18, "symbol": "circle-open", "color": RED, "line": {"width": 3}}
        traces.append(build_overlay(marked[0][None], plotted, mode="markers", marker=marker))
    corners = np.vstack(bounds)
    content: MapContent = {
        "bounds": [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()],
        "labels": _drop_repeated_rows(labels),
        "axis_ends": [[escape_plotly_text(text) for text in ends] for ends in axis_ends],
    }
    # A selection includes the rows of every group, so the legend must not hide groups when `selectable`.
    legend = {"itemclick": False, "itemdoubleclick": False} if selectable else LEGEND_ABOVE if legend_above else {}
    return build_map(
        traces,
        content,
        width,
        height,
        annotations=annotations,
        **_build_axes(titles, corners, equal_scale),
        **build_legend(plotted, **legend) | ({"showlegend": True} if supplementary else {}),
    )


def plot_scatter_3d(score_map: ScoreMap, equal_scale: bool) -> go.Figure:
    titles = format_axis_titles(score_map)
    # A circle marker takes dozens of triangles and a square two; at this size they are indistinguishable.
    marker_overrides = {"symbol": "square", "size": 1.2} if len(score_map.plotted.points) > MAX_SVG_POINTS else {}
    traces = [
        {
            **trace,
            "type": "scatter3d",
            "marker": {**trace["marker"], "size": trace["marker"]["size"] / 2, **marker_overrides},
        }
        for trace in build_point_traces(score_map.plotted, titles)
    ]
    ranges = _compute_ranges(score_map.bounds)
    scene: Spec = {
        f"{axis}axis": build_axis(format_component_title(name, share, escape_webgl_text), range=axis_range, nticks=5)
        for axis, name, share, axis_range in zip("xyz", score_map.titles, score_map.shares, ranges, strict=True)
    }
    aspect_ratio = np.ptp(ranges, axis=1) / np.ptp(ranges, axis=1).max() * 1.15 if equal_scale else np.full(3, 0.9)
    scene |= {"aspectmode": "manual", "aspectratio": dict(zip("xyz", aspect_ratio.tolist(), strict=True))}
    margin = compute_legend_margin(score_map.plotted) | {"l": 10, "b": 10}
    return build_figure(traces, 600, scene=scene, margin=margin, **build_legend(score_map.plotted))


def plot_scatter_matrix(score_map: ScoreMap) -> go.Figure:
    if len(score_map.axes) == 2:
        # Plotly cannot render a splom trace with a single subplot.
        return plot_scatter(score_map, 640, equal_scale=False)
    plotted, titles = score_map.plotted, format_axis_titles(score_map)
    traces = [
        {
            **trace,
            "type": "splom",
            "dimensions": [
                {"label": title, "values": to_compact_array(values)}
                for title, values in zip(titles, plotted.points[rows].T, strict=True)
            ],
            "marker": {**trace["marker"], "size": 4},
            "diagonal": {"visible": False},
            "showupperhalf": False,
        }
        for rows, trace in split_by_label(plotted, "")
    ]
    ranges = _compute_ranges(score_map.bounds)
    axes = {
        f"{axis}axis{index + 1 if index else ''}": {"range": axis_range}
        for axis in "xy"
        for index, axis_range in enumerate(ranges)
    }
    return build_figure(traces, 640, margin=compute_legend_margin(plotted), **axes, **build_legend(plotted))


def plot_new_rows(fitted_map: ScoreMap | None, new_map: ScoreMap) -> go.Figure:
    """Plot `new_map`, labeled by outlier status, over the training rows in `fitted_map` if given."""
    titles = format_axis_titles(new_map)
    traces = build_point_traces(new_map.plotted, titles)
    bounds = new_map.bounds
    if fitted_map:
        style = {"mode": "markers", "marker": {"color": TRANSLUCENT_GRAY, "size": 5}, "name": "Fitted rows"}
        traces.insert(0, build_overlay(fitted_map.plotted.points, fitted_map.plotted, **style, showlegend=True))
        bounds = np.vstack([bounds, fitted_map.bounds])
    return build_figure(
        traces, 480, **_build_axes(titles, bounds, True), **build_legend(new_map.plotted, **LEGEND_ABOVE)
    )


def _build_supplementary_trace(score_map: ScoreMap) -> Spec:
    rows = score_map.supplementary
    hover_texts = [
        f"<b>{escape_plotly_text(name)}</b><br>{'Excluded' if is_excluded else 'Fails a condition'}"
        for name, is_excluded in zip(rows.names, rows.is_excluded, strict=True)
    ]
    marker = {"symbol": "circle-open", "color": GRAY, "size": 10 if len(rows.points) < 200 else 6}
    style = {"mode": "markers", "marker": marker, "name": "Not fitted", "showlegend": True}
    return build_overlay(rows.points, score_map.plotted, **style, hoverinfo="text", hovertext=hover_texts)


def _build_label(kind: LabelKind, point: np.ndarray, name: str, max_length: int = 30) -> Label:
    return {"kind": kind, "text": escape_plotly_text(name, max_length), "point": [float(value) for value in point]}


def _drop_repeated_rows(labels: Sequence[Label]) -> list[Label]:
    """Keep the first label of each row. The scores of one row may differ by rounding errors between callers."""
    unique: dict[object, Label] = {}
    for index, label in enumerate(labels):
        is_row = label["kind"] in ("marked", "notable", "name")
        unique.setdefault("{:.5g} {:.5g}".format(*label["point"]) if is_row else index, label)
    return list(unique.values())


def _list_outermost_rows(plotted: PlottedRows) -> list[tuple[np.ndarray, str]]:
    spans = np.ptp(plotted.points, axis=0)
    offsets = (plotted.points - np.median(plotted.points, axis=0)) / np.where(spans > 0, spans, 1)
    rows = np.argsort(-np.linalg.norm(offsets, axis=1), kind="stable")[:MAX_NAME_CANDIDATES]
    return [(plotted.points[row], str((plotted.names or plotted.row_numbers)[row])) for row in rows.tolist()]


def _build_centroid_trace(score_map: ScoreMap, groups: Groups) -> Spec:
    points = np.array(list(score_map.centroids.values()))
    colors = [PALETTE[groups.colors[code]] for code in score_map.centroids]
    marker = {"symbol": "x", "size": 11, "color": colors, "line": {"color": "black", "width": 1}}
    return build_overlay(points, score_map.plotted, mode="markers", marker=marker, name="Centres")


def _build_density_trace(score_map: ScoreMap) -> Spec:
    x, y, counts = score_map.compute_density()
    exponents = list(range(int(np.log10(counts.max())) + 1))
    return {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": to_compact_array(np.log10(np.where(counts > 0, counts, np.nan))),
        "colorscale": "Viridis",
        "colorbar": {
            "title": {"text": "Rows", "side": "right"},
            "thickness": 12,
            "tickvals": exponents,
            "ticktext": [f"{10**exponent:,}" for exponent in exponents],
        },
        "hoverinfo": "skip",
    }


def _compute_ranges(points: np.ndarray) -> list[list[float]]:
    low, high = points.min(axis=0), points.max(axis=0)
    padding = 0.05 * np.maximum(high - low, 1e-6 * (high - low).max() or 1)
    return np.column_stack([low - padding, high + padding]).tolist()


def _build_axes(titles: Sequence[str], bounds: np.ndarray, equal_scale: bool) -> Spec:
    """Build axes with explicit ranges, so that hiding a group does not rescale them."""
    x_range, y_range = _compute_ranges(bounds)
    axis_style = {"zeroline": True, "zerolinecolor": TRANSLUCENT_GRAY, "showgrid": False}
    return {
        "xaxis": build_axis(titles[0], range=x_range, **axis_style),
        "yaxis": build_axis(titles[1], range=y_range, **axis_style, **({"scaleanchor": "x"} if equal_scale else {})),
        "hovermode": "closest",
    }
