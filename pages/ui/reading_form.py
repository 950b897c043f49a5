"""The form that overrides a file's inferred read options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.ui import display, session
from pages.ui.state import InputFile
from pca_core.readers.encodings import OFFERED_ENCODINGS, preview_encodings
from pca_core.readers.formats.workbook import list_sheets
from pca_core.readers.options import DECIMALS, SEPARATORS, ReadOptions

FLAG_LABELS = {
    "keep_all_rows": "Keep every row, totals and footnotes too",
    "raw_values": "Keep stored values: percentages as fractions, codes instead of labels, no limits such as <2",
}


def get_encoding_labels(file: InputFile) -> dict[str, str]:
    """Label each encoding that can decode `file` with the column names as it would read them."""
    previews = session.get_or_compute("encodings", file, lambda: preview_encodings(file.data))
    return {encoding: f"{OFFERED_ENCODINGS[encoding]}: {preview}" for encoding, preview in previews.items()}


def render_reload_form() -> None:
    workspace, table = session.get_workspace(), session.get_analysis().table
    if (options := render_form(workspace.file, table.sheets, table.is_transposed)) is not None:
        workspace.reload_file(options)
        display.close_dialog()


def render_retry_form() -> None:
    workspace = session.get_workspace()
    if (file := workspace.rejected_file) is None:
        display.close_dialog()
    sheets = session.get_or_compute("sheets", file, lambda: list_sheets(file.data))
    if (options := render_form(file, sheets)) is not None:
        workspace.open_file(replace(file, options=options))
        display.close_dialog()


def render_form(file: InputFile, sheets: Sequence[str], is_transposed: bool = False) -> dict[str, Any] | None:
    """Return the reading options if the form was submitted. Empty fields are inferred."""
    values: dict[str, Any] = {"pivot": file.options.get("pivot")}
    initial_transpose = file.options.get("transpose", is_transposed)

    def render_choice(label: str, field: str, labels: Mapping[str, str], accepts_custom: bool = True) -> None:
        current = file.options.get(field)
        options = list(dict.fromkeys([*labels, *filter(None, [current])]))
        values[field] = st.selectbox(
            label,
            options,
            options.index(current) if current else None,
            format_func=lambda option: labels.get(option, str(option)),
            placeholder="Automatic",
            accept_new_options=accepts_custom,
        )

    with st.form(f"reading-{id(file)}", border=False):
        transpose = st.checkbox("Transpose: my samples are in columns", initial_transpose)
        values["transpose"] = file.options.get("transpose") if transpose == initial_transpose else transpose
        for field, label in FLAG_LABELS.items():
            values[field] = st.checkbox(label, bool(file.options.get(field)))
        left, right = st.columns(2)
        with left:
            render_choice("Separator", "separator", {name: name for name in SEPARATORS})
            render_choice("Decimal mark", "decimal", {name: name for name in DECIMALS}, accepts_custom=False)
            if sheets:
                render_choice("Sheet", "sheet", {name: name for name in sheets})
        with right:
            header_row = file.options.get("header_row")
            values["header_row"] = st.number_input(
                "Header row", 0, value=header_row, placeholder="Automatic", help="Counted from 1. Use 0 for no header."
            )
            render_choice("Encoding", "encoding", get_encoding_labels(file))
        if not st.form_submit_button("Read again", type="primary"):
            return None
    defaults = vars(ReadOptions())
    return {field: value for field, value in values.items() if value is not None and value is not defaults[field]}
