"""Plotly figures on a page.

`st.plotly_chart` discards its plot when the figure changes, reinitializes WebGL and draws twice. This component
keeps the plot and draws once, which is several times faster. For a lasso it sends only the outline.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

import plotly.graph_objects as go
import streamlit as st
from streamlit.components.v1 import declare_component

from pages.ui import save_dialog, session
from pca_core.plotting.map_layout import compute_responsive_layouts
from pca_core.plotting.style import read_toolbar_script

type InteractionMode = Literal["plain", "points", "outlines", "lesson"]

MIN_OUTLINES_HEIGHT = 330  # as .lens-outlines in style.css


class Selection(NamedTuple):
    outlines: list[list[tuple[float, float]]]  # lassos and boxes, in the figure's own coordinates
    rows: list[int]  # the 0-based indices of the clicked table rows, if there are no outlines


def render_chart(
    figure: go.Figure,
    name: str,
    mode: InteractionMode = "plain",
    on_select: Callable[[Selection], object] | None = None,
    revision: int = 0,
    selected: Sequence[int] = (),
) -> None:
    """`name` is the chart's key and part of its file name.

    A new figure or `revision` clears the previous selection outline, and highlights the `selected` row numbers.
    """
    spec = figure.to_json(validate=False)
    digest = str(hash((spec, revision)))

    def report_selection() -> None:
        event = st.session_state[name]["selection"]
        # A browser that lags may still show another figure, whose coordinates mean something else.
        if on_select and event and event["digest"] == digest:
            on_select(Selection(event["outlines"], [number - 1 for number in event["rows"]]))

    height = figure.layout.height
    min_height = MIN_OUTLINES_HEIGHT if mode == "outlines" else None
    layouts = session.get_or_compute(
        f"{name}_layouts", hash(spec), lambda: compute_responsive_layouts(figure, min_height)
    )
    data = {
        "figure": spec,
        "layouts": layouts,
        "digest": digest,
        "use": mode,
        "selected": selected,
        "height": height,
        "alt": name.replace("_", " "),
        "library": _get_library_url(),
    }
    _get_component()(
        key=name,
        data=data,
        height="content" if mode == "outlines" else height,
        on_selection_change=report_selection,
        on_save_change=partial(save_dialog.request_dialog, name),
    )
    save_dialog.render_requested_dialog(figure, name, hash(spec), f"{session.get_workspace().file.stem}_{name}")


@cache
def _get_component() -> Any:
    script = read_toolbar_script() + Path(__file__).with_suffix(".js").read_text()
    return st.components.v2.component("chart", js=script, isolate_styles=False)


@cache
def _get_library_url() -> str:
    """Streamlit serves the directory of a declared component, here the one with plotly.js that plotly.py ships."""
    component = declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{component.name}/plotly.min.js"
