"""The control of each preparation step."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from pages.ui import bindings, display, reading_form, session, step_forms
from pca_core.analysis import Analysis
from pca_core.preprocessing.derivative import DerivativeStep
from pca_core.preprocessing.difference import DIFFERENCES
from pca_core.preprocessing.imputation import IMPUTERS
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.normalization import NORMALIZATIONS
from pca_core.preprocessing.scaling import SCALINGS

MAX_OPTIONS = 2000
SELECT_WIDTH, NUMBER_WIDTH = 220, 170


def _change_field(field: str, value: object) -> None:
    session.change_recipe(**{field: value})


def _bind_field(field: str, name: str = "") -> bindings.WidgetArguments:
    return bindings.bind(name or field, getattr(session.get_workspace().recipe, field), partial(_change_field, field))


def _render_optional_method(label: str, field: str, methods: Mapping[str, Any]) -> None:
    """The field is None until a key of the registry `methods` is chosen."""
    st.selectbox(
        label,
        list(methods),
        index=None,
        format_func=lambda name: methods[name].title,
        placeholder="None",
        label_visibility="collapsed",
        width=SELECT_WIDTH,
        **_bind_field(field),
    )
    if not getattr(session.get_workspace().recipe, field):
        st.caption("", help="  \n".join(f"**{method.title}** {method.help}." for method in methods.values()), width=20)


def _render_number(label: str, field: str, minimum: float, name: str = "", **options: Any) -> None:
    """An empty input stands for None."""
    st.number_input(label, minimum, value=None, width=NUMBER_WIDTH, **options, **_bind_field(field, name))


def _render_pseudocount(step_name: str) -> None:
    _render_number(
        "Pseudocount", "pseudocount", 0.0, f"pseudocount-{step_name}", format="%g", step=1.0, placeholder="Auto"
    )


def render_reading(_: Analysis) -> None:
    display.render_dialog_button("Read it differently", "How to read the file", reading_form.render_reload_form)


def render_transposition(result: Analysis) -> None:
    binding = bindings.bind(
        "transpose", result.table.is_transposed, lambda is_on: session.change_reading(transpose=is_on)
    )
    st.toggle("My samples are in columns", **binding)


def render_pivot(result: Analysis) -> None:
    if "pivot" in result.table.reading_options:
        st.button("Keep it long", on_click=partial(session.change_reading, pivot=None))
    else:
        display.render_dialog_button("Make it wide", "Long to wide", step_forms.render_pivot_form)


def render_sheet(_: Analysis) -> None:
    if session.get_workspace().file.sheet:
        st.button("Remove the sheet", on_click=lambda: session.get_workspace().set_sheet(None))
    else:
        binding = bindings.bind_uploader("sheet-upload", lambda files: session.get_workspace().set_sheet(files[0]))
        st.file_uploader("A sample sheet", label_visibility="collapsed", **binding)


def render_conditions(result: Analysis) -> None:
    display.render_dialog_button("Add a condition", "Use only the rows where…", step_forms.render_condition_form)
    if conditions := result.recipe.where:
        label = "Use all rows" if len(conditions) == 1 else "Remove the last"
        st.button(label, on_click=partial(session.change_recipe, where=conditions[:-1]))


def render_ordinal(_: Analysis) -> None:
    display.render_dialog_button("Order answers", "Ordered answers", step_forms.render_ordinal_form)


def render_categories(result: Analysis) -> None:
    selected = list(result.schema.indicators)
    names = list(dict.fromkeys([*selected, *result.schema.label_roles.labels]))
    binding = bindings.bind("categorical", selected, _set_categories)
    st.multiselect("Categories", names, placeholder="None", label_visibility="collapsed", **binding)


def _set_categories(names: list[str]) -> None:
    recipe = session.get_workspace().recipe
    without = [name for name in recipe.without if name not in names]
    columns = recipe.columns and [name for name in recipe.columns if name not in recipe.categorical]
    session.change_recipe(categorical=names, without=without, columns=columns)


def render_normalization(result: Analysis) -> None:
    _render_optional_method("Normalisation", "normalization", NORMALIZATIONS)
    # A zero is refused under CLR, so the pseudocount must be within reach beforehand.
    if result.recipe.normalization == "clr" or "pseudocount" in session.get_workspace().error:
        _render_pseudocount("clr")


def render_log(result: Analysis) -> None:
    pipeline, logs_all = result.components.pipeline, "*" in result.recipe.log
    binding = bindings.bind("log-all", logs_all, lambda is_on: session.change_recipe(log=["*"] if is_on else ()))
    st.toggle("Every column", **binding)
    if not logs_all and len(names := pipeline.table_columns) <= MAX_OPTIONS:
        names = tuple(name for name in names if name not in result.schema.indicators)
        logged = [name for name in names if name in pipeline.get_step(LogStep).logged_names]
        binding = bindings.bind("log", logged, partial(_change_field, "log"))
        label, placeholder = "Take the log of these columns", "Or choose some"
        st.multiselect(
            label, names, placeholder=placeholder, label_visibility="collapsed", width=SELECT_WIDTH, **binding
        )
    if result.recipe.log:
        _render_pseudocount("log")


def render_derivative(result: Analysis) -> None:
    step = result.components.pipeline.find_step(DerivativeStep)
    window = result.recipe.smoothing_window

    def set_order(order: int | None) -> None:
        default = DerivativeStep.fit(0, None, column_count).window if order == 0 else None
        session.change_recipe(derivative=order or 0, smoothing_window=None if order is None else window or default)

    column_count = max(len(result.components.pipeline.input_columns), 3)
    st.selectbox(
        "Derivative",
        range(3),
        index=None,
        format_func=["Smooth only", "First", "Second"].__getitem__,
        placeholder="None",
        label_visibility="collapsed",
        width=SELECT_WIDTH,
        **bindings.bind("derivative", step and step.order, set_order),
    )
    if step:
        _render_number("Window, in columns", "smoothing_window", 3, step=2, placeholder=str(step.window))


def render_difference(_: Analysis) -> None:
    _render_optional_method("Changes over time", "difference", DIFFERENCES)


def render_selection(_: Analysis) -> None:
    _render_number("Most variable", "max_features", 2, step=100, placeholder="All", label_visibility="collapsed")


def _render_required_method(label: str, field: str, methods: Mapping[str, Any]) -> None:
    titles = {name: method.title for name, method in methods.items()}
    options: dict[str, Any] = {
        "format_func": titles.__getitem__,
        "label_visibility": "collapsed",
        "width": SELECT_WIDTH,
    }
    st.selectbox(label, list(titles), **options, **_bind_field(field))


def render_imputation(result: Analysis) -> None:
    _render_required_method("Blanks", "missing", IMPUTERS)
    if set(result.recipe.keep_codes) - {"*"} or result.recipe.missing_codes:
        reset_sentinels = partial(session.change_recipe, keep_codes=(), missing_codes=())
        st.button("Look for missing-value codes again", on_click=reset_sentinels)


def render_scaling(_: Analysis) -> None:
    _render_required_method("Scaling", "scaling", SCALINGS)
