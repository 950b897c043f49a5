"""The scree plot and the cross-validation curve."""

import numpy as np
import plotly.graph_objects as go

from pca_core.fitting.cross_validation import CrossValidation
from pca_core.plotting.style import (
    BLUE,
    GRAY,
    LEGEND_ABOVE,
    MARGIN_WITH_LEGEND,
    ORANGE,
    RED,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_figure,
    escape_plotly_text,
    to_compact_array,
)
from pca_core.projection import Projection
from pca_core.stats.bootstrap import Bootstrap

MAX_BARS, MIN_SHOWN_COMPONENTS = 64, 20
# If the largest share is below this, the cumulative line gets its own panel above the bars.
MIN_SHARED_AXIS_SHARE = 1 / 3
BAR_DOMAIN, CUMULATIVE_DOMAIN = [0, 0.56], [0.63, 1]
LABEL_HEADROOM = 1.25  # an axis' maximum relative to that of its data, which leaves room for one line of text


def count_shown_components(result: Projection) -> int:
    """Count the kept components plus enough dropped ones to show the tail of the spectrum."""
    return max(MIN_SHOWN_COMPONENTS, result.kept * 3 // 2)


def plot_scree(
    result: Projection,
    height: int = 380,
    first: int | None = None,
    noise: bool = False,
    intervals: Bootstrap | None = None,
) -> go.Figure:
    """Plot variance shares of the `first` components, or all. `noise` replaces the cumulative line with the null."""
    table = result.variance.iloc[:first]
    numbers, kept = np.arange(1, len(table) + 1), result.kept
    names = [escape_plotly_text(name) for name in table.index]
    shares = to_compact_array(table["share"])
    hover = {"text": names, "hovertemplate": "%{text}: %{y:.1%}<extra>%{fullData.name}</extra>"}
    traces: list[Spec] = [
        {
            **hover,
            "name": name,
            "x": numbers[span],
            "y": shares[span],
            "text": names[span],
            **_build_bar_style(color, len(table)),
        }
        for name, span, color in (("Kept", slice(kept), BLUE), ("Dropped", slice(kept, None), TRANSLUCENT_GRAY))
        if len(numbers[span])
    ]
    line = {"type": "scatter", "x": numbers, "mode": "lines+markers" if len(table) <= 30 else "lines", **hover}
    shapes, annotations = [], []
    is_split = not noise and shares[0] < MIN_SHARED_AXIS_SHARE
    is_right_half = kept > len(table) / 2
    if kept <= len(table):
        shapes.append(_build_reference_line(x0=kept + 0.5, x1=kept + 0.5, yref="paper", y0=0, y1=1))
        position: Spec = {"y": BAR_DOMAIN[1], "yanchor": "top"} if is_split else {"y": 0.45}
        position |= {"x": kept + 0.5, "xanchor": "right" if is_right_half else "left", "yref": "paper"}
        annotations.append(_build_annotation(f"{kept} kept", **position))
    if noise:
        null_shares = result.noise_line[:first] / result.components.eigenvalues.sum()
        style = {"mode": "lines", "line": {"color": RED, "dash": "dash"}}
        traces.append({**line, "name": "Noise line", "y": to_compact_array(null_shares), **style})
    else:
        axis, cumulative = "y2" if is_split else "y", to_compact_array(table["cumulative"])
        style = {"line": {"color": ORANGE}, **({"yaxis": axis, "marker": {"size": 4}} if is_split else {})}
        traces.append({**line, "name": "Cumulative", "y": cumulative, **style})
        if result.recipe.keep == "variance":
            threshold = result.recipe.variance
            shapes.append(_build_reference_line(xref="paper", x0=0, x1=1, yref=axis, y0=threshold, y1=threshold))
            # The cumulative line is below the threshold up to `kept`, and above it from there.
            position = {"x": 1, "xanchor": "right", "yanchor": "top"}
            if is_right_half:
                position = {"x": 0, "xanchor": "left", "yanchor": "bottom" if is_split else "top"}
            text = f"{threshold * 100:g}% threshold"
            annotations.append(_build_annotation(text, xref="paper", yref=axis, y=threshold, **position))
    if intervals:
        traces.append(_build_interval_trace(intervals.shares[:, :first]))
    y_range = {"rangemode": "tozero"} if noise else {"range": [0, 1.07]}
    y_axes = {"yaxis": build_axis("Share of the variance", tickformat="~%", **y_range)}
    if is_split:
        y_axes = _build_split_axes(float(max(shares[0], intervals.shares.max() if intervals else 0)))
    title_suffix = f" (first {len(table):,} of {len(result.variance):,})" if len(table) < len(result.variance) else ""
    return build_figure(
        traces,
        height,
        showlegend=True,
        legend=LEGEND_ABOVE,
        margin=MARGIN_WITH_LEGEND | {"t": 44},
        barmode="overlay",
        shapes=shapes,
        annotations=annotations,
        xaxis=build_axis(
            f"Component{title_suffix}", range=[0.4, len(table) + 0.6], **({"dtick": 1} if len(table) <= 15 else {})
        ),
        **y_axes,
    )


def plot_prediction_errors(validation: CrossValidation, height: int = 320) -> go.Figure:
    errors, count = validation.errors, validation.count
    style = {"type": "scatter", "hovertemplate": "With %{x}: %{y:.1%}<extra></extra>"}
    curve = {"x": errors.index.to_numpy(), "y": to_compact_array(errors), "line": {"color": BLUE}}
    choice = {"x": [count], "y": [errors[count]], "marker": {"color": ORANGE, "size": 14}}
    return build_figure(
        [
            {**style, **curve, "name": "Error", "mode": "lines+markers"},
            {**style, **choice, "name": "Chosen", "mode": "markers"},
        ],
        height,
        showlegend=True,
        legend=LEGEND_ABOVE,
        margin=MARGIN_WITH_LEGEND | {"t": 44},
        xaxis=build_axis("Number of components", zeroline=False, **({"dtick": 1} if len(errors) <= 15 else {})),
        yaxis=build_axis("Error (averages alone: 100%)", tickformat="~%"),
    )


def _build_split_axes(max_share: float) -> Spec:
    bar_axis = {"domain": BAR_DOMAIN, "range": [0, max_share * LABEL_HEADROOM], "nticks": 6}
    line_axis = {"domain": CUMULATIVE_DOMAIN, "range": [0, LABEL_HEADROOM], "tickvals": [0, 0.5, 1], "anchor": "x"}
    return {
        "yaxis": build_axis("Share of each", tickformat="~%", **bar_axis),
        "yaxis2": build_axis("Added up", tickformat="~%", **line_axis),
    }


def _build_bar_style(color: str, bar_count: int) -> Spec:
    if bar_count <= MAX_BARS:
        return {"type": "bar", "width": 0.8, "textposition": "none", "marker": {"color": color, "line": {"width": 0}}}
    # Above MAX_BARS a filled step line looks the same as bars and renders much faster.
    outline = {"shape": "hvh", "color": color, "width": 1}
    return {"type": "scatter", "mode": "lines", "fill": "tozeroy", "fillcolor": color, "line": outline}


def _build_interval_trace(bounds: np.ndarray) -> Spec:
    low, high = bounds
    return {
        "type": "scatter",
        "name": "95% interval",
        "mode": "lines",
        "x": np.repeat(np.arange(1, len(low) + 1), 3),
        "y": np.column_stack([low, high, np.full(len(low), np.nan)]).ravel(),
        "line": {"color": ORANGE, "width": 3},
        "hovertemplate": "%{y:.1%}",
    }


def _build_reference_line(**position: object) -> Spec:
    return {"type": "line", "line": {"color": GRAY, "dash": "dot", "width": 1.5}, **position}


def _build_annotation(text: str, **position: object) -> Spec:
    return {"text": text, "showarrow": False, "borderpad": 3, **position}
