"""Lay out any figure again for a physical size.

The layout always uses text of FONT_SIZE pixels, on a canvas that the file then scales to its size in millimeters.
Markers, lines and Plotly's fixed paddings therefore keep their proportion to the text.
"""

import math
from typing import Any, NamedTuple

import plotly.graph_objects as go

from pca_core.errors import DataError
from pca_core.plotting.figure_style import (
    MM_PER_INCH,
    PALETTES,
    POINTS_PER_INCH,
    TEXT_COLOR,
    FigureStyle,
    build_light_template,
)
from pca_core.plotting.legends import get_color_bars, get_legend_entries, measure_legend
from pca_core.plotting.map_layout import TICK_PADDING, compute_map_layout, get_map_content, split_figure
from pca_core.plotting.style import PALETTE, Spec, escape_plotly_text
from pca_core.plotting.text_metrics import LINE_HEIGHT, measure_text, wrap_text

# In pixels.
FONT_SIZE, PADDING, COLOR_BAR_WIDTH, MIN_PLOT_SIZE = 14, 10, 100, 130
LINE = LINE_HEIGHT * FONT_SIZE
MAX_TITLE_LENGTH = 200
# Without blur, which a PDF would store as images.
HALO = ", ".join(f"{x}px {y}px 0 white" for x in (-1, 1) for y in (-1, 1))


class PrintFigure(NamedTuple):
    figure: go.Figure
    width_mm: float
    height_mm: float


def build_print_figure(figure: go.Figure, style: FigureStyle) -> PrintFigure:
    """Return a self-contained copy of `figure`. Raise DataError if its text cannot fit the size in `style`."""
    colors = dict(zip(PALETTE, PALETTES[style.palette], strict=True))
    traces, layout = split_figure(figure)
    traces = [_convert_to_vector(_restyle(trace, colors)) for trace in traces if not _is_hidden(trace)]
    layout = _restyle(layout, colors) | {"template": build_light_template(FONT_SIZE, style.background)}
    layout["showlegend"] = style.legend and layout.get("showlegend", len(traces) > 1)
    pixels_per_mm = FONT_SIZE / style.font_size_pt * POINTS_PER_INCH / MM_PER_INCH
    # Rounding down scales the text up, so it is never smaller than `font_size_pt`.
    width = math.floor(style.width_mm * pixels_per_mm)
    fixed_height = style.height_mm and math.floor(style.height_mm * pixels_per_mm)

    margin: Spec = {"l": 0, "r": COLOR_BAR_WIDTH if get_color_bars(traces) else 2 * PADDING, "t": PADDING, "b": 0}
    margin["r"] = max(margin["r"], _measure_margin_labels(layout))
    margin["t"] += _add_title(layout, style.title, width)
    left = _measure_left_margin(layout)
    legend_height = _position_legend(traces, layout, margin, left, width, fixed_height)
    plot_width = width - left - margin["r"]
    column_count, row_count = (len(_get_tick_texts(layout, axis)) for axis in ("xaxis", "yaxis"))
    legend_width = 0 if legend_height else measure_legend(get_legend_entries(traces, layout), FONT_SIZE)[0]
    min_plot_width, min_plot_height = _compute_min_plot_size(traces, layout)
    if (lack := max(min_plot_width, column_count * 1.15 * FONT_SIZE, legend_width - left) - plot_width) > 0:
        raise _build_size_error("wide", (width + lack) / pixels_per_mm, style)
    top, bottom = _layout_x_axis(layout, plot_width)
    margin["t"] += top
    content = get_map_content(layout)
    ends_height = 4 * LINE if content and content["axis_ends"] else 0
    min_height = margin["t"] + bottom + ends_height + max(min_plot_height, row_count * 1.15 * FONT_SIZE, legend_height)
    if fixed_height and fixed_height < min_height:
        raise _build_size_error("high", min_height / pixels_per_mm, style)
    plot_height = (
        row_count * 1.6 * FONT_SIZE if row_count else (0.8 if content or "scene" in layout else 0.6) * plot_width
    )
    height_mm = style.height_mm or math.ceil(
        max(min_height, margin["t"] + bottom + ends_height + plot_height) / pixels_per_mm
    )
    height = math.floor(height_mm * pixels_per_mm)
    plot_height = height - margin["t"] - bottom
    if "title" in layout:
        # The baseline of the first line. Plotly ignores other anchors for a title with several lines.
        layout["title"]["y"] = 1 - (LINE + 2) / height
    for color_bar in get_color_bars(traces):
        if not legend_height:
            color_bar |= {"len": 1, "y": 0.5, "yanchor": "middle"}
        _wrap_title(color_bar, color_bar.get("len", 1) * plot_height)

    _wrap_axis_title(layout, "yaxis", plot_height)
    if content:
        layout |= compute_map_layout(traces, layout, width, height, FONT_SIZE, margin)
        for annotation in layout["annotations"]:
            if "shadow" in annotation.get("font", {}):
                annotation["font"]["shadow"] = HALO
    else:
        layout["margin"] = margin | {"l": left, "b": bottom, "pad": TICK_PADDING}
        _drop_oversized_cell_texts(traces, plot_width / max(column_count, 1))
    if "scene" in layout:
        layout["margin"] = margin | {"l": PADDING}
        layout["scene"]["camera"] = {"eye": dict.fromkeys("xyz", 1.7), "center": {"z": -0.2}}
    return PrintFigure(
        go.Figure(traces, layout | {"width": width, "height": height}, _validate=False), style.width_mm, height_mm
    )


