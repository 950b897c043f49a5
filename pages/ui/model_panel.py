"""Save or reopen a model on the Export page, and score new rows on the Scores page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.ui import bindings, browser_tab, chart, controls, display, downloads, results, row_panels, selection, session
from pages.ui.state import InputFile
from pages.ui.workspace import OpenedModel
from pca_core.analysis import Analysis
from pca_core.api import apply_model
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.errors import DataError
from pca_core.exploration.maps import ScoreMap
from pca_core.model import Model, SavedView
from pca_core.plotting import row_figures
from pca_core.reporting import scripts
from pca_core.reporting.datasets import ExportOptions, write_dataset
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.outliers import summarize_outliers
from pca_core.sources.factory import open_file
from pca_core.utils.text import format_count, quote


def render_panel(result: Analysis) -> None:
    workspace = session.get_workspace()
    view = SavedView(workspace.view.label_column, results.get_color_cluster_count(), controls.get_map_axes(result))
    st.caption(f"{explain_terms('model')} To do that, go to Scores, Score new rows.")
    left, right = st.columns(2, border=True)
    with left:
        display.render_heading("Save")
        st.caption("A JSON file for `pca-lens apply` or Python. Upload it with its table to reopen this analysis.")
        downloads.render_button(
            "Download model", scripts.MODEL_FILE, lambda file: file.write(replace(result.model, view=view).to_json())
        )
    with right:
        display.render_heading("Open")
        if _render_model_picker("A saved model"):
            reopen_help = "Needs the table that it was fitted on to be loaded."
            st.button("Reopen its analysis", help=reopen_help, on_click=lambda: session.get_workspace().reopen_model())


def render_new_rows(result: Analysis) -> None:
    workspace = session.get_workspace()
    opened = workspace.opened_model
    st.caption("Put the rows of another file on the same axes, without refitting. It needs the same columns.")
    left, right = st.columns(2, gap="large")
    with left:
        label = f"New rows for the {'opened model' if opened else 'current analysis'}"
        st.file_uploader(label, **bindings.bind_uploader("rows-upload", lambda files: _set_new_rows(files[0])))
    with right:
        if _render_model_picker("A saved model to use instead (optional)"):
            st.button("Apply to the loaded table", on_click=lambda: _set_new_rows(session.get_workspace().file))
    if workspace.view.new_rows:
        _render_scored_rows(result, opened.model if opened else None, workspace.view.new_rows)


def _render_model_picker(label: str) -> OpenedModel | None:
    binding = bindings.bind_uploader("model-upload", lambda files: session.get_workspace().open_model(files[0]))
    st.file_uploader(label, **binding)
    if opened := session.get_workspace().opened_model:
        size = f"{format_count(opened.model.kept, 'component')} of {format_count(len(opened.model.columns), 'column')}"
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(f"{quote(opened.name)}: {size}.", "small", "content")
            st.button(
                "Close it", type="tertiary", on_click=lambda: setattr(session.get_workspace(), "opened_model", None)
            )
    return opened


def _set_new_rows(file: InputFile) -> None:
    session.get_view().new_rows = file
    browser_tab.request_scroll(selection.DETAIL_PANEL_KEY)


def _render_scored_rows(result: Analysis, opened: Model | None, file: InputFile) -> None:
    def score_rows() -> OutlierReport:
        model = opened or result.model
        # New rows usually come from the same source as the old, so they need the same overrides.
        options = file.options or (opened.reading if opened else session.get_workspace().file.options)
        return OutlierReport(apply_model(model, open_file(file.data, is_sheet_inherited=True, **options)))

    with st.container(key=selection.DETAIL_PANEL_KEY):
        try:
            with st.spinner("Scoring the new rows…"):
                report = session.get_or_compute("applied", (opened or result, file), score_rows)
        except DataError as error:
            display.render_text(f"{quote(file.name)} could not be scored. {error}", "error")
            return
        applied = report.analysis
        rows = format_count(applied.used_rows.row_count, "row")
        display.render_text(f"{file.title}: {rows} on the model’s axes. {summarize_outliers(report)}", "lead")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        fitted_map = None if opened else ScoreMap(result, [1, 2])
        score_map = ScoreMap(applied, [1, 2], report.to_groups())
        chart.render_chart(row_figures.plot_new_rows(fitted_map, score_map), "new_rows")
    with right:
        row_panels.render_ranked_rows(report)
        write_scores = partial(write_dataset, applied, ExportOptions(flags=True), kind="csv")
        downloads.render_button("Download their scores", f"{file.stem}_scores.csv", write_scores)
    display.render_text(" ".join(applied.notes), "small")
