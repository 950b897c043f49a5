"""The traces and the legend of rows drawn as points."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pca_core.exploration.labels import BLANK, NO_COLOR, Gradient, Groups
from pca_core.exploration.maps import PlottedRows
from pca_core.plotting import point_marks
from pca_core.plotting.style import (
    BLUE,
    COLOR_BAR_WIDTH,
    GRAY,
    MARGIN_WITHOUT_LEGEND,
    PALETTE,
    SYMBOLS,
    TRANSLUCENT_GRAY,
    Spec,
    escape_plotly_text,
    estimate_label_width,
    to_compact_array,
)

# SVG is sharper than WebGL and exports as vectors, but is slow above this point count.
MAX_SVG_POINTS = 3000
# With a color bar, the legend of shapes and sizes takes the upper part of the right margin.
SHORT_COLOR_BAR, LEGEND_ABOVE_COLOR_BAR = {"len": 0.3, "y": 0, "yanchor": "bottom"}, {"maxheight": 0.68}
DEFAULT_LEGEND_RANK = 1000


def build_point_traces(plotted: PlottedRows, titles: Sequence[str], hidden: bool = False) -> list[Spec]:
    hover_text = "".join(f"<br>{title}: %{{{axis}:.3~g}}" for title, axis in zip(titles, "xyz", strict=False))
    traces, point_rows = [], []
    for rows, trace in split_by_label(plotted, hover_text):
        point_rows.append(rows)
        coordinates = {
            axis: to_compact_array(values) for axis, values in zip("xyz", plotted.points[rows].T, strict=False)
        }
        traces.append({**trace, **coordinates, "type": _get_trace_type(plotted), "mode": "markers"})
        if hidden:
            # Hidden points remain in the figure so that they can be selected.
            traces[-1] |= {
                "marker": {"opacity": 0, "color": TRANSLUCENT_GRAY},
                "showlegend": False,
                "selected": {"marker": {"opacity": 0.5}},
            }
    return _add_marks(plotted, traces, point_rows) if plotted.has_marks and not hidden else traces


def _add_marks(plotted: PlottedRows, traces: list[Spec], point_rows: list[np.ndarray]) -> list[Spec]:
    """Apply shapes and sizes to `traces`, whose row indices are `point_rows`, and append the legend entries.

    Plotly would draw a trace's legend entry with its first symbol and mean size, so each entry is an empty trace.
    """
    marked, entries = [], []
    empty = {"type": _get_trace_type(plotted), "mode": "markers", "x": [None], "y": [None], "hoverinfo": "skip"}
    for trace, rows in zip(traces, point_rows, strict=True):
        marker, symbol = trace["marker"], "circle" if plotted.shapes else trace["marker"].get("symbol", "circle")
        if "name" in trace:
            entry = {key: trace[key] for key in ("name", "legendgroup", "legendrank") if key in trace}
            style = {"color": marker["color"], "symbol": symbol, "size": point_marks.LEGEND_DIAMETER}
            entries.append(empty | entry | {"marker": style})
        # Shapes need larger markers than dots to be distinguishable.
        marker = marker | {"size": marker["size"] + 2} | point_marks.build_marker_arrays(plotted, rows, symbol)
        if "colorbar" in marker:
            marker["colorbar"] = marker["colorbar"] | SHORT_COLOR_BAR
        hover = {
            "text": point_marks.format_hover_texts(plotted, rows),
            "hovertemplate": trace["hovertemplate"].replace("<extra>", "%{text}<extra>"),
        }
        marked.append(trace | hover | {"marker": marker, "showlegend": False})
    for title, section in point_marks.list_legend_sections(plotted):
        heading = {"name": f"<b>{escape_plotly_text(title, 24)}</b>", "marker": {"color": point_marks.TRANSPARENT}}
        items = [{"name": escape_plotly_text(text, 30), "marker": marker} for text, marker in section]
        entries += [empty | item | {"legendrank": DEFAULT_LEGEND_RANK + 1} for item in (heading, *items)]
    return marked + entries


def split_by_label(plotted: PlottedRows, hover_text: str) -> Iterator[tuple[np.ndarray, Spec]]:
    """Yield the row indices and trace properties for each color."""
    point_count, labels = len(plotted.points), plotted.labels
    marker: Spec = {
        "size": 9 if point_count < 200 else 6 if point_count < 3000 else 4,
        "opacity": 0.85 if point_count < 500 else 0.65,
        "color": BLUE,
    }
    names = (
        None if plotted.names is None else np.array([escape_plotly_text(name) for name in plotted.names], dtype=object)
    )

    def build_trace(rows: np.ndarray, label_text: str, style: Spec, **properties: Any) -> tuple[np.ndarray, Spec]:
        title = "Row %{customdata:,}" if names is None else "%{hovertext}"
        spec = {
            "customdata": plotted.row_numbers[rows],
            "hovertemplate": f"<b>{title}</b>{label_text}{hover_text}<extra></extra>",
            "marker": marker | style,
        }
        return rows, spec | properties | ({} if names is None else {"hovertext": names[rows].tolist()})

    if isinstance(labels, Groups):
        group_rows = [np.flatnonzero(labels.codes == code) for code in range(len(labels.names))]
        # Draw uncolored groups first, then the others by decreasing size.
        for code in sorted(
            range(len(group_rows)), key=lambda code: (labels.colors[code] != NO_COLOR, -len(group_rows[code]))
        ):
            color_index, name = labels.colors[code], escape_plotly_text(labels.names[code], 30)
            style: Spec = {"color": GRAY if color_index == NO_COLOR else PALETTE[color_index]}
            # Above MAX_SVG_POINTS the symbols are too small to distinguish, and slow in WebGL.
            if color_index != NO_COLOR and point_count <= MAX_SVG_POINTS:
                style["symbol"] = SYMBOLS[color_index]
            if len(group_rows[code]):
                yield build_trace(
                    group_rows[code], f"<br>{name}", style, name=name, legendgroup=str(code), legendrank=code + 1
                )
    elif isinstance(labels, Gradient):
        is_missing, name = np.isnan(labels.values), escape_plotly_text(labels.name, 30)
        if is_missing.any():
            yield build_trace(
                np.flatnonzero(is_missing), "", {"color": GRAY}, name=BLANK, legendgroup=BLANK, showlegend=True
            )
        if len(valid_rows := np.flatnonzero(~is_missing)):
            # Clip the color range so that an outlier does not compress it.
            low, high = np.quantile(labels.values[valid_rows], [0.01, 0.99]).tolist()
            colorbar = {"title": {"text": name, "side": "right"}, "thickness": 12, "len": 0.8}
            style = {"color": labels.values[valid_rows], "colorscale": "Viridis", "colorbar": colorbar} | (
                {"cmin": low, "cmax": high} if low < high else {}
            )
            yield build_trace(valid_rows, f"<br>{name}: %{{marker.color:.4~g}}", style, showlegend=False)
    else:
        yield build_trace(np.arange(point_count), "", {})


def _get_trace_type(plotted: PlottedRows) -> str:
    return "scatter" if len(plotted.points) <= MAX_SVG_POINTS else "scattergl"


def build_overlay(points: np.ndarray, plotted: PlottedRows, **style: Any) -> Spec:
    """Build a trace of the same type as the points, because WebGL traces cover SVG traces."""
    return {
        "type": _get_trace_type(plotted),
        "x": to_compact_array(points[:, 0]),
        "y": to_compact_array(points[:, 1]),
        "hoverinfo": "skip",
        "showlegend": False,
        **style,
    }


def compute_legend_margin(plotted: PlottedRows) -> Spec:
    """Return margins with space on the right for the legend or a color bar."""
    names = [plotted.labels.name, *plotted.labels.names] if isinstance(plotted.labels, Groups) else []
    for title, section in point_marks.list_legend_sections(plotted):
        names += [title, *(text for text, _ in section)]
    return MARGIN_WITHOUT_LEGEND | {"r": max(estimate_label_width(names, 30) + 34, COLOR_BAR_WIDTH)}


def build_legend(plotted: PlottedRows, **properties: Any) -> Spec:
    title = (
        {"text": escape_plotly_text(plotted.labels.name, 24)}
        if isinstance(plotted.labels, Groups) and "orientation" not in properties
        else {}
    )
    legend: Spec = {"title": title, "itemsizing": "constant", "tracegroupgap": 0}
    if plotted.has_marks:
        # The entries of shapes and sizes have no points that a click could hide.
        legend |= {"itemsizing": "trace", "traceorder": "normal", "itemclick": False, "itemdoubleclick": False}
        legend |= LEGEND_ABOVE_COLOR_BAR if isinstance(plotted.labels, Gradient) else {}
    return {
        "showlegend": plotted.labels is not None or plotted.has_marks,
        "legend": legend | properties,
    }
