"""The presets by name, and the choice of the one to offer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.presets import composition, counts, questionnaire, spectra, time_series
from pca_core.presets.measurements import Changes, Measurements, Proposal
from pca_core.recipe import AppliedPreset, Recipe
from pca_core.sources.base import Source
from pca_core.utils.text import join_quoted


@dataclass(frozen=True)
class Preset:
    title: str
    build_changes: Callable[[Source, Recipe], Changes]  # raises DataError if the preset cannot apply
    find_proposal: Callable[[Analysis, Measurements], Proposal | None]


class Offer(NamedTuple):
    name: str  # a key of PRESETS
    sentence: str
    changes: dict[str, Any]


# The first that matches is offered: spectra may have a fixed sum, and shares may drift over time.
PRESETS = {
    "spectra": Preset("Spectra", spectra.build_changes, spectra.find_proposal),
    "questionnaire": Preset("Questionnaire", questionnaire.build_changes, questionnaire.find_proposal),
    "counts": Preset("Counts", counts.build_changes, counts.find_proposal),
    "composition": Preset("Composition", composition.build_changes, composition.find_proposal),
    "time-series": Preset("Time series", time_series.build_changes, time_series.find_proposal),
}


def apply_preset(name: str, source: Source, recipe: Recipe, is_automatic: bool) -> AppliedPreset:
    """Return the preset's changes to the fields that `recipe` leaves at their defaults."""
    if name not in PRESETS:
        allowed = ["auto", *PRESETS, "none"]
        raise DataError(f"preset is {name!r}, but must be one of {join_quoted(allowed, len(allowed))}.")
    changes = {
        field: value
        for field, value in PRESETS[name].build_changes(source, recipe).items()
        if field in ("columns", "without", "ordinal") or getattr(recipe, field) == getattr(Recipe, field)
    }
    return AppliedPreset(name, changes, is_automatic)


def find_offer(analysis: Analysis) -> Offer | None:
    """Return the preset that suits the table. A stream gets none, as a sample of its rows would cost a pass."""
    if analysis.recipe.has_preparation or not analysis.source.is_in_memory:
        return None
    table = Measurements(analysis.fit.profile, analysis.recipe, analysis.used_rows, analysis.column_indices)
    for name, preset in PRESETS.items():
        if proposal := preset.find_proposal(analysis, table):
            is_in_force = replace(analysis.recipe, **proposal.changes) == analysis.recipe
            return None if is_in_force else Offer(name, *proposal)
    return None
