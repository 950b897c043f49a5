"""Two-dimensional point clouds: projections onto lines, and the covariance matrix as a linear map."""

from dataclasses import dataclass

import numpy as np

from pca_core.stats.arrays import Floats, compute_squared_norms
from pca_core.tutorial.data.datasets import Dataset, get_scaled_values

ANGLE_STEP = 3
UNIT_VECTOR_COUNT = 24


@dataclass(frozen=True, eq=False)
class LineFit:
    """A projection onto a line through the origin. `variance` and `error` are sums of squares divided by n - 1."""

    angle: float  # degrees, counterclockwise from the x axis
    projections: Floats  # (n, 2)
    variance: float
    error: float


@dataclass(frozen=True, eq=False)
class PointCloud:
    names: list[str]
    points: Floats  # Z
    eigenvalues: Floats
    pc1_angle: float  # degrees, in [0, 180)

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> PointCloud:
        analysis = dataset.analyze()
        x, y = analysis.components.get_weights([1])[:, 0]
        angle = float(np.degrees(np.arctan2(y, x)).round(9) % 180)
        return cls(dataset.names, get_scaled_values(analysis), analysis.components.eigenvalues, angle)

    @property
    def covariance(self) -> Floats:
        return self.points.T @ self.points / (len(self.points) - 1)

    @property
    def radius(self) -> float:
        """The largest distance of a point from the origin."""
        return float(np.sqrt(compute_squared_norms(self.points).max()))

    @property
    def is_isotropic(self) -> bool:
        """Whether the eigenvalues are equal, so that every direction has the same variance."""
        return bool(self.eigenvalues[1] > self.eigenvalues[0] * (1 - 1e-9))

    def fit_line(self, angle: float) -> LineFit:
        unit_vector = to_unit_vector(angle)
        projections, divisor = np.outer(self.points @ unit_vector, unit_vector), len(self.points) - 1
        variance, error = (float((values**2).sum() / divisor) for values in (projections, self.points - projections))
        return LineFit(angle, projections, variance, error)

    def sweep_lines(self) -> list[LineFit]:
        """Fit lines from 0° to 180° in steps of ANGLE_STEP, with `pc1_angle` replacing the nearest angle."""
        angles = np.arange(0.0, 180 + ANGLE_STEP, ANGLE_STEP)
        angles[np.abs(angles - self.pc1_angle).argmin()] = self.pc1_angle
        return [self.fit_line(angle) for angle in angles.tolist()]

    def fit_regression(self) -> tuple[float, Floats]:
        """Regress y on x. Return the angle of the least-squares line and the fitted points."""
        slope, x = self.covariance[0, 1] / self.covariance[0, 0], self.points[:, 0]
        return float(np.degrees(np.arctan(slope))), np.column_stack([x, slope * x])

    def transform_unit_vectors(self) -> tuple[Floats, Floats]:
        """Return evenly spaced unit vectors, starting at PC1, and their products with the covariance matrix."""
        angles = self.pc1_angle + 360 * np.arange(UNIT_VECTOR_COUNT) / UNIT_VECTOR_COUNT
        vectors = np.array([to_unit_vector(angle) for angle in angles])
        return vectors, vectors @ self.covariance


def to_unit_vector(angle: float) -> Floats:
    return np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])


def rotate_clockwise(points: Floats, angle: float) -> Floats:
    """Rotate `points` clockwise by `angle` degrees."""
    return points @ np.column_stack([to_unit_vector(angle), to_unit_vector(angle + 90)])
