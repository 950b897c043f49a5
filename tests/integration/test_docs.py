"""The documentation's examples run, and its link targets exist."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from tests.support.browser import ROOT

DOCUMENT_PATHS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def extract_commands(page):
    lines = "".join(extract_code_blocks(page, "sh")).splitlines()
    # --scheduler needs a running cluster; test_dask_cluster.py covers it with a local one.
    return [line for line in lines if re.match("pca-lens (fit|apply)", line) and "--scheduler" not in line]


def run_command(working_directory, *command):
    process = subprocess.run(command, cwd=working_directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in DOCUMENT_PATHS if extract_code_blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, checkout):
    run_command(checkout, sys.executable, "-c", "".join(extract_code_blocks(page, "python")))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(extract_commands, DOCUMENT_PATHS)), ids=lambda page: page.name)
def test_shell_examples_run(page, checkout):
    for line in extract_commands(page):
        run_command(checkout, Path(sys.executable).with_name("pca-lens"), *shlex.split(line, comments=True)[1:])


def test_example_page_runs(monkeypatch):
    (source,) = extract_code_blocks(ROOT / "docs/architecture.md", "py")
    # AppTest has no browser to present a token, and does not call `run_page`, which connects the session.
    monkeypatch.setattr("pages.ui.browser_tab.request_token", lambda: "")
    setup = "from pages.ui import session\nsession.connect()\n"
    page = AppTest.from_string(setup + source, default_timeout=60).run()
    assert not page.exception
    assert "High PC1 means" in page.get("html")[-1].proto.body


@pytest.mark.parametrize("page", DOCUMENT_PATHS, ids=lambda page: page.name)
def test_link_targets_exist(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
