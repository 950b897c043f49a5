"""The interface of a fitted preprocessing step."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
lazy import pandas as pd

from pca_core.stats.arrays import Floats, Indices, Mask
from pca_core.utils.text import quote


class Step(ABC):
    """Immutable. A block holds the pipeline's columns in order, and column indices are relative to those."""

    name: ClassVar[str]  # in a saved model
    is_columnwise: ClassVar[bool] = True  # a column's output depends on no other, so its moments can be reused
    is_invertible: ClassVar[bool] = True
    can_fail: ClassVar[bool] = False  # `transform` gives NaN or infinity for a number that it cannot take
    whole_table_operation: ClassVar[str] = ""  # names the step if it does not stream

    def get_output_names(self, names: Sequence[str]) -> Sequence[str]:
        return names

    def explain_failure(self, row: Floats) -> str:
        """Complete "Row 12 …" with the cause and the remedy."""
        raise NotImplementedError

    @abstractmethod
    def transform(self, block: Floats) -> Floats:
        """Must not modify `block`."""

    def inverse_transform(self, block: Floats) -> Floats:
        return block

    def describe(self) -> list[str]:
        """Return this step's sentences of the methods paragraph."""
        return []

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The keys are part of the saved format."""

    @classmethod
    @abstractmethod
    def from_dict(cls, saved: Mapping[str, Any], columns: Sequence[str]) -> Self:
        """Raise KeyError, TypeError or ValueError if `saved` is damaged."""


class Encoder(Step):
    """Turns columns of the table into numeric features, before any block is read."""

    @property
    @abstractmethod
    def feature_names(self) -> Mapping[str, Sequence[str]]:
        """By the name of the table's column."""

    @abstractmethod
    def encode(self, name: str, column: pd.Series, is_checked: Mask | bool = True) -> np.ndarray:
        """Return one column for each feature. An invalid cell raises InvalidRowError where `is_checked`."""

    @abstractmethod
    def restrict_to(self, feature_names: Collection[str]) -> Self | None:
        """Return this encoder for the columns that yield any of `feature_names`, if there are any."""

    def transform(self, block: Floats) -> Floats:
        return block


def describe_cell(row: Floats, names: Sequence[str], is_invalid: Mask) -> str:
    column = int(is_invalid.argmax())
    return f"has {row[column]:.6g} in {quote(names[column])}"


def require_valid(is_valid: object, key: str) -> None:
    if not is_valid:
        raise ValueError(f"'{key}' is not valid")


def parse_array(saved: Mapping[str, Any], key: str, *shape: int, is_positive: bool = False) -> Floats:
    """Return `saved[key]` as finite numbers of `shape`, in which -1 stands for any length."""
    array = np.array(saved[key], dtype=float)
    has_shape = array.ndim == len(shape) and all(size in (-1, array.shape[axis]) for axis, size in enumerate(shape))
    require_valid(has_shape and np.isfinite(array).all() and not (is_positive and (array <= 0).any()), key)
    return array


def parse_names(saved: Any, key: str) -> tuple[str, ...]:
    require_valid(isinstance(saved, list) and all(isinstance(name, str) for name in saved), key)
    return tuple(saved)


def parse_indices(saved: Mapping[str, Any], key: str, column_count: int) -> Indices:
    array = parse_array(saved, key, -1)
    require_valid(np.isin(array, np.arange(column_count)).all(), key)
    return array.astype(np.intp)
