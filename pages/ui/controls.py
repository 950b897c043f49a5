"""Widgets that several pages use."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.ui import bindings, display, session
from pca_core.analysis import Analysis
from pca_core.exploration.grouping import MAX_CLUSTERS
from pca_core.exploration.rows import exclude_rows
from pca_core.notes import Note

AXIS_LABELS = {"axis_x": "Across", "axis_y": "Up", "axis_z": "Depth"}


def render_component_picker(
    label: str, field: str, result: Analysis, default: int, excluded: tuple[int, ...] = (), width: int | None = None
) -> int:
    """Offer any component, kept or not, except those in `excluded`."""
    numbers = [number for number in range(1, result.available_count + 1) if number not in excluded]
    names = dict(zip(numbers, result.components.get_names(numbers), strict=True))
    binding = bindings.bind_view(field, default if default in names else numbers[0], names.__contains__)
    return st.selectbox(label, numbers, format_func=names.__getitem__, width=width or "stretch", **binding)


def render_axis_pickers(result: Analysis, axis_count: int) -> list[int]:
    axes: list[int] = []
    for default, (field, label) in enumerate(list(AXIS_LABELS.items())[:axis_count], 1):
        axes.append(render_component_picker(label, field, result, default, tuple(axes), width=130))
    return axes


def get_map_axes(result: Analysis) -> list[int]:
    """Return the two components that the map shows."""
    view = session.get_view()
    axis_x = view.axis_x if view.axis_x <= result.available_count else 1
    return [axis_x, next(number for number in (view.axis_y, 2, 1) if axis_x != number <= result.available_count)]


def render_note(note: Note, style: display.TextStyle = "note") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        display.render_text(note, style)
        for action in note.actions:
            on_click = partial(session.change_recipe, **action.changes)
            st.button(action.label, key=f"guarded-{hash(note)}-{action.label}", on_click=on_click)


def render_cluster_count(default: int, **options: Any) -> int:
    return st.number_input("Clusters", 2, MAX_CLUSTERS, **options, **bindings.bind_view("cluster_count", default))


def render_exclusion_button(
    label: str,
    result: Analysis,
    rows: Any,
    invert: bool = False,
    on_click: Callable[[], object] | None = None,
    help: str | None = None,
) -> None:
    """Exclude the used `rows`, or with `invert` all others. A click on a button rendered for other rows is ignored."""
    digest = hash((result.fit, rows.tobytes()))
    if st.button(label, key=f"guarded-{label}-{digest}", help=help):
        session.change_recipe(exclude=exclude_rows(result, rows, invert).exclude)
        if on_click:
            on_click()
        st.rerun()
