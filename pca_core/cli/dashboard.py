"""Start the dashboard."""

import json
import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

lazy import click
lazy from streamlit.web import cli

from pca_core.cli.arguments import parse_read_options
from pca_core.errors import DataError
from pca_core.samples import APP_DIRECTORY, START_VARIABLE


def launch_dashboard(arguments: Namespace) -> None:
    if arguments.file:
        path = Path(arguments.file).expanduser().absolute()
        if not path.is_file():
            raise DataError(f"Cannot open {arguments.file}: no such file. The commands are fit and apply; see --help.")
        sheet_path = arguments.metadata and str(Path(arguments.metadata).expanduser().absolute())
        os.environ[START_VARIABLE] = json.dumps([str(path), parse_read_options(arguments).to_overrides(), sheet_path])

    # Streamlit reads the rest of its settings, the loopback address among them, from beside app.py.
    flags = ["--server.headless=true"] if arguments.no_browser else []
    if arguments.port:
        flags.append(f"--server.port={arguments.port}")
    # Ctrl-C is the normal way to stop the server.
    with suppress(click.Abort):
        cli.main(["run", str(APP_DIRECTORY / "app.py"), *flags], prog_name="pca-lens", standalone_mode=False)
