"""A Dask DataFrame as a Stream. Its own scheduler runs the partitions."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

import pandas as pd
lazy import dask

from pca_core.sources.base import HEAD_ROWS
from pca_core.sources.stream import Stream

# Each partition's result is p x p, so they are collected in batches.
MAX_BATCH_CELLS, MAX_BATCH_SIZE = 50_000_000, 512


class DaskStream(Stream):
    def __init__(self, frame: Any) -> None:
        self.frame = frame
        heads = (partition.head(HEAD_ROWS, compute=False).compute() for partition in frame.partitions)
        super().__init__(next((head for head in heads if len(head)), pd.DataFrame(columns=frame.columns)))
        self._numeric_indices = [index for index, name in enumerate(self.all_names) if name in self.numeric_index]
        self._partition_lengths = [0] * frame.npartitions  # known after a pass

    def estimate_row_count(self) -> int:
        return len(self.frame)

    def map_frames[Value](self, task: Callable[[pd.DataFrame], Value], numbers_only: bool = False) -> Iterator[Value]:
        numeric_indices = self._numeric_indices

        def run_task(partition: pd.DataFrame, offset: int) -> tuple[int, Value]:
            if numbers_only:
                # Partitions need not agree on their types.
                index = range(offset, offset + len(partition))
                partition = partition.iloc[:, numeric_indices].astype(float).set_axis(index)
            return len(partition), task(partition)

        offsets = accumulate(self._partition_lengths, initial=0)
        delayed_tasks, lengths = list(map(dask.delayed(run_task), self.frame.to_delayed(), offsets, strict=False)), []
        batch_size = min(max(MAX_BATCH_CELLS // max(len(self.numeric_names), 1) ** 2, 2), MAX_BATCH_SIZE)
        for start in range(0, len(delayed_tasks), batch_size):
            for length, result in dask.compute(*delayed_tasks[start : start + batch_size]):
                lengths.append(length)
                yield result
        self._partition_lengths = lengths
