"""Turn one chunk of a file into rows, by the same steps as a whole file. This may run on another machine."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import polars as pl

from pca_core.errors import DataError
from pca_core.readers.chunks import Chunk, get_column_keys, prefix_errors
from pca_core.readers.conversion import convert_table
from pca_core.readers.conversion_plan import ConversionPlan, plan_conversion
from pca_core.readers.evidence import Evidence, collect_evidence
from pca_core.readers.frames import build_frame
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable
from pca_core.readers.row_filters.stacked import check_one_table
from pca_core.readers.row_filters.summaries import Segments, find_summary_labels, measure_segments
from pca_core.readers.table import complete_names, filter_table, should_transpose
from pca_core.stats.arrays import Indices
from pca_core.utils.text import join_quoted

type PartitionKeys = dict[Path, dict[str, str | None]]


@dataclass
class ChunkResult:
    path: Path
    share: float
    results: list[Any] = field(default_factory=list)
    row_count: int = 0
    notes: list[str] = field(default_factory=list)
    evidence: Evidence | None = None
    segments: list[Segments] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class ChunkReader:
    options: ReadOptions
    partition_keys: PartitionKeys
    header: RawTable  # the first chunk's names and declarations, without its rows
    plan: ConversionPlan
    needs_evidence: bool = True  # until a whole pass has confirmed the plan
    summary_lines: dict[Path, Indices] = field(default_factory=dict)

    @classmethod
    def from_first_chunk(cls, chunk: Chunk, options: ReadOptions, partition_keys: PartitionKeys) -> Self:
        with prefix_errors(chunk.path):
            table = next(_iter_tables(chunk, (), options, partition_keys))
            evidence, _ = collect_evidence(table, options.raw_values, np.zeros(len(table.names), bool))
        table.drop_rows(np.ones(table.row_count, bool))
        table.numbers = table.numbers.copy()
        return cls(options, partition_keys, table, plan_conversion(table, evidence, options.decimal))

    @property
    def names(self) -> list[str]:
        return complete_names(self.header.names, self.plan.is_dropped.tolist())[0]

    def with_evidence(self, evidence: Evidence) -> Self:
        """Return a reader with the plan that the `evidence` of every chunk calls for."""
        plan = plan_conversion(self.header, evidence, self.options.decimal)
        plan.raise_errors()
        return replace(self, plan=plan)

    def run_task(self, task: Callable[[pd.DataFrame], Any], numbers_only: bool, item: tuple[Chunk, int]) -> ChunkResult:
        """`item` holds a chunk, and the index of its first row in the whole table."""
        (chunk, offset), raw_values = item, self.options.raw_values
        result, keys, names = ChunkResult(chunk.path, chunk.share), get_column_keys(self.header.names), self.names
        with prefix_errors(chunk.path):
            text_names = set(compress(keys, self.plan.needs_text))
            for table in _iter_tables(chunk, text_names, self.options, self.partition_keys):
                _arrange_columns(table, keys)
                evidence, batches = collect_evidence(table, raw_values, self.plan.is_numeric, self.needs_evidence)
                converted = convert_table(table, names, batches, self.plan)
                if self.needs_evidence:
                    result.evidence = result.evidence + evidence if result.evidence else evidence
                    if table.is_hand_edited and not self.options.keep_all_rows:
                        check_one_table(converted)
                        rows, labels = find_summary_labels(converted, chunk.is_last)
                        result.segments.append(measure_segments(converted, rows, labels))
                    result.notes += table.notes + converted.describe_rejected_cells()
                converted.drop_rows(np.isin(table.line_numbers, self.summary_lines.get(chunk.path, ())))
                index = pd.RangeIndex(table.row_count) + offset + result.row_count
                frame = pd.DataFrame(converted.values, index, copy=False) if numbers_only else build_frame(converted)
                result.results.append(task(frame))
                result.row_count += len(frame)
        return result


def _iter_tables(
    chunk: Chunk, text_names: Collection[str], options: ReadOptions, partition_keys: PartitionKeys
) -> Iterator[RawTable]:
    for table in chunk.read_tables(text_names):
        filter_table(table, options, chunk.is_last)
        if should_transpose(table, options):
            raise DataError(
                f"This is {table.sample_format}, which has its samples in columns. Transposing needs all rows in "
                "memory, so read it without streaming, or turn transposing off."
            )
        if keys := {name: value for name, value in partition_keys[chunk.path].items() if name not in table.names}:
            size = table.row_count
            columns = {name: pl.repeat(value, size, dtype=pl.String, eager=True) for name, value in keys.items()}
            table.prepend_text_columns(columns)
        yield table


def _arrange_columns(table: RawTable, keys: list[str]) -> None:
    """Put the columns in the order of the first file's."""
    indices = {key: index for index, key in enumerate(get_column_keys(table.names))}
    if list(indices) != keys:
        if differing := sorted(set(indices) ^ set(keys)):
            names = join_quoted(differing)
            raise DataError(f"Its columns differ from the first file's in {names}. All files need the same columns.")
        table.take_columns([indices[key] for key in keys])
