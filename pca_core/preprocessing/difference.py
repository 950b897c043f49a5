"""Each row's change from the previous one in time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.step import Step, describe_cell, parse_array, parse_names, require_valid
from pca_core.stats.arrays import Floats
from pca_core.utils.text import join_quoted, quote


@dataclass(frozen=True)
class DifferenceMethod:
    title: str
    help: str
    noun: str
    takes_log: bool = False


DIFFERENCES = {
    "absolute": DifferenceMethod("Differences", "are the changes in the column’s own unit", "difference"),
    "log": DifferenceMethod(
        "Log returns", "are relative changes, as is usual for prices", "log return", takes_log=True
    ),
}


@dataclass(frozen=True, eq=False)
class DifferenceStep(Step):
    """`transform` yields the values to subtract. The subtraction needs other rows, and is in `build_features`."""

    name = "difference"
    is_invertible, can_fail = False, True
    whole_table_operation = "Taking differences"
    names: Sequence[str]
    method_name: str
    pseudocount: float
    time_column: str | None  # None: the rows are in time order
    unit_columns: tuple[str, ...]  # these tell the series of a panel apart

    @property
    def method(self) -> DifferenceMethod:
        return DIFFERENCES[self.method_name]

    def transform(self, block: Floats) -> Floats:
        return np.log(block + self.pseudocount) if self.method.takes_log else block

    def explain_failure(self, row: Floats) -> str:
        cell = describe_cell(row, self.names, row + self.pseudocount <= 0)
        return f"{cell}, and log returns need values above 0. Take absolute differences, or exclude the row."

    def describe_order(self) -> str:
        order = f"in the order of {quote(self.time_column)}" if self.time_column else "in the table’s own order"
        return f"{order}, for each {join_quoted(self.unit_columns)}" if self.unit_columns else order

    def describe(self) -> list[str]:
        offset = f", after adding {self.pseudocount:g}" if self.pseudocount else ""
        return [f"Each value was replaced by its {self.method.noun} from the last, {self.describe_order()}{offset}."]

    def to_dict(self) -> dict[str, Any]:
        saved = {"method": self.method_name, "pseudocount": self.pseudocount}
        return saved | {"time": self.time_column, "units": self.unit_columns}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        require_valid(saved["method"] in DIFFERENCES, "method")
        require_valid(isinstance(saved["time"], str | None), "time")
        pseudocount = float(parse_array(saved, "pseudocount"))
        return cls(columns, saved["method"], pseudocount, saved["time"], parse_names(saved["units"], "units"))
