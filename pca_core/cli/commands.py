"""pca-lens fit and pca-lens apply."""

import csv
import json
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from pca_core import export
from pca_core.analysis import Analysis
from pca_core.api import analyze_file, apply_model, reopen
from pca_core.cli.arguments import parse_read_options
from pca_core.cli.supplementary import format_test_json, format_test_text
from pca_core.cli.terminal import print_escaped, print_to_stderr
from pca_core.errors import DataError
from pca_core.model import load_model
from pca_core.preprocessing.conditions import parse_condition
from pca_core.projection import Projection
from pca_core.recipe import SELECTOR_FIELDS, Recipe
from pca_core.reporting import questionnaire, sentences, tables
from pca_core.reporting.datasets import ExportOptions, write_dataset
from pca_core.reporting.findings import summarize_fit
from pca_core.sources.base import Source
from pca_core.sources.factory import open_file
from pca_core.sources.files import find_files
from pca_core.utils.atomic_files import write_all_atomically
lazy from pca_core.plotting import plot_scores
lazy from pca_core.plotting.figure_style import FigureStyle
lazy from pca_core.plotting.rendering import infer_figure_format, render_figure
lazy from pca_core.reporting.report import render_report
lazy from pca_core.reporting.workbook import write_workbook

DATASETS = ("scores", "rebuilt", "prepared")
OUTPUTS = (*DATASETS, "workbook", "report", "figure", "model")
MIN_PRINTED_COMPONENTS = 20


def run_fit(arguments: Namespace) -> None:
    saved = load_model(arguments.reopen) if arguments.reopen else None
    if saved and (_parse_recipe(arguments, ()) != Recipe() or arguments.preset != "auto"):
        raise DataError("--reopen takes every choice from the model, so leave out the other analysis flags.")
    with ExitStack() as stack:
        files = _open_outputs(arguments, arguments.reopen, stack)
        source = _open_source(arguments, saved.reading if saved else {})
        # Before the fit, which may take long.
        for flag in ("reopen", "workbook", "clusters", "figure"):
            if getattr(arguments, flag):
                source.require_rows(f"--{flag}")
        recipe = _parse_recipe(arguments, source.all_names)
        result = reopen(saved, source) if saved else analyze_file(source, recipe, arguments.preset)
        options = ExportOptions("scores", arguments.clusters, arguments.flags)
        _write_datasets(result, options, arguments, files)
        if "workbook" in files:
            label = arguments.compare_groups or next(iter(arguments.label or ()), None)
            write_workbook(result, options, files["workbook"], label)
        if "model" in files:
            files["model"].write(result.model.to_json())
        label = arguments.label[0] if arguments.label else result.schema.label_roles.default_label
        if "figure" in files:
            figure = plot_scores(result, color=label)
            files["figure"].write(render_figure(figure, infer_figure_format(arguments.figure), FigureStyle()))
        if "report" in files:
            title = Path(arguments.file).name
            files["report"].write(render_report(result, title, label=label, with_rows=not arguments.no_rows))
        output = _format_json(result, arguments) if arguments.json else _format_text(result, arguments)
    offers = [f"{offer.sentence} To apply it, add --preset {offer.name}."] if (offer := result.preset_offer) else []
    print_to_stderr("\n".join([*result.notes, *offers]))
    print_escaped(output)


def run_apply(arguments: Namespace) -> None:
    model = load_model(arguments.saved)
    with ExitStack() as stack:
        files = _open_outputs(arguments, arguments.saved, stack)
        result = apply_model(model, _open_source(arguments, model.reading, is_sheet_inherited=not arguments.sheet))
        _write_datasets(result, ExportOptions(flags=arguments.flags), arguments, files)
    print_to_stderr("\n".join([*result.notes, f"Wrote {arguments.scores}."]))


def _parse_recipe(arguments: Namespace, names: Sequence[str]) -> Recipe:
    def split_selector(selector: str) -> list[str]:
        # "a,b" is two columns, unless one has that name.
        return [selector] if selector in names else [part.strip() for part in selector.split(",")]

    values = {field.name: value for field in fields(Recipe) if (value := getattr(arguments, field.name)) is not None}
    for flag in values.keys() & SELECTOR_FIELDS:
        values[flag] = [part for selector in values[flag] for part in split_selector(selector)]
    values["without"] = [*values.get("without", ()), *(arguments.label or ())]
    values["exclude"] = [row - 1 for row in values.get("exclude", ())]
    values["where"] = [parse_condition(text, names) for text in values.get("where", ())]
    values["ordinal"] = [_parse_scale(text, names) for text in values.get("ordinal", ())]
    return Recipe(**values)


