"""Run the named suites, or all of them, and print their results as Markdown."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.inputs import Inputs

SUITES = (
    "fit",
    "read",
    "features",
    "groups",
    "categories",
    "calls",
    "growth",
    "commands",
    "interfaces",
    "preparation",
    "robust",
    "stream",
    "startup",
    "dashboard",
    "clicks",
    "load",
    "calibration",
)
LIBRARIES = ("numpy", "pandas", "polars", "scikit-learn", "streamlit", "plotly")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--files", nargs="+", type=Path, default=[], help="additional input files to benchmark")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="cache the generated input files here")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(unknown)}")
    memory_gb = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory_gb:.0f} GB, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = (arguments.keep or Path(temporary_directory)).absolute()
        inputs = Inputs(directory, [path.absolute() for path in arguments.files])
        for name in arguments.suites or SUITES:
            print(f"\n## {name}", flush=True)
            import_module(f"benchmarks.{name}").run_suite(inputs)


if __name__ == "__main__":
    main()
