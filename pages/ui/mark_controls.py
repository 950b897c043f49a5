"""The pickers for the shape and the size of the map's points."""

import streamlit as st

from pages.ui import bindings
from pca_core.analysis import Analysis
from pca_core.exploration.marks import MAX_SHAPES

MAX_OPTIONS = 2000


def render_mark_pickers(result: Analysis) -> tuple[str | None, str | None]:
    """Return the names of the shape column and the size column."""
    shape_columns = result.schema.label_roles.labels
    shape_help = f"Up to {MAX_SHAPES} categories get a shape of their own, and the rest share one."
    size_help = "A larger number gets a larger point, and a blank a hollow one."
    ignored = result.schema.key_choices.ignored
    size_columns = [name for name in result.table.numeric_names[:MAX_OPTIONS] if name not in ignored]
    return (
        _render_picker("Shape by", "shape_column", shape_columns, "One shape", shape_help),
        _render_picker("Size by", "size_column", size_columns, "One size", size_help),
    )


def _render_picker(label: str, field: str, names: list[str], placeholder: str, help: str) -> str | None:
    if not names:
        return None
    binding = bindings.bind_view(field, None, names.__contains__)
    return st.selectbox(label, names, index=None, placeholder=placeholder, help=help, **binding)