def _parse_scale(text: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """Answers are separated as in a CSV line, so one that holds a comma is put in double quotes."""
    selector = max((name for name in names if text.startswith(f"{name}=")), key=len, default=text.partition("=")[0])
    return selector, next(csv.reader([text[len(selector) + 1 :]], skipinitialspace=True), [])


def _open_source(arguments: Namespace, saved_options: Mapping[str, Any], is_sheet_inherited: bool = False) -> Source:
    options = parse_read_options(arguments, saved_options).to_overrides()
    options |= {"stream": arguments.stream, "scheduler": arguments.scheduler, "metadata": arguments.metadata}
    return open_file(arguments.file, progress=True, is_sheet_inherited=is_sheet_inherited, **options)


def _open_outputs(arguments: Namespace, model_path: str | None, stack: ExitStack) -> dict[str, BinaryIO]:
    """Call this before any work, so that a bad path fails at once. All files are committed when `stack` closes."""
    paths = {name: Path(path) for name in OUTPUTS if (path := getattr(arguments, name, None))}
    inputs = [
        *find_files(arguments.file),
        *(Path(path) for path in (model_path, arguments.metadata) if path and Path(path).exists()),
    ]
    for name, path in paths.items():
        if path.exists() and any(path.samefile(other) for other in inputs):
            raise DataError(f"--{name} would overwrite the input {path}. Choose another path.")
        if sum(path.resolve() == other.resolve() for other in paths.values()) > 1:
            raise DataError(f"Two outputs would both be written to {path}. Give each its own path.")
        if name in DATASETS:
            export.infer_format(path)
        elif name == "figure":
            infer_figure_format(path)
    return dict(zip(paths, stack.enter_context(write_all_atomically(list(paths.values()))), strict=True))


def _write_datasets(
    result: Projection, score_options: ExportOptions, arguments: Namespace, files: dict[str, BinaryIO]
) -> None:
    for options in (score_options, ExportOptions("rebuilt"), ExportOptions("prepared")):
        if options.kind in files:
            write_dataset(result, options, files[options.kind], export.infer_format(getattr(arguments, options.kind)))


def _format_text(result: Analysis, arguments: Namespace) -> str:
    shown = result.variance.iloc[: max(result.kept, MIN_PRINTED_COMPONENTS)]
    parts = [" ".join([*result.preset_notes, *summarize_fit(result)]), _format_variance(shown)]
    if len(shown) < len(result.variance):
        parts[-1] += f"\n... and {len(result.variance) - len(shown):,} more; --json lists all."
    if (rotated := result.rotated_variance) is not None:
        parts += [sentences.describe_rotated_shares(result), _format_variance(rotated)]
        parts += questionnaire.format_terminal_sections(result)
    return "\n\n".join([*parts, *format_test_text(result, arguments.associations, arguments.compare_groups)])


def _format_variance(variance: pd.DataFrame) -> str:
    table = tables.format_variance(variance)
    formats = {name: "{:.2%}".format if "share" in name.lower() else "{:.5g}".format for name in table.columns}
    return table.reset_index().to_string(index=False, formatters=formats)


def _format_json(result: Analysis, arguments: Namespace) -> str:
    rotated = result.rotated_variance
    document = {
        "rows": result.components.row_count,
        "columns": result.columns,
        "kept": result.kept,
        "eigenvalues": result.variance["eigenvalue"].tolist(),
        "shares": result.variance["share"].tolist(),
        **({} if rotated is None else {"rotated_shares": rotated["share"].tolist()}),
        **({} if rotated is None else questionnaire.build_json_fields(result)),
        "weights": result.weights.to_dict("list"),
        "loadings": result.loadings.to_dict("list"),
        **format_test_json(result, arguments.associations, arguments.compare_groups),
        "notes": result.notes,
        **({"preset": result.preset} if result.preset else {}),
        **({"suggested_preset": result.suggested_preset} if result.suggested_preset else {}),
    }
    return json.dumps(document)
