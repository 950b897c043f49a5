"""Results in plain words. Everything returned is plain text that may hold users' names: never render it as markup."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from pca_core.analysis import Analysis
from pca_core.decomposition.retention import get_retention_rule
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.exploration.composition import Composition, summarize_composition
from pca_core.exploration.maps import MIN_ELLIPSE_ROWS, Arrows, Outline, PlottedRows
from pca_core.exploration.ordered_columns import ColumnRange, OrderedColumns
from pca_core.preprocessing.conditions import describe_conditions
from pca_core.projection import Projection
from pca_core.reporting.cross_validation import describe_validation_sample
from pca_core.reporting.robust import describe_robust_method
from pca_core.utils.text import format_count, format_percent, join_items, join_names

MEASURE_CAPTIONS = {
    "loadings": "Loadings: the correlation of each column with each component, from -1 to 1.",
    "pattern": "Pattern: how much each column rises with one component while the others stay fixed. It can pass 1.",
    "weights": "Weights: how much of each column goes into each component.",
    "contributions": "Contributions: the part of each component that comes from each column.",
    "cos²": "cos²: the share of each column’s variance that each component reproduces.",
}
LOADINGS_OR_WEIGHTS = "Tutorials and R’s prcomp often mean the weights when they say “loadings”."
CONVENTIONS = """
- **Sign.** A component means the same upside down. PCA Lens and scikit-learn make the largest weight positive, \
SPSS makes the loadings add up to a positive number, and R keeps whichever sign the arithmetic gives.
- **n or n − 1.** PCA Lens, R’s prcomp and SPSS divide by n − 1. FactoMineR divides by n. \
scikit-learn’s StandardScaler divides by n and its PCA by n − 1.
- **Weights or loadings.** prcomp’s `rotation` and scikit-learn’s `components_` are weights. \
SPSS’s component matrix holds loadings.
- **Scores.** Their variance is the eigenvalue, except in SPSS, which scales them to a variance of 1.
"""


def describe_component(result: Projection, number: int) -> str:
    composition = summarize_composition(result, number)
    name, positive, negative = composition.name, composition.positive_columns, composition.negative_columns
    high, low, strongest = join_names(positive), join_names(negative), join_names(positive + negative)
    sides = ", and ".join(filter(None, [high and f"high {high}", low and f"low {low}"]))
    match composition.kind:
        case "single-column":
            return f"{name} is nearly one column alone: high {name} means {sides}."
        case "size":
            direction = "high" if positive else "low"
            return f"{name} reflects the overall level: high {name} means {direction} values in nearly every column."
        case "weak":
            return f"No column follows {name} closely. The closest is {strongest}."
        case "diffuse":
            return f"{name} is spread too thinly over the columns to name. The strongest columns are {strongest}."
        case "levels":
            return _describe_levels(composition)
        case "ranges":
            sides = _join_ranges({"high": composition.positive_ranges, "low": composition.negative_ranges})
        case "weak-ranges":
            ranges = {"somewhat higher": composition.positive_ranges, "somewhat lower": composition.negative_ranges}
            sides = _join_ranges(ranges)
    suffix = f" Another {count:,} columns follow close behind." if (count := composition.omitted_count) > 1 else ""
    return f"High {name} means {sides}.{suffix}"


def _describe_levels(composition: Composition) -> str:
    name, levels = composition.name, composition.levels
    high, low = (
        join_names(column for column in side if column not in levels)
        for side in (composition.positive_columns, composition.negative_columns)
    )
    upper, lower = (
        join_names(column for column in side if column in levels)
        for side in (composition.positive_columns, composition.negative_columns)
    )
    first = ", and with ".join(filter(None, [upper, high and f"high {high}", low and f"low {low}"]))
    return " ".join(
        filter(None, [first and f"High {name} goes with {first}.", lower and f"Low {name} goes with {lower}."])
    )


def describe_contrast_ranges(ordered: OrderedColumns, contrast: pd.Series, threshold: float) -> str:
    """Return a clause such as "higher values from 1960 to 1975". `contrast` has every used column, in any order."""
    values = contrast.reindex(ordered.columns).to_numpy()
    higher, lower = (ordered.find_ranges(sign * values, threshold) for sign in (1, -1))
    omitted_count = (abs(values) >= threshold).sum() - sum(item.column_count for item in higher + lower)
    suffix = f"; {omitted_count:,} more columns differ too" if omitted_count > 1 else ""
    return _join_ranges({"higher": higher, "lower": lower}) + suffix


def _join_ranges(sides: Mapping[str, Sequence[ColumnRange]]) -> str:
    return ", and ".join(
        f"{side} values {join_items(f'{item.preposition} {item.phrase}' for item in ranges)}"
        for side, ranges in sides.items()
        if ranges
    )


def describe_sampling(plotted: PlottedRows) -> str:
    """Return an empty string if every row is plotted."""
    if (count := len(plotted.points)) == plotted.total_count:
        return ""
    return f"Showing {count:,} of {plotted.total_count:,} rows: a sample that keeps rare groups and extreme rows."


def describe_map_overlays(
    plotted: PlottedRows, arrows: Arrows | None, outlines: Collection[Outline], density: bool, names: bool
) -> str:
    parts = [f"The colour counts all {plotted.total_count:,} rows." if density else describe_sampling(plotted)]
    if arrows:
        measure = "pattern coefficients" if arrows.is_rotated else "weights"
        parts.append(f"Arrows are the strongest columns’ {measure} times {arrows.multiplier:g}.")
    if any(outline.is_ellipse for outline in outlines):
        parts.append("Each ellipse is where about 95% of its group’s rows lie.")
    if not all(outline.is_ellipse for outline in outlines):
        parts.append(
            f"Groups of under {MIN_ELLIPSE_ROWS} have too few rows for an ellipse: a line joins their outermost."
        )
    if names:
        parts.append("Names that would overlap are left out; hover for any row’s name.")
    return " ".join(parts).strip()


def describe_extremes(component: str, highest: Sequence[str], lowest: Sequence[str]) -> str:
    return f"Highest on {component}: {join_names(highest)}. Lowest: {join_names(lowest)}."


def describe_excerpt(excerpt: pd.DataFrame, result: Projection) -> str:
    """Describe the part of the loadings in `excerpt`. Return an empty string if it is complete."""
    column_count, component_count = excerpt.shape
    parts = [f"the {column_count} strongest columns"] if column_count < len(result.columns) else []
    if component_count < result.kept:
        parts.append(f"the first {component_count} components")
    return f"Showing {join_items(parts)}." if parts else ""


def describe_rotated_shares(result: Projection) -> str:
    if not (name := result.recipe.rotation):
        return ""
    text = f"{ROTATIONS[name].title} shares the same variance out differently among the kept components"
    if not result.components.is_oblique:
        return f"{text}:"
    is_negative = (result.components.get_shares(result.components.kept_numbers) < 0).any()
    suffix = ", which can leave one a negative share" if is_negative else ""
    return f"{text}. They may correlate, and what they hold in common is split between them{suffix}:"


def describe_preparation(result: Projection) -> list[str]:
    """Return the methods paragraph's sentences on what turned the table into the prepared one."""
    recipe, pipeline, sentences = result.recipe, result.components.pipeline, []
    if len(result.filtered_rows):
        sentences.append(f"Only observations where {describe_conditions(recipe.where)} were used.")
    if recipe.exclude:
        sentences.append(f"Beforehand, {format_count(len(recipe.exclude), 'observation')} had been excluded.")
    for step in pipeline.steps:
        if step is pipeline.imputation:
            if blanks := [note.brief for note in result.preparation_notes if note.kind == "blanks"]:
                sentences.append(f"Missing values: {'; '.join(blanks)}.")
            if not result.blanks.incomplete_row_count:
                continue
        sentences += step.describe()
    return sentences


