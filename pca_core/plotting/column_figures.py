"""Figures with one mark for each column."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pca_core.diagnostics.associations import MAX_HEATMAP_COLUMNS, STATISTIC_SYMBOLS, AssociationReport
from pca_core.diagnostics.groups import SIGNIFICANCE_LEVEL
from pca_core.plotting.map_layout import DEFAULT_WIDTH, Label, LabelKind, MapContent, build_map
from pca_core.plotting.style import (
    BLUE,
    COLOR_BAR_WIDTH,
    DIVERGING,
    GRAY,
    MARGIN_WITHOUT_LEGEND,
    RED,
    SEQUENTIAL,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_figure,
    build_named_ticks,
    escape_plotly_text,
    estimate_label_width,
    to_compact_array,
)
from pca_core.stats.arrays import find_largest
from pca_core.utils.text import shorten_name

ROW_HEIGHT = 26
MAX_ANNOTATED_CELLS = 260
# In pixels. Column labels are rotated to vertical when their total width exceeds this.
HEATMAP_WIDTH = 1100


def plot_bars(values: pd.Series, title: str, interval: pd.DataFrame | None = None, as_share: bool = False) -> go.Figure:
    """Plot a horizontal bar for each of `values`, from top to bottom, colored by sign."""
    positions = np.arange(len(values))
    number_format = ".0%" if as_share else ".3~g"
    traces: list[Spec] = [
        {
            "type": "bar",
            "orientation": "h",
            "x": values.to_numpy(),
            "y": positions,
            "marker": {"color": [RED if value < 0 else BLUE for value in values]},
            "hovertext": [escape_plotly_text(name) for name in values.index],
            "hovertemplate": f"%{{hovertext}}: %{{x:{number_format}}}<extra></extra>",
        }
    ]
    if interval is not None:
        midpoints, half_widths = interval.mean(axis=1).to_numpy(), (interval["high"] - interval["low"]).to_numpy() / 2
        error_bars = {"type": "data", "array": half_widths, "color": GRAY, "thickness": 2}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": midpoints,
                "y": positions,
                "error_x": error_bars,
                "marker": {"opacity": 0},
                "hoverinfo": "skip",
            }
        )
    return build_figure(
        traces,
        _compute_height(len(values)),
        xaxis=build_axis(title, tickformat=number_format, showgrid=True),
        **_build_row_layout(values.index),
    )


def plot_deviations(deviations: pd.DataFrame) -> go.Figure:
    """Plot one row's deviation in each column. `deviations` has the columns `value` and `deviation`."""
    labels = [
        f"{shorten_name(name, 18)} = {value:,.6g}"
        for name, value in zip(deviations.index, deviations["value"].tolist(), strict=True)
    ]
    values = pd.Series(deviations["deviation"].to_numpy(), index=labels)
    return plot_bars(values, "Standard deviations below or above the typical value")


def plot_waterfall(terms: pd.DataFrame, component: str) -> go.Figure:
    """Plot a score as a cumulative sum. `terms` has the columns `value`, `weight` and `term`."""
    products = [
        "" if pd.isna(value) else f"{value:.3g} × {weight:.3g} = "
        for value, weight in zip(terms["value"], terms["weight"], strict=True)
    ]
    total = terms["term"].sum()
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "x": [*terms["term"], total],
        "y": list(range(len(terms) + 1)),
        "measure": ["relative"] * len(terms) + ["total"],
        "text": [*(f"{term:+.2f}" if abs(term) < 1e4 else f"{term:+.3g}" for term in terms["term"]), f"{total:.3g}"],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [*products, "Sum: "],
        "hovertemplate": "%{hovertext}%{text}<extra></extra>",
        "increasing": {"marker": {"color": BLUE}},
        "decreasing": {"marker": {"color": RED}},
        "totals": {"marker": {"color": GRAY}},
        "connector": {"line": {"color": TRANSLUCENT_GRAY}},
    }
    partial_sums = [0, *terms["term"].cumsum()]
    padding = (max(partial_sums) - min(partial_sums)) * 0.18
    return build_figure(
        [trace],
        _compute_height(len(terms) + 1),
        xaxis=build_axis("Value × weight, added up", range=[min(partial_sums) - padding, max(partial_sums) + padding]),
        **_build_row_layout([*terms.index, f"Score on {component}"]),
    )


