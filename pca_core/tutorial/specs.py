"""Builders of Plotly trace, annotation and axis specs. Point arrays have shape (n, 2) or (n, 3)."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from pca_core.plotting.style import TRANSLUCENT_GRAY, Spec

type Domain = tuple[float, float]

TRANSPARENT = "rgba(0,0,0,0)"


def build_markers(name: str, points: np.ndarray, color: Any, size: float = 8, **kwargs: Any) -> Spec:
    marker = {"color": color, "size": size, "opacity": 0.85, "line": {"width": 0}}
    return {**_build_trace(name, points), "mode": "markers", "marker": marker, **kwargs}


def build_polyline(
    name: str, points: np.ndarray, color: str, width: float = 2, dash: str = "solid", **kwargs: Any
) -> Spec:
    line = {"color": color, "width": width, "dash": dash}
    return {**_build_trace(name, points), "mode": "lines", "line": line, **kwargs}


def build_segments(
    name: str, starts: np.ndarray, ends: np.ndarray, color: str, width: float = 1, **kwargs: Any
) -> Spec:
    starts, ends = np.broadcast_arrays(starts, ends)
    points = np.stack([starts, ends, np.full(ends.shape, np.nan)], axis=1).reshape(-1, ends.shape[-1])
    return build_polyline(name, points, color, width, **kwargs)


def build_arrows(name: str, tips: np.ndarray, color: str, width: float) -> Spec:
    """Build arrows from the origin to `tips` as a trace, which redraws faster than annotations."""
    heads = {"symbol": "arrow", "angleref": "previous", "size": [0, 7 + 2.5 * width, 0] * len(tips), "opacity": 1}
    shafts = build_segments(name, np.zeros(2), tips, color, width)
    return {**shafts, "mode": "lines+markers", "marker": {**heads, "color": color, "line": {"width": 0}}}


def build_bars(name: str, x: Any, y: Any, color: Any, subplot: int | None = None, **kwargs: Any) -> Spec:
    trace = {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": color}, "hoverinfo": "skip"}
    return trace | (get_axis_refs(subplot) if subplot else {}) | kwargs


def build_label(text: str, point: Any, **kwargs: Any) -> Spec:
    """Build an annotation at `point`, by default in the data coordinates of subplot 1."""
    return {"text": text, "x": float(point[0]), "y": float(point[1]), "showarrow": False, **kwargs}


def build_caption(text: str, x: float, y: float, **kwargs: Any) -> Spec:
    """Build an annotation with its top left corner at (`x`, `y`) in paper coordinates."""
    corner = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "top", "align": "left"}
    return build_label(text, (x, y), **{**corner, **kwargs})


def format_colored(text: str, color: str) -> str:
    return f'<span style="color:{color}"><b>{text}</b></span>'


def build_axes(subplot: int, x_domain: Domain, y_domain: Domain, xaxis: Spec, yaxis: Spec) -> Spec:
    """Build the axes of `subplot`. `automargin` is off so that the layout does not shift between frames."""
    suffix = _get_axis_suffix(subplot)
    defaults = {"automargin": False, "fixedrange": True, "showgrid": False, "zeroline": False, "tickfont": {"size": 14}}
    return {
        f"xaxis{suffix}": {**defaults, "domain": x_domain, "anchor": f"y{suffix}", **xaxis},
        f"yaxis{suffix}": {**defaults, "domain": y_domain, "anchor": f"x{suffix}", **yaxis},
    }


def build_canvas(x_domain: Domain, y_domain: Domain, x_limit: float, y_limit: float) -> Spec:
    """Build hidden, equally scaled axes for subplot 1, spanning ±`x_limit` and ±`y_limit`."""
    xaxis = {**build_hidden_axis(-x_limit, x_limit), "constrain": "domain"}
    yaxis = {**build_hidden_axis(-y_limit, y_limit), "constrain": "domain", "scaleanchor": "x"}
    return build_axes(1, x_domain, y_domain, xaxis, yaxis)


def build_hidden_axis(low: float, high: float) -> Spec:
    return {"visible": False, "range": [float(low), float(high)]}


def build_zeroline_axis(low: float, high: float, **kwargs: Any) -> Spec:
    return {"range": [float(low), float(high)], "zeroline": True, "zerolinecolor": TRANSLUCENT_GRAY, **kwargs}


def get_axis_refs(subplot: int) -> Spec:
    return {"xaxis": f"x{_get_axis_suffix(subplot)}", "yaxis": f"y{_get_axis_suffix(subplot)}"}


def extract_traces(figure: go.Figure, subplot: int) -> list[Spec]:
    """Return the traces of `figure`, assigned to `subplot`."""
    return [{**trace.to_plotly_json(), **get_axis_refs(subplot)} for trace in figure.data]


def _get_axis_suffix(subplot: int) -> str:
    return str(subplot) if subplot > 1 else ""


def _build_trace(name: str, points: np.ndarray) -> Spec:
    trace_type = "scatter3d" if points.shape[1] == 3 else "scatter"
    return {"type": trace_type, "name": name, "hoverinfo": "skip", **dict(zip("xyz", points.T, strict=False))}
