"""A table that is read one DataFrame at a time."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from operator import add
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from pca_core.errors import DataError, InvalidRowError
from pca_core.limits import check_streamed_width
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource
from pca_core.stats.arrays import Floats, Indices, create_generator

SAMPLE_CELLS, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 2_000_000, 2000, 50_000


class StreamChangedError(Exception):
    """A pass has shown that the rows must be read differently, so its results are invalid."""


class Stream(Source):
    is_in_memory = False

    def __init__(self, first_rows: pd.DataFrame) -> None:
        """`first_rows` holds the first rows, and determines which columns are numeric."""
        source = FrameSource(first_rows)
        self.all_names, self.numeric_names, self.head = source.all_names, source.numeric_names, source.head.copy()
        self.has_row_names, self.label_columns = source.has_row_names, source.label_columns
        vars(self).pop("numeric_index", None)

    @abstractmethod
    def map_frames[Value](self, task: Callable[[pd.DataFrame], Value], numbers_only: bool = False) -> Iterator[Value]:
        """With `numbers_only`, a block holds the numeric columns, and after the first pass is indexed by row."""

    @property
    def is_verified(self) -> bool:
        """Whether no later pass can raise StreamChangedError."""
        return True

    def verify_reading(self) -> None:
        """Make passes until `is_verified`."""

    def require_rows(self, operation: str) -> NoReturn:
        raise DataError(
            f"{operation} needs all rows in memory, so it cannot be used on a streamed table. Leave it out."
        )

    def check_fit_size(self, column_count: int) -> None:
        check_streamed_width(column_count)

    def conform_to(self, columns: Sequence[str]) -> Self:
        self.check_columns_present(columns, self.all_names)
        self.verify_reading()
        return self

    def run_verified[Value](self, compute: Callable[[], Value]) -> Value:
        try:
            return compute()
        except (StreamChangedError, DataError) as error:
            if isinstance(error, DataError) and self.is_verified:
                raise
        # The first chunk may have implied the wrong column types. An error that had another cause is raised again.
        self.verify_reading()
        return compute()

    def reduce[Sum](self, task: Callable[[Floats], Sum], columns: Indices) -> Sum:
        return reduce(add, self.map_frames(partial(_reduce_frame, task, columns), numbers_only=True))

    def read_rows(self, row_indices: Indices, columns: Indices) -> Floats:
        return np.vstack(list(self.map_frames(partial(_select_rows, row_indices, columns), numbers_only=True)))

    @cached_property
    def sample_frame(self) -> FrameSource:
        """Each row is named by its text index, or else by its number in the whole table."""
        size = min(max(SAMPLE_CELLS // len(self.all_names), MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
        parts, offset = [], 0
        for row_count, indices, part in self.map_frames(partial(_sample_rows, size / self.estimate_row_count())):
            is_named = part.index.inferred_type == "string"
            parts.append(part if is_named else part.set_axis([f"Row {offset + row + 1:,}" for row in indices.tolist()]))
            offset += row_count
        return FrameSource(pd.concat(parts))


def _reduce_frame[Sum](task: Callable[[Floats], Sum], columns: Indices, frame: pd.DataFrame) -> Sum:
    try:
        return FrameSource(frame, thread_count=1).reduce(task, columns)
    except InvalidRowError as error:
        raise error.add_offset(int(frame.index[0])) from None


def _select_rows(row_indices: Indices, columns: Indices, frame: pd.DataFrame) -> Floats:
    return frame.iloc[np.flatnonzero(np.isin(frame.index, row_indices)), columns].to_numpy(float)


def _sample_rows(fraction: float, frame: pd.DataFrame) -> tuple[int, Indices, pd.DataFrame]:
    indices = np.flatnonzero(create_generator().random(len(frame)) < fraction)
    return len(frame), indices, frame.iloc[indices].copy()
