"""The "Save figure" dialog. The server lays the figure out, and the browser makes the files."""

from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pages.ui import display, session
from pca_core.errors import DataError
from pca_core.plotting.figure_style import BACKGROUNDS, LIMITS, MAX_PNG_SIDE, PALETTES, SIZE_PRESETS, FigureStyle
from pca_core.plotting.print_layout import MAX_TITLE_LENGTH, build_print_figure

TITLE = "Save figure"


def request_dialog(name: str) -> None:
    st.session_state.open_dialog = (TITLE, name)


def render_requested_dialog(figure: go.Figure, name: str, version: int, file_name: str) -> None:
    """Show the dialog if it was requested for the chart `name`. `version` identifies the content of `figure`."""
    if st.session_state.get("open_dialog") == (TITLE, name):
        # The dialog is a fragment, so it gets a cache key and not the figure, which holds the table's rows.
        session.get_or_compute("saved_figure", version, lambda: figure)
        dialog = st.dialog(TITLE, width="large", on_dismiss=lambda: st.session_state.pop("open_dialog", None))
        dialog(_render_content)(version, file_name)


def _render_content(version: int, file_name: str) -> None:
    if (figure := session.get_or_compute("saved_figure", version, lambda: None)) is None:
        display.close_dialog()
    control_column, preview_column = st.columns([2, 3], gap="medium")
    with control_column:
        style = _render_controls(bool(figure.layout.showlegend))
    with preview_column:
        try:
            printed, width_mm, height_mm = build_print_figure(figure, style)
        except DataError as error:
            display.render_text(str(error), "notice")
            return
        pixels = [style.count_png_pixels(length) for length in (width_mm, height_mm)]
        png_note = f"The PNG has {pixels[0]:,} × {pixels[1]:,} pixels."
        if max(pixels) > MAX_PNG_SIDE:
            pixels, png_note = [], "That is too large for a PNG at this resolution."
        data = {
            "figure": printed.to_json(validate=False),
            "sizeMm": [width_mm, height_mm],
            "pngSize": pixels,
            "dpi": style.dpi,
            "fileName": file_name,
            "caption": f"{width_mm:g} × {height_mm:g} mm, with {style.font_size_pt:g} pt text. {png_note}",
        }
        _get_component()(key="figure-preview", data=data)


def _render_controls(has_legend: bool) -> FigureStyle:
    preset_name = st.segmented_control("Size", list(SIZE_PRESETS), default="Two columns", required=True)
    preset = SIZE_PRESETS[preset_name]

    def render_number(label: str, field: str, **options: Any) -> Any:
        low, high = map(float, LIMITS[field])
        default = getattr(preset, field)
        key = f"figure_{field}_{preset_name}"
        return st.number_input(label, low, high, default and float(default), 1.0, "%g", key, **options)

    with st.container(horizontal=True, wrap=False):
        width_mm = render_number("Width (mm)", "width_mm")
        height_mm = render_number("Height (mm)", "height_mm", placeholder="To fit")
        font_size_pt = render_number("Text (pt)", "font_size_pt")
    title = st.text_input("Title", max_chars=MAX_TITLE_LENGTH)
    with st.container(horizontal=True, wrap=False):
        palette = st.selectbox("Colours", list(PALETTES), format_func=str.capitalize)
        background = st.selectbox("Background", list(BACKGROUNDS), format_func=str.capitalize)
    dpi = st.segmented_control("PNG resolution (dpi)", [150, 300, 600], default=preset.dpi, required=True)
    legend = has_legend and st.checkbox("Legend", value=True)
    return FigureStyle(width_mm, height_mm, font_size_pt, dpi, title, legend, palette, background)


@cache
def _get_component() -> Any:
    path = Path(__file__)
    script, styles = (path.with_suffix(suffix).read_text() for suffix in (".js", ".css"))
    return st.components.v2.component("figure_preview", js=script, css=styles, isolate_styles=False)
