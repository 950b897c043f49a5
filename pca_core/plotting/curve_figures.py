"""Figures whose x axis is a sequence of ordered columns."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
lazy from plotly.colors import sample_colorscale

from pca_core.exploration.labels import NO_COLOR, Gradient, Groups
from pca_core.exploration.ordered_columns import OrderedColumns
from pca_core.exploration.row_curves import RowCurves
from pca_core.plotting.style import (
    BLUE,
    GRAY,
    LEGEND_ABOVE,
    MARGIN_WITH_LEGEND,
    MARGIN_WITHOUT_LEGEND,
    PALETTE,
    POSITIVE_RGB,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_figure,
    escape_plotly_text,
    to_compact_array,
)
from pca_core.stats.arrays import Floats
from pca_core.stats.curves import decimate_curves

HEIGHT, MAX_CURVE_POINTS, MAX_MARKED_POINTS = 380, 2000, 30
AXIS_TITLES = {"wavelength": "Wavelength", "year": "Year", "number": "Number in the column’s name"}
# The ends of Viridis vanish as thin lines on a dark or a light background.
GRADIENT_RANGE = np.linspace(0.2, 0.9, 8).tolist()


def plot_column_curves(
    ordered: OrderedColumns, table: pd.DataFrame, title: str, interval: pd.DataFrame | None = None
) -> go.Figure:
    """Plot each column of `table`, whose rows are the used columns. `interval` has the columns `low` and `high`."""
    traces: list[Spec] = []
    if interval is not None:
        traces.append(_build_band(ordered, interval[["low", "high"]].to_numpy()))
    for index, name in enumerate(map(escape_plotly_text, table.columns)):
        color = PALETTE[index % len(PALETTE)]
        traces.append(_build_curve(ordered, table.iloc[:, index].to_numpy(), name, color, width=2, name=name))
    has_legend = table.shape[1] > 1
    return build_figure(
        traces,
        HEIGHT,
        xaxis=_build_position_axis(ordered),
        yaxis=build_axis(title, zeroline=True, zerolinecolor=GRAY, rangemode="tozero"),
        margin=MARGIN_WITH_LEGEND if has_legend else MARGIN_WITHOUT_LEGEND,
        showlegend=has_legend,
        legend=LEGEND_ABOVE,
    )


def plot_row_curves(ordered: OrderedColumns, curves: RowCurves) -> go.Figure:
    labels, count = curves.labels, len(curves.values)
    colors, legends, traces = [BLUE] * count, [{"showlegend": False}] * count, []
    if isinstance(labels, Groups):
        codes = labels.codes.tolist()
        colors = [GRAY if labels.colors[code] == NO_COLOR else PALETTE[labels.colors[code]] for code in codes]
        legends = [_build_legend_entry(labels, code, row == codes.index(code)) for row, code in enumerate(codes)]
    elif isinstance(labels, Gradient) and np.isfinite(labels.values).any():
        colors, color_bar = _build_gradient(labels)
        traces.append(color_bar)
    style: Spec = {"mode": "lines", "opacity": 0.9 if count <= 20 else 0.65}
    for values, name, color, legend in zip(curves.values, curves.names, colors, legends, strict=True):
        traces.append(_build_curve(ordered, values, escape_plotly_text(name), color, width=1.2, **style, **legend))
    return build_figure(
        traces,
        HEIGHT,
        xaxis=_build_position_axis(ordered),
        yaxis=build_axis("Value"),
        margin=MARGIN_WITH_LEGEND,
        showlegend=isinstance(labels, Groups),
        legend=LEGEND_ABOVE | {"tracegroupgap": 0, "itemsizing": "constant"},
        hovermode="closest",
    )


def _build_legend_entry(groups: Groups, code: int, is_first: bool) -> Spec:
    name = escape_plotly_text(groups.names[code], 30)
    return {"name": name, "legendgroup": str(code), "legendrank": code + 1, "showlegend": is_first}


def _build_gradient(labels: Gradient) -> tuple[list[str], Spec]:
    """Return each row's color, and an empty trace that carries the color bar."""
    low, high = float(np.nanmin(labels.values)), float(np.nanmax(labels.values))
    scale = sample_colorscale("Viridis", GRADIENT_RANGE)
    fractions = (labels.values - low) / (high - low or 1)
    colors = sample_colorscale(scale, np.nan_to_num(fractions).tolist())
    colorbar = {"title": {"text": escape_plotly_text(labels.name, 30), "side": "right"}, "thickness": 12}
    stops = list(zip(np.linspace(0, 1, len(scale)).tolist(), scale, strict=True))
    marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": stops, "colorbar": colorbar}
    trace = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker, "showlegend": False}
    return [GRAY if np.isnan(fraction) else color for fraction, color in zip(fractions, colors, strict=True)], trace


