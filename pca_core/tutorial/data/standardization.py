"""Column contributions to PC1, interpolated from unscaled to standardized data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.stats.arrays import Floats, sample_indices
from pca_core.tutorial.data.datasets import MAX_PLOTTED_ROWS, Dataset, get_scaled_values

STAGE_COUNT = 21


@dataclass(frozen=True, eq=False)
class ScalingStage:
    values: Floats  # sampled centered rows, in units of the largest column standard deviation
    contributions: pd.Series  # to PC1


@dataclass(frozen=True, eq=False)
class ScalingPath:
    std_devs: pd.Series  # in the original units
    stages: list[ScalingStage]  # from unscaled to standardized

    @property
    def dominant_column(self) -> str:
        return str(self.std_devs.idxmax())


def compute_scaling_path(dataset: Dataset) -> ScalingPath:
    raw, standardized = (Dataset(dataset.frame, is_scaled).analyze() for is_scaled in (False, True))
    std_devs, z_scores = raw.components.scaling.std_dev, get_scaled_values(standardized)
    scales = np.linspace(std_devs / std_devs.max(), 1, STAGE_COUNT)
    intermediate = [
        Dataset(pd.DataFrame(z_scores * scale, columns=dataset.names), standardize=False).analyze()
        for scale in scales[1:-1]
    ]
    sample = z_scores[sample_indices(len(z_scores), MAX_PLOTTED_ROWS)]
    stages = [
        ScalingStage(sample * scale, _get_contributions(analysis))
        for scale, analysis in zip(scales, [raw, *intermediate, standardized], strict=True)
    ]
    return ScalingPath(pd.Series(std_devs, index=dataset.names), stages)


def _get_contributions(analysis: Analysis) -> pd.Series:
    return analysis.get_measure("contributions", [1]).iloc[:, 0]
