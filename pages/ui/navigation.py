"""Page set-up and routing."""

import logging
from pathlib import Path

import streamlit as st

from pages.ui import bindings, browser_tab, display, downloads, session, uploader
from pca_core.errors import DataError

UI_DIRECTORY = Path(__file__).parent
PAGES = {
    "overview": "Overview",
    "data": "Data",
    "variance": "Variance",
    "loadings": "Loadings",
    "scores": "Scores",
    "outliers": "Outliers",
    "export": "Export",
    "learn": "Learn",
}


def run_page() -> None:
    st.set_page_config(page_title="PCA Lens", page_icon=str(UI_DIRECTORY / "icon.svg"), layout="wide")
    page = st.navigation(_create_pages(), position="top")
    st.logo(str(UI_DIRECTORY / "logo.svg"), icon_image=str(UI_DIRECTORY / "icon.svg"), size="large")
    st.html(UI_DIRECTORY / "style.css")
    if not session.connect():
        return
    if st.session_state.setdefault("page_title", page.title) != page.title:
        st.session_state.page_title, session.get_workspace().notice = page.title, ""
    commands, progress = st.container(key="script-commands"), st.container(key="download-progress")
    st.session_state.is_page_complete = False
    try:
        bindings.report_missed_changes()
        uploader.render_uploader()
        page.run()
        st.session_state.is_page_complete = True
    except DataError as error:
        display.render_text(str(error), "error")
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        display.render_text(
            "Something went wrong on this page. Your data is still loaded; the terminal has the details.", "error"
        )
    with progress:
        finished = downloads.collect_finished()
    with commands:
        browser_tab.send_commands(session.get_token(), finished, session.get_workspace().file_event_count)


def _create_pages() -> list[st.Page]:
    """The default page answers only at the root, so /overview needs a hidden duplicate."""
    paths = {name: UI_DIRECTORY.parent / f"{name}.py" for name in PAGES}
    return [
        st.Page(paths["overview"], title=PAGES["overview"], url_path="home", default=True),
        *(
            st.Page(paths[name], title=title, url_path=name, visibility="hidden" if name == "overview" else "visible")
            for name, title in PAGES.items()
        ),
    ]
