"""The dialogs of the steps that need several choices."""

from dataclasses import replace

import streamlit as st

from pages.ui import display, session
from pca_core.exploration.roles import list_distinct_values
from pca_core.preprocessing.conditions import COMPARISONS, LIST_OPERATORS, OPERATOR_PHRASES
from pca_core.preprocessing.ordinal import NON_ANSWERS
from pca_core.readers.pivot_suggestion import suggest_pivot
from pca_core.recipe import Recipe
from pca_core.schema.default_scales import find_table_scales
from pca_core.schema.selection import select_columns
from pca_core.utils.text import format_count, join_quoted, normalize_answer

MAX_OPTIONS = 2000


def render_condition_form() -> None:
    result = session.get_analysis()
    keys = result.schema.label_roles
    names = list(dict.fromkeys([*filter(None, [keys.time]), *keys.labels, *result.table.all_names[:MAX_OPTIONS]]))
    left, middle, right = st.columns([3, 2, 3])
    name = left.selectbox("Column", names)
    symbol = middle.selectbox("Condition", list(OPERATOR_PHRASES), format_func=OPERATOR_PHRASES.__getitem__)
    values = session.get_or_compute("distinct", name, lambda: list_distinct_values(result, name))
    value: list[str] | str | None
    if symbol in LIST_OPERATORS:
        value = right.multiselect("Values", values, accept_new_options=not values)
    elif values and symbol not in COMPARISONS:
        value = right.selectbox("Value", values, index=None)
    else:
        value = right.text_input("Value").strip()
    # A text input reports its value only when it loses the focus, so the button cannot wait for one.
    if st.button("Apply", type="primary") and value:
        condition = name, symbol, value
        session.get_workspace().update_recipe(lambda recipe: replace(recipe, where=[*recipe.where, condition]))
        display.close_dialog()


def render_pivot_form() -> None:
    result = session.get_analysis()
    names = result.table.all_names[:MAX_OPTIONS]
    row, column, value = suggest_pivot(result.table.frame) or ((), None, None)
    with st.form("pivot", border=False):
        rows = st.multiselect("One row for each", names, [row] if isinstance(row, str) else row)
        column = st.selectbox("One column for each", names, names.index(column) if column else None)
        value = st.selectbox("Values from", names, names.index(value) if value else None)
        if st.form_submit_button("Apply", type="primary") and rows and column and value:
            session.change_reading(pivot=(tuple(rows), column, value), transpose=None)
            display.close_dialog()


def render_ordinal_form() -> None:
    result = session.get_analysis()
    table = result.table
    text_names = [name for name in table.all_names if name not in table.numeric_index][:MAX_OPTIONS]
    recognized = session.get_or_compute("scales", None, lambda: find_table_scales(table))
    scored = _expand_scales(result.recipe, table.all_names)
    if unscored := {name: scale for name, scale in recognized.items() if name not in scored}:
        display.render_text(f"On a standard scale, and not scored yet: {join_quoted(unscored)}.")
        if st.button(f"Score {format_count(len(unscored), 'column')}"):
            _set_scales(scored | unscored, [])
    names = st.multiselect("Columns that share a scale", text_names)
    known = next((scale for name in names if (scale := scored.get(name) or recognized.get(name))), ())
    answers = {normalize_answer(text): text for text in [*list_distinct_values(result, *names), *known]}
    options = [text for answer, text in answers.items() if answer not in NON_ANSWERS or text in known]
    levels = st.multiselect("Their answers, picked from lowest to highest", options, known, accept_new_options=True)
    with st.container(horizontal=True):
        if st.button("Apply", type="primary", disabled=not names or len(levels) < 2):
            _set_scales(scored | dict.fromkeys(names, tuple(levels)), [])
        if (removed := [name for name in names or scored if name in scored]) and st.button("Leave as text"):
            _set_scales({name: scale for name, scale in scored.items() if name not in removed}, removed)


def _expand_scales(recipe: Recipe, names: list[str]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(scale) for key, scale in dict(recipe.ordinal).items() for name in select_columns([key], names)}


def _set_scales(scales: dict[str, tuple[str, ...]], removed: list[str]) -> None:
    """A `removed` column is listed in `without`, or the generated script would score it again."""
    recipe = session.get_workspace().recipe
    added = [name for name in scales if name not in dict(recipe.ordinal)]
    without = [*(name for name in recipe.without if name not in added), *removed]
    session.change_recipe(ordinal=scales, without=without, columns=recipe.columns and (*recipe.columns, *added))
    display.close_dialog()
