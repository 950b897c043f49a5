"""What the two ends of a component stand for, in a few words."""

from typing import NamedTuple

from pca_core.exploration.composition import summarize_composition
from pca_core.projection import Projection
from pca_core.recipe import Recipe
from pca_core.utils.text import delimit_name, join_items, shorten_names

MAX_END_PHRASES, MAX_END_LENGTH, MAX_PHRASE_LENGTH = 2, 28, 34
MIN_NAMED_LOADING = 0.3


class AxisMeaning(NamedTuple):
    """All are empty if no column follows the component."""

    low_end: str = ""
    high_end: str = ""
    clause: str = ""  # such as "from high birth rate to high life expectancy"


def find_axis_meaning(result: Projection, number: int) -> AxisMeaning:
    composition, (low, high) = summarize_composition(result, number), _get_adjectives(result.recipe)
    if composition.kind == "weak" or result.get_measure("loadings", [number]).abs().max(axis=None) < MIN_NAMED_LOADING:
        return AxisMeaning()
    if composition.kind == "size":
        low, high = (low, high) if composition.positive_columns else (high, low)
        ends = f"{low} in nearly all columns", f"{high} in nearly all columns"
        return AxisMeaning(*ends, f"from {low} to {high} values in nearly all columns")
    negative, positive = (
        side[:MAX_END_PHRASES] for side in (composition.negative_phrases, composition.positive_phrases)
    )
    shortened = map(delimit_name, shorten_names(negative + positive, MAX_PHRASE_LENGTH))
    short_names = dict(zip(negative + positive, shortened, strict=True))
    for item in composition.negative_ranges + composition.positive_ranges:
        if item.preposition != "in":
            short_names[item.phrase] = f"values for {item.phrase.replace(' to ', '–')}"

    def describe_side(phrases: list[str], adjective: str, is_brief: bool = False) -> str:
        if is_brief and sum(len(short_names[phrase]) for phrase in phrases) > MAX_END_LENGTH:
            phrases = phrases[:1]
        numbers = join_items(short_names[phrase] for phrase in phrases if phrase not in composition.levels)
        levels = [
            f"{'not ' if adjective == low else ''}{short_names[name]}" for name in phrases if name in composition.levels
        ]
        return join_items([*levels, *([f"{adjective} {numbers}"] if numbers else [])])

    sides = [(negative, high) if negative else (positive, low), (positive, high) if positive else (negative, low)]
    clause = "from {} to {}".format(*(describe_side(*side) for side in sides))
    if not (negative and positive) and composition.levels.isdisjoint(negative + positive):
        clause = f"from {sides[0][1]} to {describe_side(*sides[1])}"
    low_end, high_end = (describe_side(*side, is_brief=True) for side in sides)
    return AxisMeaning(low_end, high_end, clause)


def _get_adjectives(recipe: Recipe) -> tuple[str, str]:
    """A step changes what a high value is."""
    if recipe.difference:
        return "falling", "rising"
    if recipe.derivative:
        return "low-derivative", "high-derivative"
    return ("relatively low", "relatively high") if recipe.normalization in ("clr", "snv") else ("low", "high")
