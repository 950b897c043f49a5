"""Render a figure to SVG, PNG or PDF with the optional kaleido package, in a browser that has no network access."""

import os
import re
import shutil
import struct
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

lazy import kaleido
lazy import plotly.graph_objects as go
lazy from choreographer.browsers import Chromium
lazy from choreographer.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

from pca_core.errors import DataError, make_missing_package_error
from pca_core.plotting.figure_style import MAX_PNG_SIDE, MM_PER_INCH, FigureStyle
lazy from pca_core.plotting.print_layout import build_print_figure

FORMATS = ("svg", "png", "pdf")
CSS_PIXELS_PER_INCH = 96
OFFLINE_FLAGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
PNG_HEADER_LENGTH = 33  # the signature and the IHDR chunk


def infer_figure_format(path: str | os.PathLike[str]) -> str:
    """Raise DataError if the suffix of `path` is not in FORMATS, or if kaleido is not installed."""
    if (file_format := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise DataError(f"Cannot write {path}: a figure is saved as .svg, .png or .pdf.")
    if not find_spec("kaleido"):
        raise make_missing_package_error("Saving a figure", "kaleido")
    return file_format


def render_figure(figure: go.Figure, file_format: str, style: FigureStyle) -> bytes:
    figure, width_mm, height_mm = build_print_figure(figure, style)
    width, height = figure.layout.width, figure.layout.height
    if file_format == "png" and style.count_png_pixels(max(width_mm, height_mm)) > MAX_PNG_SIDE:
        raise DataError(f"A PNG can have at most {MAX_PNG_SIDE:,} pixels a side. Lower dpi, or save an SVG or a PDF.")
    scales = {
        "svg": 1,
        # Plotly truncates the scaled width.
        "png": (style.count_png_pixels(width_mm) + 0.01) / width,
        "pdf": width_mm / MM_PER_INCH * CSS_PIXELS_PER_INCH / width,
    }
    data = _run_kaleido(figure, {"format": file_format, "width": width, "height": height, "scale": scales[file_format]})
    if file_format == "svg":
        size = f'width="{width_mm:g}mm" height="{height_mm:g}mm"'
        return re.sub(rb'width="[\d.]+" height="[\d.]+"', size.encode(), data, count=1)
    return _set_png_resolution(data, style.dpi) if file_format == "png" else data


def _run_kaleido(figure: go.Figure, options: dict[str, object]) -> bytes:
    class OfflineChromium(Chromium):
        def get_cli(self) -> Sequence[str]:
            return [*super().get_cli(), *OFFLINE_FLAGS]

    # Without a path, kaleido searches for Chrome and Edge too. By default it would load MathJax from a CDN.
    path = os.environ.get("BROWSER_PATH") or shutil.which("chromium")
    browser_options = {"mathjax": False, "path": path, "browser_cls": OfflineChromium}
    try:
        return kaleido.calc_fig_sync(figure.to_dict(), options, kopts=browser_options)
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError) as error:
        raise DataError(
            "Saving a figure needs Chrome or Chromium, and none could be started. "
            "Install one, or set BROWSER_PATH to its program file."
        ) from error


def _set_png_resolution(data: bytes, dpi: int) -> bytes:
    pixels_per_meter = round(dpi / MM_PER_INCH * 1000)
    chunk = b"pHYs" + struct.pack(">IIB", pixels_per_meter, pixels_per_meter, 1)
    framed_chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return data[:PNG_HEADER_LENGTH] + framed_chunk + data[PNG_HEADER_LENGTH:]