def _restyle(value: Any, colors: dict[str, str], key: str = "") -> Any:
    """Return a copy of the nested `value` with `colors` replaced, and without font sizes."""
    if isinstance(value, dict):
        if key.endswith("font"):
            value = {name: item for name, item in value.items() if name != "size"}
        return {name: _restyle(item, colors, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_restyle(item, colors, key) for item in value]
    return colors.get(value, value) if isinstance(value, str) and key.endswith("color") else value


def _is_hidden(trace: Spec) -> bool:
    """Under a density plot, invisible points remain for selection."""
    return "selected" in trace and trace.get("marker", {}).get("opacity") == 0


def _convert_to_vector(trace: Spec) -> Spec:
    return trace | {"type": "scatter"} if trace.get("type") == "scattergl" else trace


def _add_title(layout: Spec, title: str, width: int) -> float:
    """Set `title`, or else reposition the figure's own, and return its height."""
    text = escape_plotly_text(title, MAX_TITLE_LENGTH) if title else layout.get("title", {}).get("text")
    if not text:
        return 0
    font_size = 1.15 * FONT_SIZE
    text = wrap_text(text, width - 2 * PADDING, font_size)
    position = {"x": PADDING / width, "xanchor": "left", "yanchor": "bottom"}
    layout["title"] = {"text": text, "font": {"size": font_size, "color": TEXT_COLOR}, **position}
    return measure_text(text, font_size)[1] + 4


def _position_legend(
    traces: list[Spec], layout: Spec, margin: Spec, left: float, width: int, height: float | None
) -> float:
    """Put the legend to the right if it fits, else above, and widen `margin`. Return its height beside the plot."""
    if not (entries := get_legend_entries(traces, layout)):
        return 0
    legend = layout.get("legend", {})
    title = legend.get("title", {}).get("text", "")
    title_height = LINE + 4 if title else 0
    # A `maxheight` above 1 is in pixels. Plotly scrolls a legend that exceeds it.
    layout["legend"] = legend | {"maxheight": 10_000, "traceorder": "normal", "title": {"text": title, "side": "top"}}
    side_width, side_height = measure_legend([*entries, title] if title else entries, FONT_SIZE)
    if get_color_bars(traces):
        side_height /= 0.55  # the color bar is below the legend
    # Bold entries are the headings of sections, which only a single column keeps in order.
    has_sections = any(entry.startswith("<b>") for entry in entries)
    fits_beside = side_width < (0.48 if has_sections else 0.36) * width
    fits_beside &= not height or side_height < height - margin["t"] - 3 * LINE
    is_single_row = measure_legend(entries, FONT_SIZE, width - margin["r"])[1] < 2 * LINE
    if fits_beside and (has_sections or not (get_color_bars(traces) or (is_single_row and width < 50 * FONT_SIZE))):
        offset = _measure_margin_labels(layout) + 4
        margin["r"] = max(margin["r"], offset + side_width + 4)
        x = 1 + offset / max(width - left - margin["r"], 1)
        layout["legend"] |= {"orientation": "v", "x": x, "xanchor": "left", "y": 1, "yanchor": "top"}
        return side_height
    # With x < 0 and y > 1, Plotly lets the legend span the left margin too.
    x = -(left - PADDING) / max(width - left - margin["r"], 1)
    layout["legend"] |= {"orientation": "h", "x": x, "xanchor": "left", "y": 1.001, "yanchor": "bottom"}
    margin["t"] += measure_legend(entries, FONT_SIZE, width - margin["r"] - 4)[1] + title_height + 4
    return 0


def _compute_min_plot_size(traces: list[Spec], layout: Spec) -> tuple[float, float]:
    if dimensions := next((trace["dimensions"] for trace in traces if trace.get("type") == "splom"), None):
        # Each cell of a scatter matrix is as long as its axis title.
        cell_size = max(measure_text(dimension["label"], FONT_SIZE)[0] for dimension in dimensions) + 4
        return (cell_size * (len(dimensions) - 1),) * 2
    x_positions = [item.get("x") for item in layout.get("annotations", []) if item.get("xanchor") == "left"]
    if not get_map_content(layout) and len(set(x_positions)) < len(x_positions):
        # Labels that share an x are stacked at a fixed share of the height, which is smallest for `plot_paths`.
        is_in_margin = _measure_margin_labels(layout) > 0
        return MIN_PLOT_SIZE, (12 if is_in_margin else 24) * FONT_SIZE
    return MIN_PLOT_SIZE, MIN_PLOT_SIZE


def _measure_margin_labels(layout: Spec) -> float:
    """Return the width of the annotations that start at the right edge of the plot."""
    texts = [
        item["text"]
        for item in layout.get("annotations", [])
        if (item.get("xref"), item.get("x"), item.get("xanchor")) == ("paper", 1, "left")
    ]
    return max((measure_text(text, FONT_SIZE)[0] + 6 for text in texts), default=0)


def _get_tick_texts(layout: Spec, axis: str) -> list[str]:
    return list(layout.get(axis, {}).get("ticktext", ()))


def _measure_left_margin(layout: Spec) -> float:
    if texts := _get_tick_texts(layout, "yaxis"):
        return max(measure_text(text, FONT_SIZE)[0] for text in texts) + PADDING + TICK_PADDING
    return measure_text("−0.5" if get_map_content(layout) else "−0.005", FONT_SIZE)[0] + LINE + 19


def _layout_x_axis(layout: Spec, plot_width: float) -> tuple[float, float]:
    """Wrap the title and rotate named ticks as needed. Return the heights needed above and below the plot."""
    axis = layout.setdefault("xaxis", {})
    tick_height = LINE
    if texts := _get_tick_texts(layout, "xaxis"):
        tick_width = max(measure_text(text, FONT_SIZE)[0] for text in texts) + 6
        is_vertical = tick_width * len(texts) > plot_width
        axis["tickangle"], tick_height = (-90, tick_width) if is_vertical else (0, LINE)
    elif "tickvals" not in axis:
        axis.setdefault("nticks", max(int(plot_width / (3.8 * FONT_SIZE)), 3))
    title_height = _wrap_axis_title(layout, "xaxis", plot_width)
    return (tick_height + 4, PADDING) if axis.get("side") == "top" else (0, tick_height + title_height + 22)


def _wrap_axis_title(layout: Spec, axis: str, length: float) -> float:
    if thickness := _wrap_title(layout.get(axis, {}), length):
        layout[axis]["title"]["standoff"] = 6
    return thickness


def _wrap_title(owner: Spec, length: float) -> float:
    """Wrap the title of an axis or a color bar to `length`, and return its thickness."""
    if not (text := owner.get("title", {}).get("text")):
        return 0
    owner["title"]["text"] = wrap_text(text, length, FONT_SIZE)
    return measure_text(owner["title"]["text"], FONT_SIZE)[1]


def _drop_oversized_cell_texts(traces: list[Spec], cell_width: float) -> None:
    if cell_width < measure_text("-0.00*", FONT_SIZE)[0]:
        for trace in traces:
            if trace.get("type") == "heatmap":
                trace.pop("texttemplate", None)


def _build_size_error(dimension: str, length_mm: float, style: FigureStyle) -> DataError:
    return DataError(
        f"With {style.font_size_pt:g} pt text, this figure must be at least {math.ceil(length_mm)} mm {dimension}. "
        "Make it larger, or its text smaller."
    )