def describe_methods(result: Projection) -> str:
    """Return a paragraph for the methods section of a paper."""
    recipe, components = result.recipe, result.components
    row_count = components.row_count + result.rejected_row_count
    parts = [
        f"Principal component analysis was run with PCA Lens on {row_count:,} observations of "
        f"{len(components.pipeline.variable_indices):,} variables.",
        *describe_preparation(result),
        *components.steps[-1].describe(),
        describe_robust_method(result) if isinstance(result, Analysis) else "",
    ]
    rule = get_retention_rule(recipe.keep).methods_phrase.format(percent=recipe.variance * 100)
    if (selected_count := result.selected_count) != result.kept:
        rule = "as no more have any variance" if selected_count else f"for display, as none was selected {rule}"
    kept = f"{format_count(result.kept, 'component')}, explaining {format_percent(result.kept_share)}"
    parts.append(f"{kept}, {'was' if result.kept == 1 else 'were'} retained {rule}.")
    if isinstance(result, Analysis) and get_retention_rule(recipe.keep).needs_cross_validation:
        parts.append(describe_validation_sample(result))
    if recipe.rotation and result.kept > 1:
        parts.append(f"The retained components were rotated by {ROTATIONS[recipe.rotation].methods_phrase}.")
    if components.is_oblique:
        parts.append("The pattern matrix holds the variables’ standardised regression coefficients on the components.")
    return " ".join([*filter(None, parts), "Loadings are correlations between variables and components."])