def plot_heatmap(table: pd.DataFrame, title: str, signed: bool = True, limit: float | None = None) -> go.Figure:
    limit = limit or float(table.abs().max(axis=None))
    row_labels = [escape_plotly_text(name) for name in table.index]
    column_labels = [escape_plotly_text(name) for name in table.columns]
    trace = {
        "type": "heatmap",
        "z": to_compact_array(table),
        "zmin": -limit if signed else 0,
        "zmax": limit,
        "colorscale": DIVERGING if signed else SEQUENTIAL,
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 12},
        "hovertext": [[f"{row}<br>{column}" for column in column_labels] for row in row_labels],
        "hovertemplate": "%{hovertext}<br>%{z:.2f}<extra></extra>",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
    }
    if table.size <= MAX_ANNOTATED_CELLS:
        trace |= {
            "text": table.map("{:z.2f}".format, na_action="ignore").fillna("").to_numpy().tolist(),
            "texttemplate": "%{text}",
        }
    tick_style: Spec = {"tickfont": {"size": 10}} if len(table) > 30 else {}
    height = min(_compute_height(len(table)), 13 * len(table) + 200) + 60
    label_width = estimate_label_width(table.columns, 24)
    is_vertical = label_width * table.shape[1] > HEATMAP_WIDTH
    margin = {"r": COLOR_BAR_WIDTH, "t": label_width if is_vertical else 44, "b": 10}
    xaxis = build_named_ticks(
        table.columns, 24, side="top", **tick_style, **({"tickangle": -90} if is_vertical else {})
    )
    return build_figure([trace], height, xaxis=xaxis, **_build_row_layout(table.index, margin, **tick_style))


def plot_associations(report: AssociationReport) -> go.Figure:
    """Plot r or η² of at most MAX_HEATMAP_COLUMNS columns, with a star where the adjusted p-value is significant."""
    values, table = report.get_values(), report.table
    rows = np.sort(find_largest(values.abs().max(axis=1).to_numpy(), MAX_HEATMAP_COLUMNS))
    p_values = table["adjusted_p_value"].to_numpy().reshape(values.shape)[rows]
    statistics, values = table["statistic"].to_numpy()[rows * values.shape[1]], values.iloc[rows]
    labels = [
        f"{shorten_name(name, 26)} ({STATISTIC_SYMBOLS[statistic]})"
        for name, statistic in zip(values.index, statistics, strict=True)
    ]
    figure = plot_heatmap(values.set_axis(labels), "r or η²", limit=1)
    texts = values.map("{:z.2f}".format) + np.where(p_values <= SIGNIFICANCE_LEVEL, "*", "")
    hover_template = "%{hovertext}<br>%{z:.2f}, adjusted p = %{customdata:.2g}<extra></extra>"
    return figure.update_traces(text=texts.to_numpy().tolist(), customdata=p_values, hovertemplate=hover_template)


def plot_correlation_circle(
    loadings: pd.DataFrame, titles: list[str], supplementary: pd.DataFrame | None = None
) -> go.Figure:
    """Plot an arrow for each row of the two-column `loadings` and `supplementary`."""
    annotations, labels = build_arrows(loadings, BLUE)
    if supplementary is not None:
        other_arrows, other_labels = build_arrows(supplementary, RED, "supplementary_arrow")
        annotations, labels = annotations + other_arrows, labels + other_labels
    limit = 1.1 * max(1, *(abs(value) for label in labels for value in label["point"]))
    content: MapContent = {"bounds": [[-limit, -limit], [limit, limit]], "labels": labels, "axis_ends": []}
    content["ring_radius"] = limit
    circle = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": GRAY, "width": 1}}
    axis = {"showgrid": False, "zeroline": True, "zerolinecolor": TRANSLUCENT_GRAY, "tickvals": [-1, -0.5, 0, 0.5, 1]}
    return build_map(
        [{"type": "scatter", "mode": "lines", "x": [0], "y": [0], "hoverinfo": "skip"}],
        content,
        DEFAULT_WIDTH,
        540,
        shapes=[circle],
        annotations=annotations,
        xaxis=build_axis(titles[0], **axis),
        yaxis=build_axis(titles[1], scaleanchor="x", **axis),
    )


def build_arrows(tips: pd.DataFrame, color: str, kind: LabelKind = "arrow") -> tuple[list[Spec], list[Label]]:
    """Return annotations for arrows from the origin to `tips`, and their labels."""
    arrow = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.6, "arrowcolor": color}
    points = tips.to_numpy(float).tolist()
    labels: list[Label] = [
        {"kind": kind, "text": escape_plotly_text(name, 24), "point": point}
        for name, point in zip(tips.index, points, strict=True)
    ]
    return [{**arrow, "text": "", "x": x, "y": y} for x, y in points], labels


def plot_histogram(edges: np.ndarray, counts: np.ndarray, name: str) -> go.Figure:
    trace = {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": counts,
        "width": np.diff(edges) * 0.94,
        "marker": {"color": BLUE},
        "hovertemplate": "Around %{x:.4g}: %{y:,} rows<extra></extra>",
    }
    return build_figure([trace], 380, xaxis=build_axis(escape_plotly_text(name)), yaxis=build_axis("Rows"))


def _build_row_layout(names: Collection[object], margin: Spec = MARGIN_WITHOUT_LEGEND, **axis: Any) -> Spec:
    """Return layout properties that label the y axis with `names`."""
    return {
        "yaxis": build_named_ticks(names, autorange="reversed", **axis),
        "margin": margin | {"l": estimate_label_width(names)},
    }


def _compute_height(row_count: int) -> int:
    return ROW_HEIGHT * max(row_count, 4) + 90
