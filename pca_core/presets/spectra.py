"""Spectra: only the wavelengths, the standard normal variate and no scaling."""

import re

import numpy as np

from pca_core.analysis import Analysis
from pca_core.errors import DataError
from pca_core.presets.measurements import (
    Changes,
    Measurements,
    Proposal,
    compute_correlations,
    compute_level_share,
    describe_level_share,
)
from pca_core.recipe import Recipe
from pca_core.schema.column_sequence import find_column_sequence
from pca_core.sources.base import Source
from pca_core.stats.arrays import Floats, Indices

WAVELENGTH_NAME = re.compile(r"(?i)(?<![a-z])(nm|cm|ppm|[uµμ]m|nir|wl|wave[a-z]*|raman|abs[a-z]*)(?![a-z])")
TIME_NAME = re.compile(
    r"(?i)(?<![a-z])(t|d|h|q|time|(sec|second|min|minute|hour|hr|day|week|wk|month|year|yr|age|visit|period)s?)(?![a-z])"
)
MIN_WAVELENGTHS, MIN_ROWS, MIN_SNV_COLUMNS = 20, 3, 3
# The mean squared difference between adjacent columns, relative to that between distant ones.
MAX_ROUGHNESS, MAX_NAMED_ROUGHNESS = 0.15, 0.6
MIN_STATED_SHARE = 0.5
# In a wider table, the mean row must be smooth before the names are parsed.
MAX_PARSED_NAMES, MAX_SIDE_COLUMNS = 2000, 100
MIN_WAVELENGTH, MAX_WAVELENGTH = 150, 50_000  # in nm or cm⁻¹


def build_changes(source: Source, recipe: Recipe) -> Changes:
    table = Measurements.from_source(source, recipe)
    wavelengths = table.choose_subset(_find_numbered_columns(table.names))
    if len(wavelengths) < MIN_SNV_COLUMNS:
        raise DataError(
            f"The spectra preset needs at least {MIN_SNV_COLUMNS} wavelength columns, and the table has "
            f"{len(wavelengths)}. Put each spectrum in a row, or use no preset."
        )
    return _choose_steps(table, wavelengths)


def find_proposal(analysis: Analysis, table: Measurements) -> Proposal | None:
    # The middle columns reject most tables before every name is parsed.
    start = max((len(table.columns) - MIN_WAVELENGTHS) // 2, 0)
    middle = table.columns[start : start + MIN_WAVELENGTHS]
    if not len(_find_numbered_columns([table.rows.numeric_names[column] for column in middle])):
        return None
    means = table.statistics.mean[None, MAX_SIDE_COLUMNS:-MAX_SIDE_COLUMNS]
    if means.size > MAX_PARSED_NAMES and _compute_roughness(means) > MAX_NAMED_ROUGHNESS:
        return None
    wavelengths = _find_numbered_columns(table.names)
    if not table.can_narrow(wavelengths):
        return None
    values = table.sample[:, wavelengths]
    if not _are_spectra(values[np.isfinite(values).all(axis=1)], [table.names[index] for index in wavelengths]):
        return None
    if (share := compute_level_share(analysis, table.sample, values.mean(axis=1))) >= MIN_STATED_SHARE:
        reason = f"and {describe_level_share(share)}"
    else:
        correlation = np.floor(np.median(compute_correlations(values[:, 1:], values[:, :-1])) * 100) / 100
        reason = f"with a typical correlation of {min(correlation, 0.99):.2f} or more between neighbouring columns"
    sentence = (
        f"These look like spectra, {reason}; the spectra preset would "
        f"{table.describe_selection(wavelengths, 'wavelengths')}give every row the same level and spread (SNV) "
        "and leave the columns unscaled."
    )
    return Proposal(sentence, _choose_steps(table, wavelengths))


def _choose_steps(table: Measurements, wavelengths: Indices) -> Changes:
    return table.build_selection(wavelengths) | {"normalization": "snv", "scaling": "none"}


def _find_numbered_columns(names: list[str]) -> Indices:
    """Return the names that differ only in a number, if there are at least MIN_WAVELENGTHS."""
    sequence = find_column_sequence(names, min_share=0)
    return np.sort(sequence.indices) if sequence and len(sequence.indices) >= MIN_WAVELENGTHS else np.empty(0, np.intp)


def _are_spectra(values: Floats, names: list[str]) -> bool:
    if len(values) < MIN_ROWS or not (sequence := find_column_sequence(names)):
        return False
    deviations = values - values.mean(axis=0)
    if WAVELENGTH_NAME.search(names[0]):
        return _compute_roughness(deviations) < MAX_NAMED_ROUGHNESS
    if sequence.kind != "number" or TIME_NAME.search(names[0]):
        return False
    if MIN_WAVELENGTH <= sequence.positions[0] <= sequence.positions[-1] <= MAX_WAVELENGTH:
        return _compute_roughness(deviations) < MAX_NAMED_ROUGHNESS
    # Under names such as V1, the rows must share a shape, and not form a grid that is smooth both ways.
    has_shared_shape = values.mean(axis=0).var() > deviations.var(axis=1).mean()
    return bool(has_shared_shape and _compute_roughness(deviations) < MAX_ROUGHNESS < _compute_roughness(deviations.T))


def _compute_roughness(values: Floats) -> float:
    """Return about 1 if the columns' order is arbitrary, and about 0 if each row is a smooth curve."""
    lag = max(values.shape[1] // 4, 1)
    distant = np.mean((values[:, lag:] - values[:, :-lag]) ** 2)
    return float(np.mean(np.diff(values, axis=1) ** 2) / distant) if distant else np.inf
