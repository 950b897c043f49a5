"""Scores over time, and the paths that a panel's units take on the map."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from pca_core.exploration.labels import NO_COLOR
from pca_core.exploration.timeline import ScoreSeries, Trajectories
from pca_core.plotting.style import (
    GRAY,
    LEGEND_ABOVE,
    MARGIN_WITH_LEGEND,
    MARGIN_WITHOUT_LEGEND,
    PALETTE,
    TRANSLUCENT_GRAY,
    Spec,
    build_axis,
    build_figure,
    escape_plotly_text,
    format_component_title,
    spread_labels,
    to_compact_array,
)

HEIGHT, MAX_MARKED_POINTS = 470, 40
BACKGROUND_STYLE = {"mode": "lines", "line": {"color": TRANSLUCENT_GRAY, "width": 0.8}, "showlegend": False}
SCORE_AXIS = {"zeroline": True, "zerolinecolor": TRANSLUCENT_GRAY, "showgrid": False}


def plot_scores_over_time(trajectories: Trajectories) -> go.Figure:
    """Plot one panel for each component, over a shared time axis."""
    titles, traces, axes = _format_titles(trajectories), [], {}
    for index, title in enumerate(titles):
        suffix, top = str(index + 1) if index else "", 1 - index / len(titles)
        axes[f"yaxis{suffix}"] = build_axis(title, domain=[max(top - 0.92 / len(titles), 0), top], **SCORE_AXIS)
        hover_text = "<br>%{x}: %{y:.3~g}<extra></extra>"
        for trace, members in _list_traces(trajectories, hover_text):
            y = to_compact_array(_join_points(members)[:, index])
            traces.append(trace | {"x": _join_times(members), "y": y, "yaxis": f"y{suffix}"})
            traces[-1] |= {"showlegend": False} if index else {}
    timeline, has_legend = trajectories.timeline, trajectories.kind != "rows"
    time_format = {"type": "date"} if timeline.times.dtype.kind == "M" else {"tickformat": "~f"}
    return build_figure(
        traces,
        HEIGHT,
        xaxis=build_axis(escape_plotly_text(timeline.name), anchor=traces[-1]["yaxis"], zeroline=False, **time_format),
        margin=MARGIN_WITH_LEGEND if has_legend else MARGIN_WITHOUT_LEGEND,
        showlegend=has_legend,
        legend=LEGEND_ABOVE | {"tracegroupgap": 0},
        hovermode="closest",
        **axes,
    )


def plot_paths(trajectories: Trajectories) -> go.Figure:
    """Plot each series on the first two axes. A colored one has a large marker and its name at its last time."""
    traces = []
    for trace, members in _list_traces(trajectories, "<br>%{customdata}<extra></extra>"):
        x, y = _join_points(members).T[:2]
        traces.append(trace | {"x": to_compact_array(x), "y": to_compact_array(y), "customdata": _join_times(members)})
    colored = trajectories.colored
    ends, colors = np.array([series.points[-1, :2] for series in colored]), list(map(_get_color, colored))
    marker = {"size": 11, "color": colors}
    traces.append(
        {"type": "scatter", "mode": "markers", "x": ends[:, 0], "y": ends[:, 1], "marker": marker, "hoverinfo": "skip"}
    )
    # The names stand to the right of every path, where they cover none.
    points = _join_points([*colored, *trajectories.background])[:, :2]
    (left, bottom), (right, top) = np.nanmin(points, axis=0).tolist(), np.nanmax(points, axis=0).tolist()
    label_x, label_ys = right + 0.05 * (right - left), spread_labels(ends[:, 1], 0.05 * (top - bottom)).tolist()
    annotations = []
    for series, color, (x, y), label_y in zip(colored, colors, ends.tolist(), label_ys, strict=True):
        leader = {"mode": "lines", "line": {"color": color, "width": 1, "dash": "dot"}, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "x": [x, label_x], "y": [y, label_y], **leader})
        text, style = f"<b>{escape_plotly_text(series.name, 20)}</b>", {"xanchor": "left", "font": {"color": color}}
        annotations.append({"text": text, "x": label_x, "y": label_y, "showarrow": False, **style})
    x_title, y_title = _format_titles(trajectories)[:2]
    axes = {"xaxis": build_axis(x_title, **SCORE_AXIS), "yaxis": build_axis(y_title, **SCORE_AXIS)}
    return build_figure(traces, HEIGHT, annotations=annotations, hovermode="closest", **axes)


def _list_traces(trajectories: Trajectories, hover_text: str) -> list[tuple[Spec, Sequence[ScoreSeries]]]:
    """Return each trace without its coordinates, and the series that it draws. The background shares one trace."""
    traces: list[tuple[Spec, Sequence[ScoreSeries]]] = []
    if background := trajectories.background:
        names = np.array([escape_plotly_text(series.name, 40) for series in background])
        names = np.repeat(names, [len(series.times) + 1 for series in background])
        hover = {"hovertext": names.tolist(), "hovertemplate": f"<b>%{{hovertext}}</b>{hover_text}"}
        traces.append(({"type": "scatter", **BACKGROUND_STYLE, **hover}, background))
    for index, series in enumerate(trajectories.colored):
        name, is_short = escape_plotly_text(series.name, 30), len(series.times) <= MAX_MARKED_POINTS
        trace = {
            "type": "scatter",
            "mode": "lines+markers" if is_short else "lines",
            "line": {"color": _get_color(series), "width": 2.5 if is_short or background else 1.2},
            "marker": {"size": 5},
            "name": name,
            "legendgroup": str(index),
            "hovertemplate": f"<b>{name}</b>{hover_text}" if name else hover_text.removeprefix("<br>"),
        }
        traces.append((trace, [series]))
    return traces


def _join_points(members: Sequence[ScoreSeries]) -> np.ndarray:
    """A row of NaN after each series breaks the line."""
    return np.vstack([np.pad(series.points, ((0, 1), (0, 0)), constant_values=np.nan) for series in members])


def _join_times(members: Sequence[ScoreSeries]) -> list[object]:
    """Dates go as text, because Plotly reads a number on a date axis in the browser's time zone."""
    times = np.concatenate([np.append(series.times, series.times[-1]) for series in members])
    return (np.datetime_as_string(times, unit="auto") if times.dtype.kind == "M" else times).tolist()


def _get_color(series: ScoreSeries) -> str:
    return GRAY if series.color == NO_COLOR else PALETTE[series.color]


def _format_titles(trajectories: Trajectories) -> list[str]:
    return list(map(format_component_title, trajectories.titles, trajectories.shares, strict=True))
