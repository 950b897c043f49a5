"""The scaling methods. Each centers the columns, and divides them by a function of their standard deviations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core.preprocessing.step import Step, parse_array, parse_indices, require_valid
from pca_core.stats.arrays import Floats
from pca_core.stats.categories import MixedScaleRule
from pca_core.stats.scaling import ScaleRule, Scaling, get_identity_scale, scale_to_unit_variance


@dataclass(frozen=True)
class ScalingMethod:
    title: str
    help: str
    compute_scale: ScaleRule  # defined at module level, so that it can be pickled
    methods_phrase: str  # follows "Variables were centred"
    python_divisor: str | None  # an expression in the centered DataFrame `table`
    r_scale: str  # prcomp's `scale.` argument


SCALINGS = {
    "standard": ScalingMethod(
        "Standardise",
        "gives each column the same say",
        scale_to_unit_variance,
        "and scaled to unit variance",
        "table.std()",
        "TRUE",
    ),
    "none": ScalingMethod(
        "Centre only", "only centres the columns", get_identity_scale, "but not scaled", None, "FALSE"
    ),
    "pareto": ScalingMethod(
        "Pareto",
        "divides by the square root of the standard deviation, so wider columns keep part of their weight",
        np.sqrt,
        "and divided by the square root of their standard deviation, as in Pareto scaling",
        "np.sqrt(table.std())",
        "sqrt(sapply(table, sd))",
    ),
}


@dataclass(frozen=True, eq=False)
class ScalingStep(Step):
    """The last step. The solver fits it, from the same moments as the decomposition."""

    name = "scaling"
    method_name: str
    scaling: Scaling

    def transform(self, block: Floats) -> Floats:
        return self.scaling.transform(block)

    def inverse_transform(self, block: Floats) -> Floats:
        return self.scaling.inverse_transform(block)

    def describe(self) -> list[str]:
        rule, phrase = self.scaling.rule, f"centred {SCALINGS[self.method_name].methods_phrase} (divisor n − 1)"
        if not isinstance(rule, MixedScaleRule):
            return [f"Variables were {phrase}."]
        indicators = "centred and divided by the square root of their share"
        if len(rule.indicators) == len(self.scaling.center):
            return [f"Indicators were {indicators}, as in multiple correspondence analysis (MCA)."]
        return [f"Numeric variables were {phrase}, and indicators {indicators}, as in factor analysis of mixed data."]

    def to_dict(self) -> dict[str, Any]:
        fit = self.scaling
        saved = {"method": self.method_name, "centre": fit.center, "remainder": fit.remainder, "std_dev": fit.std_dev}
        if isinstance(fit.rule, MixedScaleRule):
            saved |= {"indicators": fit.rule.indicators, "divisors": fit.rule.divisors}
        return saved

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        require_valid(saved["method"] in SCALINGS, "method")
        center, remainder = (parse_array(saved, key, len(columns)) for key in ("centre", "remainder"))
        std_dev = parse_array(saved, "std_dev", len(columns), is_positive=True)
        rule = SCALINGS[saved["method"]].compute_scale
        if "indicators" in saved:
            indicators = parse_indices(saved, "indicators", len(columns))
            rule = MixedScaleRule(rule, indicators, parse_array(saved, "divisors", len(indicators), is_positive=True))
        return cls(saved["method"], Scaling(center, remainder, std_dev, rule))
