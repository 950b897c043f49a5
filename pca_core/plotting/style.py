"""Shared colors and layout helpers. Every color is legible in the light and dark themes."""

from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
lazy import plotly.graph_objects as go

from pca_core.utils.text import format_percent, shorten_name, shorten_names

type Spec = dict[str, Any]

# The first six are Okabe-Ito colorblind-safe hues. Later entries also differ in marker symbol.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#1479b8", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#8a63d2", "#999933", "#aa4499", "#44aa99", "#b5835a", "#ee6677")
SYMBOLS = ("circle",) * 6 + ("diamond",) * 3 + ("square",) * 3
GRAY, TRANSLUCENT_GRAY = "#8a929c", "rgba(138,146,156,0.35)"
POSITIVE_RGB, NEGATIVE_RGB = "20,121,184", "213,94,0"
DIVERGING = [
    [0, f"rgba({NEGATIVE_RGB},0.9)"],
    [0.5, f"rgba({NEGATIVE_RGB},0)"],
    [0.5, f"rgba({POSITIVE_RGB},0)"],
    [1, f"rgba({POSITIVE_RGB},0.9)"],
]
SEQUENTIAL = [[0, f"rgba({POSITIVE_RGB},0)"], [1, f"rgba({POSITIVE_RGB},0.9)"]]
# Plotly redraws a figure whenever it widens a margin, so these reserve space for the axes and a legend.
MARGIN_WITH_LEGEND = {"l": 76, "r": 22, "t": 62, "b": 62}
MARGIN_WITHOUT_LEGEND = MARGIN_WITH_LEGEND | {"t": 30}
COLOR_BAR_WIDTH, CHARACTER_WIDTH = 120, 6
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;"})
_WEBGL_ESCAPES = str.maketrans({"<": "<\N{ZERO WIDTH SPACE}", ">": "\N{ZERO WIDTH SPACE}>", "\n": " "})


def escape_plotly_text(text: object, max_length: int = 80) -> str:
    """Shorten `text` to `max_length` and escape what Plotly interprets: tags, entities, %{...} and $...$."""
    return shorten_name(str(text), max_length).translate(_ENTITIES).replace("$", "&#36;")


def escape_webgl_text(text: object, max_length: int = 80) -> str:
    """Like `escape_plotly_text`, for the axis titles and text labels of a 3D scene; its hover labels are SVG.

    WebGL text decodes no entities and no $...$, but interprets <br>, <b>, <i>, <sub> and <sup>, and drops newlines.
    Zero-width spaces inside the angle brackets keep a tag literal.
    """
    return shorten_name(str(text), max_length).translate(_WEBGL_ESCAPES)


def build_figure(traces: Sequence[Spec], height: int, **layout: Any) -> go.Figure:
    """Build a figure without Plotly's validation, which is slower than rendering. The tests validate instead."""
    base = {"height": height, "margin": MARGIN_WITHOUT_LEGEND, "showlegend": False}
    # The host page supplies the template, so skip loading and copying Plotly's default.
    base["template"] = {"layout": {}}
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, **layout.get(axis, {})}
    return go.Figure(list(traces), {**base, **layout}, _validate=False)


def build_axis(title: str, **axis: Any) -> Spec:
    return {"title": {"text": title}, **axis}


def format_component_title(name: str, share: float, escape: Callable[[str], str] = escape_plotly_text) -> str:
    return f"{escape(name)} ({format_percent(share)})"


def build_named_ticks(names: Iterable[object], max_length: int = 32, **axis: Any) -> Spec:
    """Label positions 0, 1, ... with `names`. A category axis would merge names that are equal once truncated."""
    texts = [escape_plotly_text(name, max_length) for name in shorten_names(list(map(str, names)), max_length)]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "ticklabeloverflow": "allow",  # the margin grows to fit; overflow checks dominate heatmap render time
        "showgrid": False,
        "zeroline": False,
        **axis,
    }


def estimate_label_width(names: Iterable[object], max_length: int = 32) -> int:
    """Overestimate the pixel width of the longest of `names`. Plotly widens a margin that is still too small."""
    return CHARACTER_WIDTH * min(max((len(str(name)) for name in names), default=0), max_length) + 28


def to_compact_array(values: Any) -> np.ndarray:
    """Convert `values` to float32, or to float64 if float32 would overflow or underflow."""
    values = np.asarray(values, float)
    magnitude = np.abs(values[np.isfinite(values)]).max(initial=0)
    return values.astype(np.float32) if 1e-20 < magnitude < 1e30 else values


def spread_labels(targets: np.ndarray, gap: float) -> np.ndarray:
    """Return the positions closest to `targets` that are at least `gap` apart."""
    order = np.argsort(targets)
    offsets = gap * np.arange(len(targets))
    # Without `offsets` this is isotonic regression, solved by pooling adjacent violators.
    pools: list[list[float]] = []
    for target in targets[order] - offsets:
        pools.append([target])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    positions = np.empty(len(targets))
    positions[order] = np.array([np.mean(pool) for pool in pools for _ in pool]) + offsets
    return positions


def read_toolbar_script() -> str:
    """Return JavaScript that defines `plotConfig`, whose toolbar saves a figure as PNG or SVG."""
    return files(__package__).joinpath("toolbar.js").read_text()