def _select_points(ordered: OrderedColumns, values: Floats) -> tuple[Floats, Floats]:
    """Return the x of each drawn point and its row of `values`, with NaN in each gap that feature selection left."""
    curve = values[ordered.sequence.indices]
    kept = decimate_curves(curve, MAX_CURVE_POINTS)
    gaps = np.flatnonzero(np.diff(ordered.ranks[kept] - kept)) + 1
    return np.insert(_get_positions(ordered)[kept], gaps, np.nan), np.insert(curve[kept], gaps, np.nan, axis=0)


def _build_curve(
    ordered: OrderedColumns, values: Floats, hover_title: str, color: str, width: float, **properties: Any
) -> Spec:
    x, y = _select_points(ordered, values[:, None])
    # A line alone would hide a point that has a gap on both sides.
    has_markers = len(x) <= MAX_MARKED_POINTS or np.isnan(x).any()
    return {
        "type": "scatter",
        "mode": "lines+markers" if has_markers else "lines",
        "x": x,
        "y": to_compact_array(y[:, 0]),
        "line": {"color": color, "width": width},
        "marker": {"size": 6 if len(x) <= MAX_MARKED_POINTS else 3},
        "hovertemplate": f"<b>{hover_title}</b><br>%{{x}}: %{{y:.3~g}}<extra></extra>",
        **properties,
    }


def _build_band(ordered: OrderedColumns, bounds: Floats) -> Spec:
    """Build one closed polygon for each stretch between gaps."""
    x, y = _select_points(ordered, bounds)
    polygons = []
    for stretch in np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x))):
        points = stretch[~np.isnan(stretch[:, 0])]
        polygons += [points[:, [0, 1]], points[::-1, [0, 2]], np.full((1, 2), np.nan)]
    x, y = np.vstack(polygons).T
    style = {"fill": "toself", "fillcolor": f"rgba({POSITIVE_RGB},0.25)", "line": {"width": 0}, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": to_compact_array(y), "showlegend": False, **style}


def _get_positions(ordered: OrderedColumns) -> Floats:
    """Maturities are evenly spaced, as is usual, so that the short ones do not crowd together."""
    return ordered.ranks.astype(float) if ordered.sequence.kind == "maturity" else ordered.sequence.positions


def _build_position_axis(ordered: OrderedColumns) -> Spec:
    sequence = ordered.sequence
    axis: Spec = {"zeroline": False, "showgrid": False, "linecolor": TRANSLUCENT_GRAY}
    axis |= {"autorange": "reversed"} if sequence.is_descending else {}
    if title := AXIS_TITLES.get(sequence.kind):
        title = "Wavenumber" if sequence.unit == "cm⁻¹" else title
        return build_axis(f"{title} ({sequence.unit})" if sequence.unit else title, tickformat="~f", **axis)
    step = -(-len(sequence.indices) // MAX_MARKED_POINTS)
    texts = [escape_plotly_text(name, 16) for name in ordered.names[::step]]
    return axis | {"tickmode": "array", "tickvals": _get_positions(ordered)[::step].tolist(), "ticktext": texts}
