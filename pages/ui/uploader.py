"""The table's uploader. It belongs to no page, since a page's own widgets drop their upload when the page is left."""

import streamlit as st

from pages.ui import bindings, session
from pca_core.limits import MAX_BYTES


def render_uploader() -> None:
    st.sidebar.file_uploader(
        "Upload a table",
        accept_multiple_files=True,
        help=(
            "CSV and other text, Excel, ODS, Parquet, JSON, SPSS or Stata; also zipped. Add a sample sheet to label "
            "its rows, or its saved model to reopen an analysis. It stays on the machine that runs PCA Lens. "
            "For a file over "
            f"{MAX_BYTES / 1e9:g} GB, run `pca-lens fit FILE --stream --report report.html`."
        ),
        **bindings.bind_uploader("upload", lambda files: session.get_workspace().open_uploads(files)),
    )
