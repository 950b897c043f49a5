"""The Export page. Every download is built only when it is clicked."""

from dataclasses import replace
from functools import partial
from typing import BinaryIO

import streamlit as st

from pages.ui import bindings, controls, display, downloads, model_panel, results, session, sidebar
from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.reporting import scripts
from pca_core.reporting.datasets import ExportOptions, TableFormat, write_dataset
from pca_core.reporting.report import render_report
from pca_core.reporting.workbook import check_sheet_capacity, write_workbook

SLOW_WORKBOOK_CELLS = 2_000_000
TABLES = {"scores": "Scores", "rebuilt": "Rebuilt from the kept components"}
FORMATS: dict[TableFormat, str] = {"csv": "CSV", "parquet": "Parquet"}


def render_files(result: Analysis) -> None:
    workspace = session.get_workspace()
    stem, title, label = workspace.file.stem, workspace.file.title, results.get_labels(result)
    left, middle, right = st.columns(3, border=True)
    with left:
        display.render_heading("Report")
        st.caption("One HTML file for someone who has never heard of PCA. It opens offline and prints well.")
        rows_help = "The scatter holds each drawn row’s name, label and scores."
        with_rows = st.toggle("Include the rows", help=rows_help, **bindings.bind_view("report_includes_rows"))
        stability_future = results.submit_stability(result)

        def write_report(file: BinaryIO) -> None:
            stability = None if stability_future.cancelled() else stability_future.result()
            file.write(render_report(result, title, label=label, with_rows=with_rows, stability=stability))

        downloads.render_button("Download report", f"{stem}_report.html", write_report, is_primary=True)
    with middle:
        display.render_heading("Data")
        st.caption("Names and labels with the kept components, for every row in its order.")
        binding = bindings.bind_view("export_table")
        kind = st.radio("Table", list(TABLES), format_func=TABLES.__getitem__, label_visibility="collapsed", **binding)
        flags = st.toggle("Add outlier flags", **bindings.bind_view("export_flags"))
        cluster_count = None
        if st.toggle("Add clusters", **bindings.bind_view("export_clusters")):
            cluster_count = controls.render_cluster_count(results.get_cluster_suggestion(result).count)
        options = ExportOptions("scores" if kind == "scores" else "rebuilt", cluster_count, flags)
        with st.container(horizontal=True):
            for extension, name in FORMATS.items():
                write_file = partial(write_dataset, result, options, kind=extension)
                downloads.render_button(name, f"{stem}_{kind}.{extension}", write_file)
    with right:
        display.render_heading("Excel workbook")
        st.caption("Summary, loadings, weights, scores, notes, settings and any tests.")
        try:
            check_sheet_capacity(result)
        except DataError as error:
            display.render_text(str(error), "notice")
        else:
            write_file = partial(write_workbook, result, replace(options, kind="scores"), label=label)
            downloads.render_button("Download workbook", f"{stem}_pca.xlsx", write_file)
            if result.table.row_count * result.kept > SLOW_WORKBOOK_CELLS:
                st.caption("A workbook this large is slow to build. CSV takes seconds.")
    st.caption("To save a figure, hover over it on any page and click the camera in its toolbar.")


def render_code(result: Analysis) -> None:
    file = session.get_workspace().file
    options, sheet_name = result.source.reading_options, file.sheet.name if file.sheet else ""
    scripts_by_tool = {
        "PCA Lens": (scripts.render_pca_core_script(result, file.name, options, sheet_name), "py"),
        "scikit-learn": (scripts.render_sklearn_script(result), "py"),
        "R": (scripts.render_r_script(result), "R"),
    }
    binding = bindings.bind_view("script_tool", "PCA Lens")
    tool = st.segmented_control("Reproduce this analysis with", list(scripts_by_tool), required=True, **binding)
    script, extension = scripts_by_tool[tool]
    st.code(script, "python" if extension == "py" else "r", wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.render_button(
            "Download script", f"reproduce_pca.{extension}", lambda file: file.write(script.encode())
        )
        if tool == "PCA Lens":
            st.caption("Run it beside your original file.")
        else:
            write_prepared = partial(write_dataset, result, ExportOptions("prepared"), kind="csv")
            downloads.render_button("Download prepared table", scripts.PREPARED_FILE, write_prepared)
            st.caption("Run it beside the prepared table, which has been through every step but the scaling.")


def render_page() -> None:
    result = sidebar.open_page()
    display.render_title("Export")
    renderers = {"Files": render_files, "Model": model_panel.render_panel, "Code": render_code}
    display.render_views(result, "export_view", renderers)


render_page()
