"""The table interface. Fitting sees only numeric blocks, whether in memory, on disk or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from pca_core.errors import DataError
from pca_core.stats.arrays import Floats, Indices
from pca_core.utils.text import format_count, join_quoted

if TYPE_CHECKING:
    from pca_core.sources.frame import FrameSource

HEAD_ROWS = 1000


class AdditiveTuple(tuple[Any, ...]):
    """Several results of one pass over the blocks, which add up element-wise."""

    def __new__(cls, *parts: Any) -> Self:
        return super().__new__(cls, parts)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __add__(self, later: tuple[Any, ...]) -> AdditiveTuple:
        return AdditiveTuple(*map(add, self, later, strict=True))


class Source(ABC):
    """An Indices argument named `columns` indexes the numeric columns."""

    is_in_memory: ClassVar[bool]  # whether `require_rows` succeeds
    all_names: list[str]  # every column, in the table's order
    numeric_names: list[str]
    head: Floats  # the first rows of the numeric columns
    row_count: int | None = None  # None unless `is_in_memory`
    has_row_names: bool  # whether the index is more than the row numbers
    label_columns: Collection[str]  # numeric columns that the file declares as labels
    metadata_columns: Sequence[str] = ()  # those that were joined from a sample sheet
    metadata_notes: Sequence[str] = ()
    holds_counts = False  # by the file's format or identifiers
    percent_columns: Collection[str] = ()  # columns whose stored fractions were read as percentages
    reading_options: Mapping[str, Any] = {}  # the overrides that the file was read with
    reading_notes: Sequence[str] = ()  # of a stream, known after a pass
    skipped_line_count = 0  # lines of the file that did not become rows; of a stream, known after a pass

    @abstractmethod
    def reduce[Sum](self, task: Callable[[Floats], Sum], columns: Indices) -> Sum:
        """Run `task` on every block of rows, and add the results in the rows' order."""

    def map_frames[Value](self, task: Callable[[pd.DataFrame], Value]) -> Iterator[Value]:
        """Yield the result of `task` for each block, in order. It may run on another machine."""
        yield task(self.require_rows("Reading one block").frame)

    @abstractmethod
    def read_rows(self, row_indices: Indices, columns: Indices) -> Floats:
        """Return the values at the sorted `row_indices`. A stream supports this after its first pass."""

    @abstractmethod
    def require_rows(self, operation: str) -> FrameSource:
        """Return the table in memory, or raise a DataError that names `operation`."""

    @property
    @abstractmethod
    def sample_frame(self) -> FrameSource:
        """The table if it is in memory, and otherwise a seeded sample of its rows."""

    @abstractmethod
    def estimate_row_count(self) -> int: ...

    @abstractmethod
    def check_fit_size(self, column_count: int) -> None:
        """Raise DataError if a fit of `column_count` columns is past the limits."""

    @abstractmethod
    def conform_to(self, columns: Sequence[str]) -> Source:
        """Return this table ready for a model of `columns`, or raise DataError."""

    def run_verified[Value](self, compute: Callable[[], Value]) -> Value:
        """Return `compute()`, repeating it if its passes show that the source was misread."""
        return compute()

    @cached_property
    def numeric_index(self) -> dict[str, int]:
        return dict(zip(self.numeric_names, range(len(self.numeric_names)), strict=True))

    def get_indices(self, names: Iterable[str]) -> Indices:
        return np.fromiter(map(self.numeric_index.__getitem__, names), np.intp)

    def get_column_labels(self, names: Sequence[str]) -> pd.Index:
        return pd.Index(names)

    @staticmethod
    def check_columns_present(columns: Sequence[str], names: Sequence[str]) -> None:
        present = set(names)
        if missing := [name for name in columns if name not in present]:
            count = format_count(len(missing), "column")
            raise DataError(f"The table lacks {count} that the model needs: {join_quoted(missing, 10)}.")
