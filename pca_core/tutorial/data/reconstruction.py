"""Reconstruction of rows from an increasing number of components, and its storage cost."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.projection import Projection
from pca_core.stats.arrays import Floats, Indices
from pca_core.tutorial.data.datasets import find_top_loading_columns, get_scaled_values

MAX_COMPONENTS = 64
MAX_PROFILE_COLUMNS = 16
IMAGE_SIZE = 8  # pixels


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """`estimates[k]` approximates `original` with the k + 1 components of `truncations[k]`."""

    truncations: list[Projection]
    original: Floats
    estimates: Floats

    @property
    def table_size(self) -> int:
        return self.truncations[0].components.row_count * len(self.truncations[0].columns)


def count_stored_values(truncation: Projection) -> int:
    """Count the scores, the weights, the column means and, if standardized, the column scales."""
    model, column_count = truncation.components, len(truncation.columns)
    return truncation.kept * (model.row_count + column_count) + column_count * (2 if model.scaling.is_scaled else 1)


def reconstruct_digits(analysis: Analysis) -> Reconstruction:
    """Reconstruct the first sample of each digit, as images of shape (IMAGE_SIZE, IMAGE_SIZE)."""
    frame = analysis.table.frame
    rows = np.sort(np.unique(frame["label"], return_index=True)[1])
    pixels = frame.iloc[rows, : IMAGE_SIZE**2]
    truncations, scaled = _reconstruct(analysis, rows, np.arange(len(analysis.columns)))
    # Constant pixels are excluded from the fit and keep their original values.
    estimates = np.tile(pixels.to_numpy(float), (len(truncations), 1, 1))
    estimates[:, :, pixels.columns.get_indexer(pd.Index(analysis.columns))] = (
        analysis.components.scaling.inverse_transform(scaled)
    )
    images = pixels.to_numpy(float).reshape(-1, IMAGE_SIZE, IMAGE_SIZE)
    return Reconstruction(truncations, images, estimates.reshape(-1, *images.shape))


def reconstruct_first_row(analysis: Analysis) -> tuple[Reconstruction, list[str]]:
    """Return the reconstruction of the first row's top-loading columns as z-scores, and the column names."""
    names = sorted(find_top_loading_columns(analysis, MAX_PROFILE_COLUMNS), key=analysis.columns.index)
    indices = np.array([analysis.columns.index(name) for name in names])
    rows, std_devs = np.array([0]), analysis.components.scaling.scaled_std_dev[indices]
    truncations, scaled = _reconstruct(analysis, rows, indices)
    original = get_scaled_values(analysis.take_rows(rows))[0, indices]
    return Reconstruction(truncations, original / std_devs, scaled[:, 0] / std_devs), names


def _reconstruct(analysis: Analysis, rows: Indices, columns: Indices) -> tuple[list[Projection], Floats]:
    """Disable rotation, because only unrotated components are nested as their count increases."""
    max_kept = min(analysis.components.rank, MAX_COMPONENTS)
    model = analysis.with_recipe(replace(analysis.recipe, keep=max_kept, rotation=None, names=())).components
    weights = model.get_weights(model.kept_numbers)
    scores = get_scaled_values(analysis.take_rows(rows)) @ weights
    truncations = [
        Projection(replace(model, kept=kept), analysis.source, analysis.features) for kept in model.kept_numbers
    ]
    return truncations, np.cumsum(np.einsum("rk,ck->krc", scores, weights[columns]), axis=0)
