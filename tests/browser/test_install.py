"""The installed package, run outside the checkout."""

import json
import shutil
import signal
import subprocess
import sys
import sysconfig
import tomllib
import venv

import psutil
import pytest

from tests.support.browser import ROOT, build_streamlit_command, run_server
from tests.support.tables import make_tracks


def run_command(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def get_listening_addresses(server):
    return {
        connection.laddr.ip
        for connection in psutil.Process(server.pid).net_connections()
        if connection.status == "LISTEN"
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_fits_and_serves(source, tmp_path, open_tab):
    source_directory, environment_directory = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(
        ROOT, source_directory, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__", "docs")
    )
    if source == "wheel":
        run_command(sys.executable, "-m", "build", "--no-isolation", "--wheel", cwd=source_directory)
        (requirement,) = (source_directory / "dist").iterdir()
    else:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            run_command("git", *step, cwd=source_directory)
        requirement = f"git+{source_directory.as_uri()}"
    # A .pth file exposes the current site-packages, which avoids downloading the dependencies.
    venv.create(environment_directory, symlinks=True)
    (site_packages,) = environment_directory.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run_command(
        environment_directory / "bin/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        requirement,
    )
    shutil.rmtree(source_directory)
    assert str(environment_directory) in run_command(
        environment_directory / "bin/python", "-c", "import pca_core; print(pca_core.__file__)", cwd=tmp_path
    )

    make_tracks().to_csv(tmp_path / "mine.csv", index=False)
    assert (
        json.loads(
            run_command(
                environment_directory / "bin/pca-lens", "fit", "mine.csv", "--json", "--report", "r.html", cwd=tmp_path
            )
        )["rows"]
        == 300
    )
    file_arguments = ["mine.csv"] * (source == "git")
    with run_server(
        [environment_directory / "bin/pca-lens", *file_arguments, "--no-browser", "--port", "{port}"], cwd=tmp_path
    ) as server:
        (tab := open_tab(url=server.url)).wait_for_text("mine.csv" if file_arguments else "Penguins")
        tab.close()
        assert get_listening_addresses(server) == {"127.0.0.1"}


def test_streamlit_run_binds_loopback_from_any_directory(tmp_path, open_tab):
    with run_server(build_streamlit_command(ROOT / "app.py"), cwd=tmp_path) as server:
        (tab := open_tab(url=server.url)).wait_for_text("PC1 alone holds")
        tab.close()
        assert get_listening_addresses(server) == {"127.0.0.1"}
    assert tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["browser"]["gatherUsageStats"] is False


@pytest.mark.skipif(sys.platform != "linux", reason="It replaces xdg-open")
def test_command_opens_browser_and_exits_cleanly_on_interrupt(tmp_path, open_tab, monkeypatch):
    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened.txt\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("DISPLAY", ":0")
    command = [sys.executable, "-c", "import sys; from pca_core.cli.main import main; sys.exit(main())"]
    with (tmp_path / "log.txt").open("w") as log, run_server([*command, "--port", "{port}"], log=log) as server:
        (tab := open_tab(url=server.url)).wait_for_text("PC1 alone holds")
        assert not tab.page.get_by_text("skills").count()
        tab.close()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert (tmp_path / "opened.txt").read_text().strip() == server.url
    assert server.url in (tmp_path / "log.txt").read_text()
