"""Per-point marker symbols and sizes, with their hover text and legend entries."""

import numpy as np

from pca_core.exploration.labels import BLANK, NO_COLOR, Groups
from pca_core.exploration.maps import PlottedRows
from pca_core.exploration.marks import Sizes
from pca_core.plotting.style import GRAY, Spec, escape_plotly_text
from pca_core.stats.arrays import Floats, Indices

SHAPE_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "star")
OTHER_SYMBOL, BLANK_SYMBOL = "bowtie", "hourglass"
TRANSPARENT = "rgba(0,0,0,0)"
# In pixels. Plotly draws no legend marker above 16.
MIN_DIAMETER, MAX_DIAMETER, BLANK_DIAMETER, LEGEND_DIAMETER = 5, 16, 7, 10

type LegendEntry = tuple[str, Spec]  # unescaped text, and a marker


def build_marker_arrays(plotted: PlottedRows, rows: Indices, symbol: str) -> Spec:
    """Return the marker properties of `rows`. `symbol` applies if there are no shapes. A blank size is hollow."""
    marker: Spec = {}
    symbols = np.full(len(rows), symbol, object)
    if shapes := plotted.shapes:
        symbols = np.array(_get_symbols(shapes), object)[shapes.codes[rows]]
    if sizes := plotted.sizes:
        symbols[np.isnan(sizes.values[rows])] += "-open"
        marker = {"size": compute_diameters(sizes, sizes.values[rows]), "line": {"width": 1, "color": TRANSPARENT}}
    return marker | {"symbol": symbols[0] if len(set(symbols)) == 1 else symbols.tolist()}


def format_hover_texts(plotted: PlottedRows, rows: Indices) -> list[str]:
    texts = np.full(len(rows), "", object)
    if shapes := plotted.shapes:
        lines = [f"<br>{escape_plotly_text(shapes.name, 30)}: {escape_plotly_text(name, 30)}" for name in shapes.names]
        texts += np.array(lines, object)[shapes.codes[rows]]
    if sizes := plotted.sizes:
        title = escape_plotly_text(sizes.name, 30)
        texts += np.array([f"<br>{title}: {_format_value(value)}" for value in sizes.values[rows].tolist()], object)
    return texts.tolist()


def compute_diameters(sizes: Sizes, values: Floats) -> Floats:
    """The marker area is linear in `values` between `sizes.low` and `sizes.high`."""
    areas = np.interp(values, [sizes.low, sizes.high], [MIN_DIAMETER**2, MAX_DIAMETER**2])
    diameters = np.sqrt(areas).round(1) if sizes.low < sizes.high else LEGEND_DIAMETER
    return np.where(np.isnan(values), BLANK_DIAMETER, diameters)


def list_legend_sections(plotted: PlottedRows) -> list[tuple[str, list[LegendEntry]]]:
    """Return the column name and the entries for the shapes, and for the sizes."""
    sections = []
    if shapes := plotted.shapes:
        symbols, marker = _get_symbols(shapes), {"color": GRAY, "size": LEGEND_DIAMETER}
        entries = [(shapes.names[code], marker | {"symbol": symbols[code]}) for code in np.unique(shapes.codes)]
        sections.append((shapes.name, entries))
    if plotted.sizes:
        sections.append((plotted.sizes.name, _list_size_entries(plotted.sizes)))
    return sections


def _list_size_entries(sizes: Sizes) -> list[LegendEntry]:
    entries: list[LegendEntry] = []
    if not (is_blank := np.isnan(sizes.values)).all():
        values = np.unique([sizes.low, sizes.low / 2 + sizes.high / 2, sizes.high])
        texts = [_format_value(value) for value in values.tolist()]
        texts[0] += " or less" if (sizes.values < sizes.low).any() else ""
        texts[-1] += " or more" if (sizes.values > sizes.high).any() else ""
        markers = [{"color": GRAY, "size": diameter} for diameter in compute_diameters(sizes, values).tolist()]
        entries += zip(texts, markers, strict=True)
    if is_blank.any():
        entries.append((BLANK, {"color": GRAY, "size": BLANK_DIAMETER, "symbol": "circle-open"}))
    return entries


def _get_symbols(shapes: Groups) -> list[str]:
    return [
        SHAPE_SYMBOLS[index] if index != NO_COLOR else BLANK_SYMBOL if name.startswith(BLANK) else OTHER_SYMBOL
        for name, index in zip(shapes.names, shapes.colors, strict=True)
    ]


def _format_value(value: float) -> str:
    if np.isnan(value):
        return BLANK
    if 1e3 <= abs(value) < 1e15:
        return f"{value:.0f}" if abs(value) < 1e4 else f"{value:,.0f}"
    return f"{value:.4g}"
