"""A model: components without their rows, with all that scoring new rows and reopening an analysis need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from pca_core.components import Components
from pca_core.decomposition.rotation import ROTATIONS, is_valid_oblique
from pca_core.errors import DataError
from pca_core.preprocessing.imputation import ImputationStep
from pca_core.preprocessing.pipeline import REQUIRED_STEPS, STEP_TYPES, Pipeline
from pca_core.preprocessing.scaling import ScalingStep
from pca_core.preprocessing.step import Encoder, parse_array, require_valid
from pca_core.readers.options import ReadOptions
from pca_core.recipe import Recipe
from pca_core.stats.arrays import Floats
from pca_core.stats.outliers import NO_LIMIT, Limits, ScaledChiSquared, compute_f_limits
from pca_core.utils.atomic_files import write_atomically
lazy from pca_core.serialization import codec


@dataclass(frozen=True)
class SavedView:
    """How the dashboard showed the map when the model was saved."""

    label_column: str | None
    cluster_count: int | None  # if clusters gave the color
    axes: Sequence[int]


@dataclass(frozen=True, eq=False)
class Model:
    components: Components
    q_distribution: ScaledChiSquared | None  # of new rows; None if they have no Q
    t2_distribution: ScaledChiSquared | None  # of new rows; None if the F distribution applies
    table_digest: str  # identifies the fitted table; empty if it was streamed
    reading: Mapping[str, Any] = field(default_factory=dict)  # the overrides that the file was read with
    view: SavedView | None = None

    @property
    def recipe(self) -> Recipe:
        return self.components.recipe

    @property
    def columns(self) -> tuple[str, ...]:
        return self.components.columns

    @property
    def kept(self) -> int:
        return self.components.kept

    def get_limits(self, row_count: int) -> Limits:
        """Return the outlier limits for a table of `row_count` rows that the fit has not seen."""
        t2, q = self.t2_distribution, self.q_distribution
        if self.components.pipeline.category_blocks:
            return Limits(NO_LIMIT, NO_LIMIT)
        return Limits(
            t2.get_limits(row_count) if t2 else compute_f_limits(self.components.row_count, self.kept, row_count),
            q.get_limits(row_count) if q else NO_LIMIT,
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, atomically."""
        with write_atomically(path) as file:
            file.write(self.to_json())

    def to_json(self) -> bytes:
        components = self.components
        distributions = {"q": self.q_distribution, "t2": self.t2_distribution}
        document = {
            "recipe": codec.omit_newer_defaults(vars(self.recipe), vars(Recipe())),
            "reading": self.reading,
            "view": self.view and vars(self.view),
            "table_digest": self.table_digest,
            "rows": components.row_count,
            "kept": self.kept,
            "columns": components.pipeline.input_columns,
            "steps": [{"step": step.name, **step.to_dict()} for step in components.steps],
            "eigenvalues": components.eigenvalues,
            "rotation": components.rotation,
            "limits": {
                name: fit and {"median": fit.median, "freedom": fit.freedom, "tail_freedom": fit.tail_freedom}
                for name, fit in distributions.items()
            },
            "weights": components.vectors,
        }
        return codec.encode_document(document)


def load_model(source: str | PathLike[str] | bytes) -> Model:
    """Open a saved model, from its path or its bytes."""
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot open {source!s}: {error.strerror}.") from error
    with codec.decode_document(data) as document:
        q, t2 = (
            fit and ScaledChiSquared(fit["median"], fit["freedom"], fit["tail_freedom"])
            for fit in (document["limits"]["q"], document["limits"]["t2"])
        )
        view = (saved := document["view"]) and SavedView(saved["label_column"], saved["cluster_count"], saved["axes"])
        reading = ReadOptions(**document["reading"]).to_overrides()
        return Model(_parse_components(document), q, t2, document["table_digest"], reading, view)


def _parse_components(document: Mapping[str, Any]) -> Components:
    recipe, row_count, kept = Recipe(**document["recipe"]), document["rows"], document["kept"]
    pipeline, scaling = _parse_steps(document["steps"], tuple(document["columns"]))
    require_valid((pipeline.imputation.method_name, scaling.method_name) == (recipe.missing, recipe.scaling), "steps")
    columns = pipeline.columns
    eigenvalues = parse_array(document, "eigenvalues", min(row_count - 1, pipeline.dimension_count))
    vectors = parse_array(document, "weights", len(columns), -1)
    require_valid(kept <= vectors.shape[1] <= len(eigenvalues), "kept")
    is_descending = (np.diff(eigenvalues) <= 1e-9 * eigenvalues[0]).all()
    require_valid(is_descending and eigenvalues[-1] >= 0 < eigenvalues[kept - 1], "eigenvalues")
    require_valid(_is_orthonormal(vectors), "weights")
    rotation = None
    if recipe.rotation:
        rotation = parse_array(document, "rotation", kept, kept)
        is_valid = is_valid_oblique if ROTATIONS[recipe.rotation].is_oblique else _is_orthonormal
        require_valid(is_valid(rotation), "rotation")
    return Components(recipe, pipeline, scaling.scaling, row_count, eigenvalues, vectors, kept, rotation)


def _parse_steps(saved_steps: Sequence[Mapping[str, Any]], columns: tuple[str, ...]) -> tuple[Pipeline, ScalingStep]:
    require_valid(len(set(columns)) == len(columns), "columns")
    step_types, step_names = {kind.name: kind for kind in STEP_TYPES}, [saved["step"] for saved in saved_steps]
    require_valid(step_names == [name for name in step_types if name in step_names or name in REQUIRED_STEPS], "steps")
    names: Sequence[str] = columns
    steps = []
    for saved in saved_steps:
        steps.append(step_types[saved["step"]].from_dict(saved, names))
        names = steps[-1].get_output_names(names)
    *earlier_steps, imputation, scaling = steps
    assert isinstance(imputation, ImputationStep) and isinstance(scaling, ScalingStep)
    encoders = tuple(step for step in earlier_steps if isinstance(step, Encoder))
    return Pipeline(columns, tuple(earlier_steps[len(encoders) :]), imputation, encoders), scaling


def _is_orthonormal(matrix: Floats) -> bool:
    return bool(np.abs(matrix).max() < 2 and np.allclose(matrix.T @ matrix, np.eye(matrix.shape[1]), rtol=0, atol=1e-6))
