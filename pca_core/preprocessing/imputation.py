"""The methods for missing values: fill them, or drop their rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.sentinels import has_nonfinite_values
from pca_core.preprocessing.step import Step, parse_array, require_valid
from pca_core.stats.arrays import Floats, Mask
from pca_core.stats.imputation import Imputer, fit_imputer
from pca_core.utils.text import format_count


@dataclass(frozen=True)
class ImputationMethod:
    title: str
    drops_incomplete_rows: bool = False
    # Given a sample and its means. Without it, or if it returns None, the means fill the cells.
    fit_imputer: Callable[[Floats, Floats], Imputer | None] | None = None


IMPUTERS = {
    "iterative": ImputationMethod("Fill from the other columns", fit_imputer=fit_imputer),
    "mean": ImputationMethod("Fill with the mean"),
    "drop": ImputationMethod("Drop the rows", drops_incomplete_rows=True),
}
DEFAULT_IMPUTER = "iterative"


@dataclass(frozen=True, eq=False)
class ImputationStep(Step):
    """The only step that removes rows."""

    name = "imputation"
    method_name: str
    means: Floats
    imputer: Imputer | None = None

    @property
    def method(self) -> ImputationMethod:
        return IMPUTERS[self.method_name]

    def find_usable_rows(self, is_missing: Mask) -> Mask:
        """A row with no value at all is never usable: filling would invent a perfectly average one."""
        return ~(is_missing.any(axis=1) if self.method.drops_incomplete_rows else is_missing.all(axis=1))

    def transform(self, block: Floats) -> Floats:
        if not has_nonfinite_values(block):
            return block
        is_missing = np.isnan(block)
        if not (is_usable := self.find_usable_rows(is_missing)).all():
            block, is_missing = block[is_usable], is_missing[is_usable]
        return self.imputer.fill(block) if self.imputer else np.where(is_missing, self.means, block)

    def describe(self) -> list[str]:
        if not self.imputer:
            return []
        components = format_count(self.imputer.pattern.shape[1], "component")
        return [f"Fills came from regularised iterative PCA with {components}."]

    def to_dict(self) -> dict[str, Any]:
        saved = None
        if fit := self.imputer:
            saved = {"centre": fit.center, "scale": fit.scale, "pattern": fit.pattern, "noise": fit.noise}
        return {"method": self.method_name, "fills": self.means, "imputer": saved}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        require_valid(saved["method"] in IMPUTERS, "method")
        imputer = None
        if (fit := saved["imputer"]) is not None:
            imputer = Imputer(
                parse_array(fit, "centre", len(columns)),
                parse_array(fit, "scale", len(columns), is_positive=True),
                parse_array(fit, "pattern", len(columns), -1),
                float(parse_array(fit, "noise", is_positive=True)),
            )
        return cls(saved["method"], parse_array(saved, "fills", len(columns)), imputer)
