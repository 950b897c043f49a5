"""The plot of each row's outlier distances."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from pca_core.exploration.maps import PlottedRows
from pca_core.plotting.point_traces import build_legend, build_point_traces
from pca_core.plotting.style import (
    LEGEND_ABOVE,
    MARGIN_WITH_LEGEND,
    ORANGE,
    RED,
    Spec,
    build_axis,
    build_figure,
)
from pca_core.stats.outliers import Limits

MAX_LEGEND_HEIGHT = 68  # pixels, for three rows


def plot_distances(plotted: PlottedRows, limits: Limits) -> go.Figure:
    """Plot robust Q against robust T² on compressed axes, so that `limits` stay legible beside a gross outlier."""
    has_q = bool(np.isfinite(limits.q[0]))
    points = plotted.points if has_q else np.column_stack([plotted.points[:, 0], plotted.row_numbers])
    y = _compress_distances(points[:, 1], limits.q) if has_q else points[:, 1]
    coordinates = np.column_stack([_compress_distances(points[:, 0], limits.t2), y])
    traces = build_point_traces(
        PlottedRows(coordinates, plotted.row_numbers, plotted.names, plotted.labels, plotted.total_count), []
    )
    shapes, annotations = [], []
    for axis, other_axis, axis_limits in (("x", "y", limits.t2), ("y", "x", limits.q)):
        for limit, name, color in zip(
            _compress_distances(axis_limits, axis_limits).tolist(), ("unusual", "outlier"), (ORANGE, RED), strict=True
        ):
            if np.isfinite(limit):
                line = {
                    f"{axis}0": limit,
                    f"{axis}1": limit,
                    f"{other_axis}ref": "paper",
                    f"{other_axis}0": 0,
                    f"{other_axis}1": 1,
                }
                shapes.append({"type": "line", "line": {"color": color, "dash": "dash", "width": 1.5}, **line})
                # Q labels go in the margin, away from the points. T² labels start below the highest possible Q line.
                anchor = (
                    {"xanchor": "left", "yanchor": "top" if name == "unusual" else "bottom"}
                    if axis == "y"
                    else {"y": 0.93, "xanchor": "right", "yanchor": "top", "textangle": -90}
                )
                annotations.append(
                    {
                        "text": name,
                        axis: limit,
                        f"{other_axis}ref": "paper",
                        other_axis: 1,
                        "showarrow": False,
                        "font": {"color": color},
                        **anchor,
                    }
                )
    return build_figure(
        traces,
        480,
        margin=MARGIN_WITH_LEGEND | {"t": MAX_LEGEND_HEIGHT + 14} | ({"r": 50} if has_q else {}),
        shapes=shapes,
        annotations=annotations,
        xaxis=build_axis("Extreme along the pattern (robust T²)", **_build_distance_axis(points[:, 0], limits.t2)),
        yaxis=build_axis("Does not fit the pattern (robust Q)", **_build_distance_axis(points[:, 1], limits.q))
        if has_q
        else build_axis("Row"),
        # The plot is narrow, so a long legend scrolls instead of shrinking it.
        **build_legend(plotted, **LEGEND_ABOVE, maxheight=MAX_LEGEND_HEIGHT),
    )


def _compress_distances(distances: ArrayLike, limits: Sequence[float]) -> np.ndarray:
    """Transform `distances` approximately by a square root below `limits[0]` and by a logarithm above it."""
    scale = limits[0] if 0 < limits[0] < np.inf else 1
    return np.arcsinh(np.sqrt(np.asarray(distances) / scale))


def _build_distance_axis(distances: np.ndarray, limits: Sequence[float]) -> Spec:
    max_distance = max([distances.max(), *filter(np.isfinite, limits)]) or 1
    axis_max = 1.06 * float(_compress_distances(max_distance, limits))
    candidates = np.outer(10 ** (np.floor(np.log10(max_distance)) + np.arange(-30, 1)), [1, 2, 5]).ravel()
    positions, labels = [0.0], ["0"]
    for value, position in zip(candidates.tolist(), _compress_distances(candidates, limits).tolist(), strict=True):
        if positions[-1] + axis_max / 7 <= position <= axis_max:
            positions.append(position)
            labels.append(f"{value:,.5g}")
    return {"range": [0, axis_max], "tickvals": positions, "ticktext": labels}
