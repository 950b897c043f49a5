"""The type and role of each column of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from pca_core.preprocessing.sentinels import MissingValueSentinel
from pca_core.schema.label_roles import KeyChoices, LabelRoles, find_label_roles
from pca_core.schema.roles import Role
from pca_core.sources.base import Source


class ColumnSchema(NamedTuple):
    type: Literal["number", "text"]
    role: Role | Literal["measurement"]
    reason: str | None  # why a numeric column is not fitted by default: a key of column_choice.REASONS


@dataclass(frozen=True, eq=False)
class TableSchema:
    """Covers every row and column, so that no exclusion or choice of columns changes it.

    The mappings omit plain measurements, of which there may be 250,000. New rows have only types, as a model chooses
    their columns.
    """

    source: Source
    roles: Mapping[str, Role] = field(default_factory=dict)  # of numeric columns
    reasons: Mapping[str, str] = field(default_factory=dict)
    sentinels: Sequence[MissingValueSentinel] = ()
    key_choices: KeyChoices = field(default_factory=KeyChoices)
    indicators: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each column of categories

    def __getitem__(self, name: str) -> ColumnSchema:
        if name not in self.source.numeric_index:
            return ColumnSchema("text", "label", None)
        return ColumnSchema("number", self.roles.get(name, "measurement"), self.reasons.get(name))

    def is_measurement(self, name: str) -> bool:
        return self[name].role == "measurement"

    @cached_property
    def label_roles(self) -> LabelRoles:
        return find_label_roles(self.source.sample_frame, self.roles, self.key_choices)
