"""The choices for a saved figure, and the light theme."""

import math
from dataclasses import dataclass

from pca_core.errors import DataError
from pca_core.plotting.style import PALETTE, Spec
from pca_core.plotting.text_metrics import FONT_FAMILY

MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
TEXT_COLOR, GRID_COLOR = "#222222", "#e6e6e6"
PALETTES = {
    "standard": PALETTE,
    # Paul Tol's muted scheme and ColorBrewer's Dark2, each extended to the length of PALETTE.
    "muted": (
        "#332288", "#cc6677", "#117733", "#ddcc77", "#88ccee", "#882255",
        "#44aa99", "#999933", "#aa4499", "#6699cc", "#661100", "#444444",
    ),
    "dark": (
        "#1b9e77", "#d95f02", "#7570b3", "#e7298a", "#66a61e", "#a6761d",
        "#e6ab02", "#444444", "#1f78b4", "#b2182b", "#542788", "#01665e",
    ),
}  # fmt: skip
BACKGROUNDS = {"white": "#ffffff", "transparent": "rgba(255,255,255,0)"}
LIMITS = {"width_mm": (30, 1000), "height_mm": (20, 1000), "font_size_pt": (4, 48), "dpi": (72, 1200)}
# Browsers return an empty image for a larger canvas.
MAX_PNG_SIDE = 16_000


@dataclass(frozen=True)
class FigureStyle:
    width_mm: float = 175
    height_mm: float | None = None  # None fits the content
    font_size_pt: float = 8
    dpi: int = 300  # of a PNG
    title: str = ""
    legend: bool = True
    palette: str = "standard"
    background: str = "white"

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            is_automatic = name == "height_mm" and value is None
            if not is_automatic and not (hasattr(value, "__float__") and low <= value <= high):
                raise DataError(f"{name} must be a number from {low} to {high}; got {value!r}.")
        for name, choices in (("palette", PALETTES), ("background", BACKGROUNDS)):
            if getattr(self, name) not in choices:
                raise DataError(f"{name} must be one of {', '.join(choices)}; got {getattr(self, name)!r}.")

    def count_png_pixels(self, length_mm: float) -> int:
        return math.floor(length_mm / MM_PER_INCH * self.dpi + 0.5)


SIZE_PRESETS = {
    "One column": FigureStyle(85, None, 7),
    "Two columns": FigureStyle(175, None, 8),
    "Slide": FigureStyle(254, 143, 12),
}


def build_light_template(font_size: float, background: str = "white") -> Spec:
    font = {"size": font_size}
    axis = {"gridcolor": GRID_COLOR, "zerolinecolor": GRID_COLOR, "automargin": True, "title": {"font": font}}
    color_bar = {"colorbar": {"outlinewidth": 0, "tickfont": font, "title": {"font": font}}}
    return {
        "data": {
            "heatmap": [color_bar | {"textfont": font | {"color": TEXT_COLOR}}],
            **{name: [{"marker": color_bar}] for name in ("scatter", "scattergl", "scatter3d", "splom")},
        },
        "layout": {
            "font": font | {"family": FONT_FAMILY, "color": TEXT_COLOR},
            "paper_bgcolor": BACKGROUNDS[background],
            "plot_bgcolor": BACKGROUNDS["transparent"],
            "xaxis": axis | {"showgrid": False, "zeroline": False},
            "yaxis": axis,
            "legend": {"bgcolor": BACKGROUNDS["transparent"], "title": {"font": font}},
        },
    }
