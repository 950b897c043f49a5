"""Recognize a kind of table, and fill in the Recipe fields that its field of study would use."""

from pca_core.presets.counts import has_count_values
from pca_core.presets.registry import PRESETS, Offer, Preset, apply_preset, find_offer

__all__ = ["PRESETS", "Offer", "Preset", "apply_preset", "find_offer", "has_count_values"]
