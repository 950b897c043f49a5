"""The margins, ranges and labels of a map, for a given size in pixels.

A map keeps its `MapContent` in `layout.meta`, so that it can be laid out again for another screen or for a file.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

import numpy as np
import plotly.graph_objects as go

from pca_core.plotting.label_placement import LabelCanvas, Placement
from pca_core.plotting.legends import get_color_bars, get_legend_entries, measure_legend
from pca_core.plotting.style import GRAY, Spec, build_figure, spread_labels
from pca_core.plotting.text_metrics import LINE_HEIGHT, measure_text, wrap_text
from pca_core.stats.arrays import Floats

type LabelKind = Literal["marked", "group", "notable", "arrow", "supplementary_arrow", "name"]

FONT_SIZE, DEFAULT_WIDTH = 12, 560
RESPONSIVE_WIDTHS = (320, 440, 540, 720, 940)
MAX_NAMES, MAX_NAMES_WITH_LEADERS = 60, 40
# In pixels.
PLOT_PADDING, MIN_PLOT_SIZE, TOOLBAR_HEIGHT = 11, 80, 26
TICK_PADDING = 5  # separates the two axes' tick labels at the corner
ANNOTATION_NAME = "map-label"


class Label(TypedDict):
    kind: LabelKind
    text: str  # escaped
    point: list[float]


class MapContent(TypedDict):
    bounds: list[list[float]]  # the lowest and the highest (x, y) to show
    labels: list[Label]  # by decreasing priority
    axis_ends: list[list[str]]  # escaped; the low and high meaning of x, then of y
    ring_radius: NotRequired[float]  # if there is room, labels go outside a circle of this radius


class LabelRule(NamedTuple):
    template: str
    gap: float
    max_leader: float
    point_cost: float | None


RULES: dict[LabelKind, LabelRule] = {
    "marked": LabelRule("<b>{}</b>", 12, np.inf, 4),
    "group": LabelRule("<b>{}</b>", 8, np.inf, 1),
    "notable": LabelRule("{}", 6, np.inf, 14),
    "arrow": LabelRule("<b>{}</b>", 4, np.inf, 6),
    "supplementary_arrow": LabelRule("<i>{}</i>", 4, np.inf, 6),
    "name": LabelRule("{}", 5, 0, None),
}


def build_map(traces: Sequence[Spec], content: MapContent, width: int, height: int, **layout: object) -> go.Figure:
    full_layout: Spec = {**layout, "meta": {"map": content}}
    return build_figure(traces, height, **full_layout | compute_map_layout(traces, full_layout, width, height))


def get_map_content(layout: Spec) -> MapContent | None:
    return meta.get("map") if isinstance(meta := layout.get("meta"), dict) else None


def split_figure(figure: go.Figure) -> tuple[list[Spec], Spec]:
    """Return copies of the traces and the layout. Unlike `to_dict`, this does not encode arrays."""
    return [trace.to_plotly_json() for trace in figure.data], figure.layout.to_plotly_json()


def compute_responsive_layouts(figure: go.Figure, min_height: int | None = None) -> list[tuple[int, int, Spec]]:
    """Return (minimum width, minimum height, layout properties) in increasing order, if `figure` is a map."""
    if not get_map_content({"meta": figure.layout.meta}):
        return []
    traces, layout = split_figure(figure)
    heights = sorted({min_height or layout["height"], layout["height"]})
    return [
        (width, height, compute_map_layout(traces, layout, width, height))
        for width in RESPONSIVE_WIDTHS
        for height in heights
    ]


def compute_map_layout(
    traces: Sequence[Spec],
    layout: Spec,
    width: float,
    height: float,
    font_size: float = FONT_SIZE,
    margin: Spec | None = None,
) -> Spec:
    """Return the properties of `layout` that depend on the size. A label that fits nowhere is omitted.

    `margin` is the space at each side for all but the axes; by default, for the toolbar and the legend.
    """
    content: MapContent = layout["meta"]["map"]
    bounds, line_height = np.array(content["bounds"]), LINE_HEIGHT * font_size
    x_ends, y_ends = [*content["axis_ends"], [], []][:2]
    left = _estimate_tick_width(bounds[:, 1], font_size) + line_height + 19
    properties: Spec = {}
    if margin is None:
        margin, properties["legend"] = _position_legend(traces, layout, width, left, font_size)
    margin = margin | {"l": margin["l"] + left, "pad": TICK_PADDING}
    plot_width = max(width - margin["l"] - margin["r"], MIN_PLOT_SIZE)
    annotations, x_ends_height = _build_x_ends(x_ends, plot_width, left, font_size)
    margin["b"] += 2 * line_height + x_ends_height + 22
    size = np.array([plot_width, max(height - margin["t"] - margin["b"], MIN_PLOT_SIZE)])
    y_annotations, strip_heights = _build_y_ends(y_ends, plot_width, font_size)

    padding = np.array([[0, strip_heights[0]], [0, strip_heights[1]]]) + PLOT_PADDING
    ring_width = (
        max(_measure_label(label, font_size)[0] for label in content["labels"]) if "ring_radius" in content else 0
    )
    if has_ring := 0 < ring_width < 0.3 * size[0] and _count_labels_per_side(content) * (line_height + 1) < size[1]:
        padding[:, 0] += ring_width
    spans = np.ptp(bounds, axis=0)
    inner_size = np.maximum(size - padding.sum(axis=0), size / 4)
    scale = inner_size / np.maximum(spans, 1e-6 * spans.max() or 1)
    if "scaleanchor" in layout["yaxis"]:
        scale[:] = scale.min()
    origin = bounds.mean(axis=0) - (padding[0] + inner_size / 2) / scale

    canvas = LabelCanvas(size, (_collect_obstacles(traces, content) - origin) * scale)
    canvas.reserve_box(np.zeros(2), np.array([size[0], strip_heights[0]]))
    canvas.reserve_box(np.array([0, size[1] - strip_heights[1]]), size)
    annotations += y_annotations
    if has_ring:
        annotations += _place_ring_labels(content, canvas, origin, scale, font_size)
    else:
        annotations += _place_labels(content["labels"], canvas, origin, scale, font_size)
    # Plotly widens one range for equal scales, so request only what is used: a larger plot then fills.
    used = np.vstack([(bounds - origin) * scale + padding * [[-1], [1]], canvas.boxes[2:].reshape(-1, 2)])
    ranges = (np.array([used.min(axis=0), used.max(axis=0)]) / scale + origin).T.tolist()
    tick_counts = np.clip(size / font_size / (3.8, 2.8), 4, 9).astype(int).tolist()
    for name, axis_range, standoff, tick_count in zip(
        ("xaxis", "yaxis"), ranges, (x_ends_height + 10, 6), tick_counts, strict=True
    ):
        title = layout[name]["title"] | {"standoff": standoff, "font": {"size": font_size}}
        ticks = {"tickangle": 0, "nticks": tick_count}
        properties[name] = layout[name] | {"range": axis_range, "title": title, "automargin": True, **ticks}
    shared = {"name": ANNOTATION_NAME, "showarrow": False, "borderpad": 0, "borderwidth": 0}
    others = [item for item in layout.get("annotations", []) if item.get("name") != ANNOTATION_NAME]
    return properties | {"margin": margin, "annotations": others + [shared | item for item in annotations]}


def _position_legend(
    traces: Sequence[Spec], layout: Spec, width: float, left: float, font_size: float
) -> tuple[Spec, Spec]:
    """Return the margins and the legend. A vertical legend moves above a plot that it would make too narrow."""
    entries, legend = get_legend_entries(traces, layout), layout.get("legend", {})
    margin: Spec = {"l": 0, "r": 90 if get_color_bars(traces) else 12, "t": TOOLBAR_HEIGHT, "b": 0}
    title = legend.get("title", {}).get("text", "")
    legend_width = measure_legend([*entries, title], font_size)[0] + 0.02 * width
    if not entries:
        return margin, legend
    if legend.get("orientation") != "h" and legend_width < 0.4 * width:
        return margin | {"r": margin["r"] + legend_width}, legend
    legend_height = measure_legend(entries, font_size, width - left - margin["r"])[1]
    # A taller legend scrolls.
    max_height = min(legend_height, 5.5 * LINE_HEIGHT * font_size)
    position = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "maxheight": max_height}
    return margin | {"t": TOOLBAR_HEIGHT + max_height}, legend | position | {"title": {"text": ""}}


def _estimate_tick_width(bounds: Floats, font_size: float) -> float:
    span = np.ptp(bounds)
    return measure_text("−0.005" if span < 0.5 else "−0.5" if span < 150 else "−1500", font_size)[0]


def _build_x_ends(ends: Sequence[str], plot_width: float, left: float, font_size: float) -> tuple[list[Spec], float]:
    """Return the annotations between the tick labels and the title, and their height."""
    texts = [template.format(text) if text else "" for template, text in zip(("← {}", "{} →"), ends, strict=False)]
    widths = [measure_text(text, font_size)[0] for text in texts]
    # Long texts also use the `left` margin, and wrap.
    shift = left - 4 if sum(widths) + 20 > plot_width else 0
    if sum(widths) + 20 > plot_width + shift:
        texts = [wrap_text(text, (plot_width + shift) / 2 - 8, font_size) for text in texts]
    position = {"xref": "paper", "yref": "paper", "y": 0, "yanchor": "top", "yshift": -LINE_HEIGHT * font_size - 9}
    annotations = [
        {"text": text, "x": end, "xanchor": side, "align": side, "xshift": shift * (end - 1)}
        | position
        | {"font": {"size": font_size}}
        for end, (side, text) in enumerate(zip(("left", "right"), texts, strict=False))
        if text
    ]
    return annotations, max((measure_text(text, font_size)[1] + 2 for text in texts if text), default=0)


def _build_y_ends(ends: Sequence[str], plot_width: float, font_size: float) -> tuple[list[Spec], list[float]]:
    """Return the annotations inside the bottom and the top of the plot, and the height of each."""
    annotations, heights = [], [0.0, 0.0]
    position = {"xref": "paper", "yref": "paper", "x": 0, "xanchor": "left", "xshift": 4, "align": "left"}
    for end, (glyph, side, meaning) in enumerate(zip("↓↑", ("bottom", "top"), ends, strict=False)):
        if meaning:
            text = wrap_text(f"{glyph} {meaning}", plot_width - 6, font_size)
            annotations.append({"text": text, "y": end, "yanchor": side, "font": {"size": font_size}, **position})
            heights[end] = measure_text(text, font_size)[1] + 2
    return annotations, heights


def _collect_obstacles(traces: Sequence[Spec], content: MapContent) -> Floats:
    """Return the positions of the markers, and samples along the arrows."""
    markers = [np.column_stack([trace["x"], trace["y"]]) for trace in traces if trace.get("mode") == "markers"]
    tips = [label["point"] for label in content["labels"] if label["kind"].endswith("arrow")]
    points = np.vstack([np.empty((0, 2)), *markers, *(np.linspace([0, 0], tip, 40) for tip in tips)]).astype(float)
    return points[np.isfinite(points).all(axis=1)]


def _place_labels(
    labels: Sequence[Label], canvas: LabelCanvas, origin: Floats, scale: Floats, font_size: float
) -> list[Spec]:
    for label in labels:
        if label["kind"] in ("marked", "group", "notable"):
            anchor = (label["point"] - origin) * scale
            canvas.reserve_box(anchor - 4, anchor + 4)
    has_few_names = sum(label["kind"] == "name" for label in labels) <= MAX_NAMES_WITH_LEADERS
    if not has_few_names:
        # One vectorized test with underestimated sizes rejects most names in a dense region.
        anchors = (np.array([label["point"] for label in labels]) - origin) * scale
        sizes = font_size * np.array([(0.42 * len(label["text"]), LINE_HEIGHT) for label in labels])
        is_free = canvas.has_free_side(anchors, sizes, RULES["name"].gap)
        labels = [label for label, free in zip(labels, is_free, strict=True) if free or label["kind"] != "name"]
    annotations, name_count = [], 0
    for label in labels:
        kind, point = label["kind"], np.array(label["point"])
        rule = RULES[kind]._replace(max_leader=80, point_cost=60) if kind == "name" and has_few_names else RULES[kind]
        text, size = _format_label(label), _measure_label(label, font_size)
        direction = point * scale / (np.linalg.norm(point * scale) or 1) if kind.endswith("arrow") else None
        anchor = (point - origin) * scale
        if placement := canvas.place_label(anchor, size, rule.gap, rule.max_leader, rule.point_cost, direction):
            font = {"size": font_size, "shadow": "auto"}
            annotations.append({"text": text, "font": font, **_build_position(point, placement, scale)})
            name_count += kind == "name"
        if name_count == MAX_NAMES:
            break
    return annotations


def _place_ring_labels(
    content: MapContent, canvas: LabelCanvas, origin: Floats, scale: Floats, font_size: float
) -> list[Spec]:
    """Stack the labels to the left and right of the ring, in the order of their angles."""
    annotations, radius, gap = [], content["ring_radius"] * scale[0], LINE_HEIGHT * font_size + 1
    center = -origin * scale
    for side in (-1, 1):
        labels = [label for label in content["labels"] if (label["point"][0] < 0) == (side < 0)]
        angles = np.array([np.arctan2(*label["point"][::-1]) for label in labels])
        heights = center[1] + spread_labels(radius * np.sin(angles), gap)
        ranks = heights.argsort().argsort()
        heights = np.clip(heights, (ranks + 0.5) * gap, canvas.size[1] - (len(labels) - ranks - 0.5) * gap)
        for label, y in zip(labels, heights, strict=True):
            x = center[0] + side * np.sqrt(max(radius**2 - (y - center[1]) ** 2, (0.2 * radius) ** 2))
            point, position, size = np.array(label["point"]), np.array([x, y]), _measure_label(label, font_size)
            low = position + size * [(side - 1) / 2, -0.5]
            canvas.reserve_box(low, low + size)
            leader = _build_position(point, Placement((side, 0), position - (point - origin) * scale, True), scale)
            annotations.append({"text": _format_label(label), "font": {"size": font_size}, **leader})
    return annotations


def _count_labels_per_side(content: MapContent) -> int:
    return int(np.bincount([label["point"][0] < 0 for label in content["labels"]]).max())


def _format_label(label: Label) -> str:
    return RULES[label["kind"]].template.format(label["text"])


def _measure_label(label: Label, font_size: float) -> Floats:
    return np.add(measure_text(_format_label(label), font_size), (4, 0))


def _build_position(point: Floats, placement: Placement, scale: Floats) -> Spec:
    (x, y), (x_side, y_side) = point.tolist(), placement.side
    anchors = {"xanchor": ("right", "center", "left")[x_side + 1], "yanchor": ("top", "middle", "bottom")[y_side + 1]}
    if not placement.has_leader:
        x_shift, y_shift = placement.offset.round(1).tolist()
        return {"x": x, "y": y, "xshift": x_shift, "yshift": y_shift, **anchors}
    # In data coordinates, so that labels keep their order in a plot that is larger than the layout assumed.
    label_x, label_y = (point + placement.offset / scale).tolist()
    leader = {"showarrow": True, "arrowhead": 0, "arrowwidth": 0.7, "arrowcolor": GRAY, "standoff": 3}
    return {"x": x, "y": y, "ax": label_x, "ay": label_y, "axref": "x", "ayref": "y", **leader, **anchors}
