"""Captions for curves and for scores over time, and the report's sections that hold those figures."""

from contextlib import suppress
from typing import NamedTuple

import plotly.graph_objects as go

from pca_core.errors import DataError
from pca_core.exploration.labels import Labels
from pca_core.exploration.ordered_columns import OrderedColumns, find_ordered_columns
from pca_core.exploration.row_curves import RowCurves, sample_row_curves
from pca_core.exploration.timeline import Trajectories, build_timeline, build_trajectories, has_timeline
from pca_core.plotting import curve_figures, time_figures
from pca_core.projection import Projection
from pca_core.reporting.glossary import explain_terms
from pca_core.utils.text import format_count, join_names, quote

MIN_CURVE_COMPONENTS, MAX_CURVE_COMPONENTS = 3, 4  # level, slope and curvature, even if fewer are kept
DECIMATION_NOTE = "Long lines are thinned, keeping the highest and the lowest point of each stretch."


class Section(NamedTuple):
    heading: str
    caption: str
    figure: go.Figure


def build_component_section(result: Projection, ordered: OrderedColumns, measure: str = "loadings") -> Section:
    """`measure` is "loadings" or "weights"."""
    count = min(max(result.kept, MIN_CURVE_COMPONENTS), MAX_CURVE_COMPONENTS, result.available_count)
    term, table = measure.removesuffix("s"), result.get_measure(measure, range(1, count + 1))
    parts = [explain_terms(term), "A component rises with the columns where its curve is above 0."]
    if count < result.kept:
        parts.append(f"Showing the first {count} components.")
    elif count > result.kept:
        parts.append(f"Only the first {'is' if result.kept == 1 else f'{result.kept} are'} kept.")
    figure = curve_figures.plot_column_curves(ordered, table, term.capitalize())
    return Section("What the components are made of", " ".join([*parts, *list_curve_notes(ordered)]), figure)


def build_row_section(result: Projection, ordered: OrderedColumns, labels: Labels | None) -> Section:
    curves = sample_row_curves(result, ordered, labels)
    caption = " ".join([*_describe_row_curves(result, curves), *list_curve_notes(ordered)])
    return Section("The rows as curves", caption, curve_figures.plot_row_curves(ordered, curves))


def build_report_sections(result: Projection, labels: Labels | None, with_rows: bool) -> dict[str, Section]:
    """Return the sections that apply to `result`, by figure name."""
    sections = {}
    if ordered := find_ordered_columns(result):
        sections["loading_curves"] = build_component_section(result, ordered)
        if with_rows:
            sections["row_curves"] = build_row_section(result, ordered, labels)
    if with_rows and has_timeline(result):
        # Dates that cannot be read cost the report this figure only.
        with suppress(DataError):
            trajectories = build_trajectories(result, build_timeline(result), [1, 2], labels)
            figure = time_figures.plot_scores_over_time(trajectories)
            sections["scores_over_time"] = Section(
                "The scores over time", describe_series(result, trajectories), figure
            )
    return sections


def list_curve_notes(ordered: OrderedColumns) -> list[str]:
    """Return sentences on what a curve leaves out."""
    notes = [DECIMATION_NOTE] if len(ordered.ranks) > curve_figures.MAX_CURVE_POINTS else []
    if len(others := ordered.other_indices):
        notes.append(
            f"In the analysis, but not on the curve: {join_names(ordered.columns[index] for index in others)}."
        )
    return notes


def _describe_row_curves(result: Projection, curves: RowCurves) -> list[str]:
    recipe, total = result.recipe, result.components.row_count + result.rejected_row_count
    steps = {
        "normalisation": recipe.normalization,
        "the log": len(result.components.logged_columns),
        "the derivative" if recipe.derivative else "smoothing": recipe.derivative or recipe.smoothing_window,
        "differencing": recipe.difference,
    }
    applied = join_names(name for name, is_applied in steps.items() if is_applied)
    stage = f", after {applied}" if applied else ""
    color = f", coloured by {quote(curves.labels.name)}" if curves.labels else ""
    sample = [f"Showing a sample of {len(curves.values):,} of {total:,} rows."] if len(curves.values) < total else []
    return [f"Each line is a row{stage}{color}.", *sample]


def describe_series(result: Projection, trajectories: Trajectories) -> str:
    """Return the caption of the scores over time."""
    timeline, units = trajectories.timeline, trajectories.timeline.units
    time, unit = quote(timeline.name), quote(units.name) if units else ""
    leads = {
        "rows": f"The line joins the rows’ scores in the order of {time}.",
        "units": f"Each coloured line is one {unit}.",
        "group means": f"Each line in the legend is the mean score of one {quote(trajectories.label)} at each {time}.",
        "mean": f"The blue line is the mean score of the rows at each {time}.",
    }
    parts = [leads[trajectories.kind]]
    if units and (shown := len(trajectories.background)):
        total = len(units.names) - (len(trajectories.colored) if trajectories.kind == "units" else 0)
        sample = f", for a sample of {shown:,} of {total:,}" if shown < total else ""
        parts.append(f"Each thin grey line is {'another' if trajectories.kind == 'units' else 'one'} {unit}{sample}.")
    if trajectories.has_unit_means:
        parts.append(f"Rows of one {unit} at one time are averaged.")
    if any(series.is_decimated for series in (*trajectories.colored, *trajectories.background)):
        parts.append(DECIMATION_NOTE)
    if missing_count := int((timeline.codes < 0).sum()):
        parts.append(f"Not shown: {format_count(missing_count, 'row')} with no {time}.")
    if len(timeline.codes) < (row_count := result.components.row_count + result.rejected_row_count):
        parts.append(f"This rests on a sample of {len(timeline.codes):,} of {row_count:,} rows.")
    return " ".join(parts)


def describe_paths(trajectories: Trajectories) -> str:
    first, second = trajectories.titles[:2]
    lead = f"The same lines as paths on the map of {first} and {second}."
    return f"{lead} A large dot marks the latest time, and a dotted line leads to its name."
