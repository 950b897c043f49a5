"""The public functions."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any, cast

from pca_core.analysis import Analysis, AppliedModel
from pca_core.errors import DataError, LongTableError, TooFewColumnsError
from pca_core.features import prepare_new_rows
from pca_core.model import Model, load_model
from pca_core.recipe import Recipe
from pca_core.schema.default_scales import add_default_categories, add_default_scales
from pca_core.sources.base import Source
from pca_core.sources.factory import Sheet, open_file, to_source
from pca_core.sources.frequencies import expand_frequencies
from pca_core.utils.text import join_quoted
lazy from pca_core import presets
lazy from pca_core.readers.pivot_suggestion import PIVOT_ADVICE, describe_pivot, suggest_pivot
lazy from pca_core.readers.table import read_table

__all__ = ["analyze", "analyze_file", "analyze_stream", "apply_model", "load_model", "read_table", "reopen"]


def analyze(frame: Any, recipe: Recipe | None = None, metadata: Sheet | None = None) -> Analysis:
    """Fit the measurement columns of a pandas, polars or Dask DataFrame or a 2D array, or those in `recipe`.

    `metadata` is a sample sheet, as a frame or a file, whose columns are joined by ID as labels. No preset is applied.
    """
    source = _expand_cases(to_source(frame, metadata), recipe)
    return _fit_source(source, add_default_scales(source, recipe or Recipe()))


def analyze_file(
    path: str | PathLike[str] | bytes | Source,
    recipe: Recipe | None = None,
    preset: str | None = "auto",
    metadata: Sheet | None = None,
    **options: Any,
) -> Analysis:
    """Read and fit a file. The result's notes, exports and model record how it was read.

    `preset` fills in the fields that `recipe` leaves at their defaults. "auto" applies "counts" to a file that says
    that it holds counts, unless `recipe` prepares it; None or "none" applies no preset.
    `options` are read_table's keywords, `stream`, `scheduler` and `progress`. A glob, or a file past the size limits,
    is streamed. `path` may also be the file's bytes, or the Source that `open_file` returned.
    """
    is_file = isinstance(path, str | PathLike | bytes)
    source = open_file(cast("bytes", path), metadata=metadata, **options) if is_file else to_source(path, metadata)
    recipe = add_default_scales(source, recipe or Recipe())
    if preset in (None, "none") or (preset == "auto" and (recipe.has_preparation or not source.holds_counts)):
        return _fit_source(source, recipe)
    if preset == "auto" and not presets.has_count_values(source):
        return _fit_source(source, recipe)
    applied = presets.apply_preset("counts" if preset == "auto" else str(preset), source, recipe, preset == "auto")
    return replace(_fit_source(source, replace(recipe, **applied.changes)), applied_preset=applied)


def _expand_cases(source: Source, recipe: Recipe | None) -> Source:
    """A frequency table is left as it is if `recipe` names its columns."""
    return (
        expand_frequencies(source.sample_frame) if source.is_in_memory and not (recipe and recipe.columns) else source
    )


def _fit_source(source: Source, recipe: Recipe) -> Analysis:
    try:
        return Analysis.from_source(source, recipe)
    except TooFewColumnsError as error:
        if source.is_in_memory and (pivot := suggest_pivot(source.sample_frame.frame)):
            raise LongTableError(f"{error} {describe_pivot(pivot)} {PIVOT_ADVICE}", pivot) from error
        if with_categories := add_default_categories(source, recipe):
            return Analysis.from_source(source, with_categories)
        raise


def analyze_stream(
    files: str | PathLike[str],
    recipe: Recipe | None = None,
    *,
    scheduler: str | None = None,
    progress: bool = False,
    **overrides: Any,
) -> Analysis:
    """Fit a text or Parquet file, or a glob of them, without holding the rows. Takes read_table's keywords."""
    return analyze_file(files, recipe, None, stream=True, scheduler=scheduler, progress=progress, **overrides)


def apply_model(model: Model, frame: Any, metadata: Sheet | None = None) -> AppliedModel:
    """Score new rows with the model's own centers and scales. Columns match by name, and no row is excluded."""
    source = to_source(frame, metadata)
    _check_percent_scale(model, source)
    result = AppliedModel(model.components, source, prepare_new_rows(model.components.pipeline, source), model)
    if source.is_in_memory:
        # This pass raises at once for any value that the pipeline cannot take.
        _ = result.blanks
    return result


def reopen(model: Model, frame: Any, metadata: Sheet | None = None) -> Analysis:
    """Return the analysis that `model` was saved from, with its names and exclusions. Any other table is refused."""
    table = _expand_cases(to_source(frame, metadata), model.recipe).require_rows("Reopening an analysis")
    saved = model.components.pipeline
    table.check_columns_present(saved.table_columns, table.all_names)
    encoded = table.encode(saved.encoders, is_checked=False)
    table.check_columns_present(saved.input_columns, encoded.numeric_names)
    _check_percent_scale(model, table)
    if encoded.compute_digest(saved.input_columns) != model.table_digest:
        raise DataError(
            "This is not the table that the model was fitted on, so its analysis cannot be reopened here. "
            "Apply the model to the table instead."
        )
    with suppress(DataError):
        if (result := Analysis.from_source(table, model.recipe, saved=saved)).columns == model.columns:
            return result
    # The table has gained columns since, or the rules for choosing them have changed.
    return Analysis.from_source(table, replace(model.recipe, columns=saved.table_columns), saved=saved)


def _check_percent_scale(model: Model, source: Source) -> None:
    names = [name for name in source.percent_columns if name in model.components.pipeline.input_columns]
    if names and model.reading.get("raw_values"):
        raise DataError(
            f"The model expects a workbook's percentages as fractions, but {join_quoted(names)} holds 12 for 12%. "
            "Read the file with read_table(path, **model.reading)."
        )
