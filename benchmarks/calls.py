"""The time of each public Python call."""

from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measure import Task, measure_seconds, print_timing_table
from pca_core import Recipe, analyze, analyze_stream, apply_model, export, load_model, read_table, reopen
from pca_core.plotting import plot_scores

MAX_WORKBOOK_CELLS = 3_000_000


def run_suite(inputs: Inputs) -> None:
    files = inputs.ensure_csv_files()
    _measure_times(next(iter(files.values())), inputs.directory)  # warm-up, to exclude lazy imports
    print_timing_table("Call", {name: _measure_times(path, inputs.directory) for name, path in files.items()})


def _measure_times(path: Path, directory: Path) -> dict[str, float]:
    return {name: measure_seconds(task) for name, task in build_calls(path, directory).items()}


def build_calls(path: Path, directory: Path) -> dict[str, Task]:
    """Return the calls in dependency order, so that no call finds its own result cached."""
    frame, model_path = read_table(path).frame, directory / "model.json"
    result = analyze(frame)
    label = result.schema.label_roles.default_label
    calls: dict[str, Task] = {
        "read_table": lambda: read_table(path),
        "analyze": lambda: analyze(frame),
        "analyze, varimax of 5": lambda: analyze(frame, Recipe(keep=5, rotation="varimax")),
        "scores": lambda: result.scores,
        "loadings, weights, variance": lambda: (result.loadings, result.weights, result.variance),
        "project": lambda: result.project([1, 2]),
        "notes": lambda: result.notes,
        "above_noise": lambda: result.above_noise,
        "outliers": result.outliers,
        "verdicts": lambda: result.verdicts,
        "findings": lambda: result.findings,
        "suggested_preset": lambda: result.suggested_preset,
        "compute_associations": result.compute_associations,
        "compute_adequacy": result.compute_adequacy,
        "find_neighbors": lambda: result.find_neighbors(frame.index[0]),
        "supplementary_scores": lambda: result.with_recipe(Recipe(exclude=range(10))).supplementary_scores,
        "plot_scores": lambda: plot_scores(result, color=label),
        "model.save": lambda: result.model.save(model_path),
        "load_model": lambda: load_model(model_path),
        "apply_model": lambda: apply_model(result.model, frame).scores,
        "reopen": lambda: reopen(result.model, frame),
        "save_scores": lambda: export.save_scores(result, directory / "scores.csv"),
        "save_rebuilt": lambda: export.save_rebuilt(result, directory / "rebuilt.csv"),
        "save_report": lambda: export.save_report(result, directory / "report.html"),
    }
    if label:
        calls["compare_groups"] = lambda: result.compare_groups(label)
    if len(frame) > frame.shape[1]:
        calls["analyze_stream"] = lambda: analyze_stream(path)
    if result.kept * (len(frame) + 2 * frame.shape[1]) < MAX_WORKBOOK_CELLS:
        calls["save_workbook"] = lambda: export.save_workbook(result, directory / "workbook.xlsx")
    return calls
