"""The table of columns, whose roles can be edited."""

import secrets
from functools import partial
from typing import Any, Literal

import streamlit as st

from pages.ui import display, session
from pca_core.analysis import Analysis
from pca_core.exploration.columns import tabulate_columns
from pca_core.exploration.roles import ROLES
from pca_core.recipe import Stage
from pca_core.reporting.glossary import explain_terms

create_number_column = partial(st.column_config.NumberColumn, format="%,.5g")
COLUMN_CONFIG: dict[str, Any] = {
    "_index": st.column_config.TextColumn("Column", width="medium"),
    "role": st.column_config.SelectboxColumn("Role", options=ROLES, required=True, width=130),
    "status": "In the fit",
    "blanks": create_number_column("Blanks", format="localized"),
    "low": create_number_column("Lowest", format="%,.10g"),
    "high": create_number_column("Highest", format="%,.10g"),
    "mean": create_number_column("Mean"),
    "std_dev": create_number_column("SD"),
    "scaled_mean": create_number_column("Mean, scaled", format="%.3f"),
    "scaled_std_dev": create_number_column("SD, scaled", format="%.3f"),
}


def render_columns(result: Analysis) -> None:
    table = session.get_or_compute("columns", result.get_cache_key(Stage.FIT), lambda: tabulate_columns(result))
    st.caption(
        "Double-click a role to change it. Measurements are fitted, labels colour and describe the rows, "
        "row names and the time identify them, and ignored columns are used nowhere."
    )
    height: Literal["content"] | int = "content" if len(table) <= 15 else 520
    st.data_editor(
        table,
        height=height,
        placeholder="",
        alt="columns",
        column_config=COLUMN_CONFIG,
        disabled=[name for name in COLUMN_CONFIG if name != "role"],
        key=_apply_edits(table["role"].tolist()),
    )
    st.caption(f"SD is the standard deviation, taken like the mean after every step. {explain_terms('standardise')}")
    display.render_learn_link("standardise", "Why standardise?")


def _apply_edits(roles: list[str]) -> str:
    """Request any new edit, and return the editor's key. A new key clears the edits that `roles` contradicts."""
    key, handled = st.session_state.setdefault("role_editor", ("roles", {}))
    edits = {row: edit["role"] for row, edit in st.session_state.get(key, {}).get("edited_rows", {}).items()}
    if new_edits := {row: role for row, role in edits.items() if handled.get(row) != role and row < len(roles)}:
        st.session_state.role_editor = key, handled | new_edits
        session.get_workspace().assign_roles(new_edits)
        st.rerun()
    if any(roles[row : row + 1] != [role] for row, role in handled.items()):
        st.session_state.role_editor = f"roles-{secrets.token_hex(4)}", {}
    return st.session_state.role_editor[0]
