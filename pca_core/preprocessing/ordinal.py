"""Score ordered answers 1, 2, 3, …"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
lazy import pandas as pd

from pca_core.errors import InvalidRowError
from pca_core.preprocessing.step import Encoder, parse_names
from pca_core.utils.text import format_cell, format_count, join_quoted, normalize_answer, quote

MAX_DESCRIBED_SCALES = 5
# These mean that there is no answer, unless the scale lists them.
NON_ANSWERS = frozenset(
    {
        *("don't know", "dont know", "do not know", "i don't know", "i do not know", "not sure", "i'm not sure"),
        *("unsure", "can't say", "cannot say", "can't choose", "no opinion", "don't know/not sure"),
        *("not applicable", "n/a", "na", "does not apply", "doesn't apply", "don't know/not applicable"),
        *("prefer not to say", "prefer not to answer", "i prefer not to say", "i prefer not to answer"),
        *("rather not say", "i'd rather not say", "decline to answer", "refused", "no answer", "no response"),
    }
)


@dataclass(frozen=True, eq=False)
class OrdinalStep(Encoder):
    name = "ordinal"
    scales: Mapping[str, tuple[str, ...]]  # each column's answers, lowest first

    @property
    def feature_names(self) -> Mapping[str, Sequence[str]]:
        return {name: [name] for name in self.scales}

    def encode(self, name: str, column: pd.Series, is_checked: np.ndarray | bool = True) -> np.ndarray:
        scores = dict.fromkeys(["", *NON_ANSWERS], np.nan)
        scores |= {normalize_answer(level): score for score, level in enumerate(self.scales[name], 1)}
        codes, answers = pd.factorize(column)
        # Code -1, a blank, selects the appended entry. 0 stands for an unknown answer.
        lookup = [scores.get(normalize_answer(format_cell(answer)), 0) for answer in answers.tolist()]
        values = np.array([*lookup, np.nan], np.float32)[codes]
        if len(rows := np.flatnonzero((values == 0) & is_checked)):
            raise InvalidRowError(
                int(rows[0]),
                f"has {quote(format_cell(column.iloc[rows[0]]))} in {quote(name)}, which is not among the answers "
                f"{join_quoted(self.scales[name], 12)}. Add it to their order, or exclude the row.",
            )
        return np.where(values == 0, np.nan, values)[:, None]

    def restrict_to(self, feature_names: Collection[str]) -> Self | None:
        scales = {name: scale for name, scale in self.scales.items() if name in feature_names}
        return replace(self, scales=scales) if scales else None

    def group_by_scale(self) -> dict[tuple[str, ...], list[str]]:
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, scale in self.scales.items():
            groups.setdefault(scale, []).append(name)
        return groups

    def describe(self) -> list[str]:
        groups = list(self.group_by_scale().items())
        sentences = [
            f"The answers of {quote(names[0]) if len(names) == 1 else format_count(len(names), 'item')} were scored 1 "
            f"to {len(scale)}, from {quote(scale[0])} to {quote(scale[-1])}."
            for scale, names in groups[:MAX_DESCRIBED_SCALES]
        ]
        if other_count := sum(len(names) for _, names in groups[MAX_DESCRIBED_SCALES:]):
            sentences.append(f"So were those of {format_count(other_count, 'item')} on other scales.")
        return sentences

    def to_dict(self) -> dict[str, Any]:
        return {"scales": self.scales}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        return cls({name: parse_names(levels, "scales") for name, levels in dict(saved["scales"]).items()})
