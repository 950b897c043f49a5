"""The wall time of each command, from process start to exit."""

import sys
from pathlib import Path
from statistics import median

from benchmarks.inputs import Inputs
from benchmarks.measure import measure_command, print_timing_table

EXECUTABLE = Path(sys.executable).with_name("pca-lens")
BASELINE_SCRIPT = """
import sys, pandas
from benchmarks.peers import compute_sklearn_scores
compute_sklearn_scores(pandas.read_csv(sys.argv[1]))
"""


def run_suite(inputs: Inputs) -> None:
    print_timing_table(
        "Command", {name: _measure_commands(path, inputs.directory) for name, path in inputs.ensure_csv_files().items()}
    )


def _measure_commands(path: Path, directory: Path) -> dict[str, float]:
    fit_command, model_path, scores_path = (EXECUTABLE, "fit", path), directory / "model.json", directory / "scores.csv"
    commands = {
        "A pandas and scikit-learn script": (sys.executable, "-c", BASELINE_SCRIPT, path),
        "`--help`": (EXECUTABLE, "--help"),
        "`fit`": fit_command,
        "`fit --scores`": (*fit_command, "--scores", scores_path),
        "`fit --report`": (*fit_command, "--report", directory / "report.html"),
        "`fit --model`": (*fit_command, "--model", model_path),
        "`fit --associations`": (*fit_command, "--associations"),
        "`fit --figure`": (*fit_command, "--figure", directory / "map.svg"),
        "`apply`": (EXECUTABLE, "apply", model_path, path, "--scores", scores_path),
    }
    # Interleaved, so that system load affects all commands equally.
    rounds = [{name: measure_command(*command)[0] for name, command in commands.items()} for _ in range(3)]
    return {name: median(times[name] for times in rounds) for name in commands}
