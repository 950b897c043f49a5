"""The space that Plotly gives to a figure's legend and color bar."""

from collections.abc import Sequence

from pca_core.plotting.style import Spec
from pca_core.plotting.text_metrics import LINE_HEIGHT, measure_text

# In pixels: an entry's symbol with its padding.
SYMBOL_WIDTH = 45


def get_legend_entries(traces: Sequence[Spec], layout: Spec) -> list[str]:
    if not layout.get("showlegend"):
        return []
    shown = [trace for trace in traces if trace.get("showlegend", True) and trace.get("type") != "heatmap"]
    titles = {trace.get("legendgrouptitle", {}).get("text") for trace in shown}
    return [trace.get("name", "") for trace in shown] + sorted(filter(None, titles))


def get_color_bars(traces: Sequence[Spec]) -> list[Spec]:
    return [owner["colorbar"] for trace in traces for owner in (trace, trace.get("marker", {})) if "colorbar" in owner]


def measure_legend(entries: Sequence[str], font_size: float, max_width: float | None = None) -> tuple[float, float]:
    """Return the width and height of a vertical legend, or of a horizontal one that wraps at `max_width`."""
    if not entries:
        return 0, 0
    widths = [measure_text(entry, font_size)[0] + SYMBOL_WIDTH for entry in entries]
    if max_width is None:
        width, row_count = max(widths), len(entries)
    elif sum(widths) < max_width:
        width, row_count = sum(widths), 1
    else:
        width, row_count = max_width, -(-len(entries) // max(int(max_width // max(widths)), 1))
    return width, row_count * (max(LINE_HEIGHT * font_size, 16) + 3) + 10
