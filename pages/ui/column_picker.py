"""Column selection forms that stay responsive with tens of thousands of columns. Each shows the columns in use."""

import streamlit as st

from pages.ui import bindings, display, session
from pca_core.analysis import Analysis
from pca_core.schema.selection import is_pattern
from pca_core.utils.text import format_count, join_quoted

# A multiselect slows down with every selected item.
MAX_LISTED_COLUMNS = 60


def render_button(result: Analysis) -> None:
    pipeline = result.components.pipeline
    used_count, category_count = len(pipeline.variable_indices), len(pipeline.category_blocks)
    label = f"Columns: {used_count - category_count:,} of {len(_list_numeric_names(result)):,} numeric"
    label += f", and {category_count:,} of categories" if category_count else ""
    display.render_dialog_button(label, "Choose columns", _render_dialog, width="stretch")


def _list_numeric_names(result: Analysis) -> list[str]:
    schema = result.schema
    if not schema.indicators:
        return schema.source.numeric_names
    return [name for name in result.table.all_names if schema[name].type == "number" and name not in schema.indicators]


def _render_dialog() -> None:
    result = session.get_analysis()
    forms = {"By name": _render_name_form, "By pattern": _render_pattern_form, "By range": _render_range_form}
    binding = bindings.bind_view("picker_mode", "By name")
    mode = st.segmented_control("Choose", list(forms), required=True, label_visibility="collapsed", **binding)
    with st.form(f"columns-{mode}-{hash(result.columns)}", border=False):
        columns, without = forms[mode](result)
        with st.container(horizontal=True):
            is_submitted = st.form_submit_button("Apply", type="primary")
            if st.form_submit_button("Use all measurements"):
                is_submitted, columns, without = True, None, []
    if is_submitted:
        session.change_recipe(columns=columns, without=without)
        display.close_dialog()


type ColumnChoice = tuple[list[str] | None, list[str]]


def _render_name_form(result: Analysis) -> ColumnChoice:
    names, recipe = _list_numeric_names(result), result.recipe
    used = [name for name in result.components.pipeline.table_columns if name not in result.schema.indicators]
    if len(used) <= MAX_LISTED_COLUMNS:
        return st.multiselect("Use these columns", names, default=used, placeholder="Type to search"), []
    _render_used_columns(result)
    selected = st.multiselect("Use these columns", names, placeholder="Type to search")
    options = list(dict.fromkeys([*names, *recipe.without]))
    without = st.multiselect("Or leave these out", options, recipe.without, placeholder="Type to search")
    return selected or (None if recipe.columns is None else list(recipe.columns)), without


def _render_pattern_form(result: Analysis) -> ColumnChoice:
    selectors = result.recipe.columns or ()
    is_current = not result.recipe.without and all(map(is_pattern, selectors))
    value = ", ".join(selectors) if is_current else ""
    pattern_help = "Separate several with commas. `*` stands for any text."
    text = st.text_input("Names that contain", value, placeholder="mean, std_*", help=pattern_help)
    _render_used_columns(result)
    parts = [part.strip() for part in text.split(",") if part.strip()]
    return [part if is_pattern(part) else f"*{part}*" for part in parts] or None, []


def _render_range_form(result: Analysis) -> ColumnChoice:
    numbers = [result.table.column_index[name] + 1 for name in result.components.pipeline.table_columns]
    column_count = len(result.table.all_names)
    left, right = st.columns(2, wrap=False)
    first = left.number_input("From column", 1, column_count, min(numbers))
    last = right.number_input("To column", 1, column_count, max(numbers))
    st.caption("Counted as in the file.")
    _render_used_columns(result)
    return [f"#{min(first, last)}:#{max(first, last)}"], []


def _render_used_columns(result: Analysis) -> None:
    count_text, names = format_count(len(result.columns), "column"), join_quoted(result.columns, 12)
    display.render_text(f"In use now, {count_text}: {names}.", "small")
