"""The Loadings page's choice of rotation, and its view of the rotated components."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from pages.ui import bindings, display, session
from pages.ui.workspace import Workspace
from pca_core.analysis import Analysis
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.diagnostics.adequacy import assess_adequacy
from pca_core.diagnostics.reliability import assess_reliability
from pca_core.exploration.composition import NOTABLE_LOADING
from pca_core.recipe import Recipe, Stage
from pca_core.reporting import questionnaire
from pca_core.reporting.component_table import build_component_table
from pca_core.reporting.glossary import explain_terms

NO_ROTATION = "none"
CLIPBOARD_SCRIPT = Path(__file__).with_name("clipboard.js").read_text(encoding="utf-8")


def choose_rotation(workspace: Workspace, name: str | None) -> None:
    """Turning rotation on also selects parallel analysis, unless a rule, count or threshold was ever chosen."""

    def update_recipe(recipe: Recipe) -> Recipe:
        steps = workspace.history.snapshots[: workspace.history.index + 1]
        choices = {(step.recipe.keep, step.recipe.variance) for step in steps if step.file.data is workspace.file.data}
        uses_parallel = name and not recipe.rotation and choices == {(Recipe.keep, Recipe.variance)}
        return replace(recipe, rotation=name, keep="parallel" if uses_parallel else recipe.keep)

    workspace.update_recipe(update_recipe)


def render_rotation_picker(result: Analysis) -> None:
    def set_rotation(name: str) -> None:
        choose_rotation(session.get_workspace(), None if name == NO_ROTATION else name)

    titles = {NO_ROTATION: "No rotation"} | {name: rotation.title for name, rotation in ROTATIONS.items()}
    binding = bindings.bind("rotation", result.recipe.rotation or NO_ROTATION, set_rotation)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Rotation",
            list(titles),
            format_func=titles.__getitem__,
            required=True,
            label_visibility="collapsed",
            **binding,
        )
        caption = explain_terms(result.recipe.rotation or "rotation")
        st.container().caption(f"{caption} {questionnaire.describe_rotated_count(result)}")


def render_sorted_table(result: Analysis) -> None:
    table_column, side_column = st.columns([3, 2], gap="large")
    with side_column:
        binding = bindings.bind_view("sorted_cutoff", NOTABLE_LOADING, is_continuous=True)
        cutoff = st.slider("Hide values below", 0.0, 1.0, step=0.05, width=200, **binding)
        display.render_heading("Do the columns belong together?", "KMO", "Bartlett’s test")
        with st.spinner("Checking the correlations…"):
            key = result.get_cache_key(Stage.FIT)
            adequacy = session.get_or_compute("adequacy", key, lambda: assess_adequacy(result))
        for paragraph in questionnaire.describe_adequacy(result, adequacy):
            display.render_text(paragraph)
        terms = ["pattern"] if result.components.is_oblique else []
        st.caption(explain_terms(*terms, "communality", "alpha"))
    with table_column:
        key = result.get_cache_key(Stage.ORIENTATION), cutoff
        table = session.get_or_compute(
            "sorted-table", key, lambda: build_component_table(result, assess_reliability(result, cutoff))
        )
        _render_copyable(table.format_html(), "Copy for Word")
        if result.components.is_oblique:
            _render_copyable(questionnaire.format_correlations_html(result), "Copy the correlations")
    display.render_script("clipboard", CLIPBOARD_SCRIPT)


def _render_copyable(content: str, label: str) -> None:
    """`content` and `label` are HTML, with users' text already escaped."""
    button = f'<button class="lens-copy">{label}</button><span class="lens-small" role="status"></span>'
    st.html(f'<div>{button}<div class="lens-paper">{content}</div></div>')
