"""The steps from a table's cells to complete numbers. Fitted and new rows pass through the same pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core.errors import InvalidRowError
from pca_core.preprocessing.categories import CategoryStep
from pca_core.preprocessing.derivative import DerivativeStep
from pca_core.preprocessing.difference import DifferenceStep
from pca_core.preprocessing.feature_selection import SelectionStep
from pca_core.preprocessing.imputation import ImputationStep
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.normalization import NormalizationStep
from pca_core.preprocessing.ordinal import OrdinalStep
from pca_core.preprocessing.scaling import ScalingStep
from pca_core.preprocessing.sentinels import SentinelStep, has_nonfinite_values
from pca_core.preprocessing.step import Encoder, Step
from pca_core.stats.arrays import Floats, Indices

# In the order in which they run.
STEP_TYPES: tuple[type[Step], ...] = (
    OrdinalStep,
    CategoryStep,
    SentinelStep,
    NormalizationStep,
    LogStep,
    DerivativeStep,
    DifferenceStep,
    SelectionStep,
    ImputationStep,
    ScalingStep,
)
# Any other step is in a pipeline only when the Recipe asks for it.
REQUIRED_STEPS = ("sentinels", "log", "imputation", "scaling")


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Every step before the scaling.

    `build_features` runs the encoders on the table. If a cleaning step needs the whole table, it runs all of those
    too, and keeps their result. Otherwise they run on each block, in `clean`.
    """

    input_columns: tuple[str, ...]  # numeric columns, or the encoders' features
    cleaning_steps: tuple[Step, ...]  # these keep every row, and leave missing values as NaN
    imputation: ImputationStep
    encoders: tuple[Encoder, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return *self.encoders, *self.cleaning_steps, self.imputation

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the features that are fitted."""
        names: Sequence[str] = self.input_columns
        for step in self.cleaning_steps:
            names = step.get_output_names(names)
        return tuple(names)

    @cached_property
    def origins(self) -> dict[str, str]:
        """The table's column for each feature of an encoder."""
        encoded = (item for encoder in self.encoders for item in encoder.feature_names.items())
        return {feature: name for name, features in encoded for feature in features}

    @cached_property
    def table_columns(self) -> tuple[str, ...]:
        """The table's columns that the input comes from."""
        return tuple(dict.fromkeys(self.origins.get(name, name) for name in self.input_columns))

    @cached_property
    def category_blocks(self) -> list[Indices]:
        """The indices of each category's indicators among `columns`."""
        step = self.find_step(CategoryStep)
        return list(step.find_blocks(self.columns).values()) if step else []

    @cached_property
    def variable_indices(self) -> Indices:
        """One feature for each fitted column of the table."""
        return np.delete(np.arange(len(self.columns)), [index for block in self.category_blocks for index in block[1:]])

    @property
    def dimension_count(self) -> int:
        """A category's indicators add up to 1, which costs one dimension."""
        return len(self.columns) - len(self.category_blocks)

    @property
    def whole_table_operation(self) -> str:
        """The first operation that keeps blocks from being cleaned one at a time, if there is one."""
        return next(filter(None, (step.whole_table_operation for step in self.cleaning_steps)), "")

    @property
    def is_invertible(self) -> bool:
        return all(step.is_invertible for step in self.cleaning_steps)

    def find_step[Kind: Step](self, step_type: type[Kind]) -> Kind | None:
        return next((step for step in self.steps if isinstance(step, step_type)), None)

    def get_step[Kind: Step](self, step_type: type[Kind]) -> Kind:
        return next(step for step in self.steps if isinstance(step, step_type))

    def clean(self, block: Floats, is_strict: bool = True) -> Floats:
        """`block` comes from the source that `build_features` returned."""
        return block if self.whole_table_operation else run_steps(self.cleaning_steps, block, is_strict)

    def transform(self, block: Floats) -> Floats:
        """Return the usable rows of `block`, complete."""
        return self.imputation.transform(self.clean(block))

    def inverse_transform(self, block: Floats) -> Floats:
        """Return `block` in the table's units, or unchanged unless `is_invertible`."""
        for step in reversed(self.steps) if self.is_invertible else ():
            block = step.inverse_transform(block)
        return block


@np.errstate(divide="ignore", invalid="ignore")
def run_steps(steps: Sequence[Step], block: Floats, is_strict: bool = True) -> Floats:
    """A row that a step cannot take raises InvalidRowError, or without `is_strict` becomes NaN."""
    for step in steps:
        result = step.transform(block)
        if step.can_fail and result is not block and has_nonfinite_values(result):
            failed_rows = np.flatnonzero((np.isfinite(block) & ~np.isfinite(result)).any(axis=1))
            if is_strict and len(failed_rows):
                raise InvalidRowError(int(failed_rows[0]), step.explain_failure(block[failed_rows[0]]))
            result[failed_rows] = np.nan
        block = result
    return block
