"""One large file, or many with the same columns, as a Stream."""

import glob
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, repeat
from operator import attrgetter
from os import PathLike
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
lazy from tqdm import tqdm

from pca_core.errors import DataError
from pca_core.notes import count_skipped_lines
from pca_core.readers.chunks import Chunk, iter_chunks
from pca_core.readers.conversion_plan import describe_conversion
from pca_core.readers.evidence import Evidence
from pca_core.readers.options import ReadOptions
from pca_core.readers.row_filters.summaries import Segments, describe_unlabeled_total, find_summary_lines
from pca_core.sources.chunk_reader import ChunkReader, ChunkResult
from pca_core.sources.stream import Stream, StreamChangedError
from pca_core.sources.workers import map_in_order
from pca_core.stats.arrays import Indices
from pca_core.utils.text import format_count

MAX_NOTES = 30


def find_files(pattern: str | PathLike[str]) -> list[Path]:
    """Return the file at `pattern`, the Parquet files under it if it is a directory, or else its glob matches."""
    path = Path(pattern).expanduser()
    if path.is_dir():
        paths = sorted(path.rglob("*.parquet"))
    else:
        paths = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not paths:
        raise DataError(f"Cannot open {pattern}: {'it holds no Parquet files' if path.is_dir() else 'no such file'}.")
    return [path.absolute() for path in paths]


def find_partition_keys(paths: list[Path]) -> dict[Path, dict[str, str | None]]:
    """Return the columns that Hive's key=value directories give each file, where they differ between the files."""
    keys = {path: dict(part.split("=", 1) for part in path.parent.parts if "=" in part) for path in paths}
    names = [name for name in keys[paths[0]] if len({path_keys.get(name) for path_keys in keys.values()}) > 1]
    return {
        path: {
            unquote(name): None
            if path_keys.get(name) in (None, "__HIVE_DEFAULT_PARTITION__")
            else unquote(path_keys[name])
            for name in names
        }
        for path, path_keys in keys.items()
    }


class FileStream(Stream):
    """The first chunk suggests how to read the columns, and each pass gathers the evidence of all.

    If that evidence decides otherwise, the pass raises StreamChangedError, and the next reads as a whole file would be.
    """

    def __init__(self, paths: list[Path], options: ReadOptions, scheduler: str | None, progress: bool) -> None:
        if options.transpose:
            self.require_rows("Transposing")
        if options.pivot:
            self.require_rows("Pivoting")
        self.reading_options = options.to_overrides()
        self.paths, self.options, self.scheduler, self.progress = paths, options, scheduler, progress
        self._sizes = {path: max(path.stat().st_size, 1) for path in paths}
        self._pass_count = 0
        self._chunk_offsets: list[int] = []  # the number of rows before each chunk; known after a pass
        with closing(self._iter_chunks(by_reference=False)) as chunks:
            if not (first := next(chunks, None)):
                raise DataError(f"{paths[0]}: The file has no rows of values.")
        self._first_chunk = first
        self._reader = ChunkReader.from_first_chunk(first, options, find_partition_keys(paths))
        self._row_count = int(self._read_first_rows() / max(self._get_weight(first.path, first.share), 1e-12))

    def estimate_row_count(self) -> int:
        return max(self._row_count, 1)

    @property
    def is_verified(self) -> bool:
        return not self._reader.needs_evidence

    def verify_reading(self) -> None:
        while not self.is_verified:
            with suppress(StreamChangedError):
                list(self.map_frames(len, numbers_only=True))

    def map_frames[Value](self, task: Callable[[pd.DataFrame], Value], numbers_only: bool = False) -> Iterator[Value]:
        self._pass_count += 1
        chunk_results: list[ChunkResult] = []
        reader, evidence, offsets, row_count, progress = self._reader, None, [], 0, 0.0
        chunks = self._iter_chunks(by_reference=bool(self.scheduler))
        items = zip(chunks, chain(self._chunk_offsets, repeat(0)), strict=False)
        with self._create_progress_bar() as bar:
            for result in map_in_order(partial(reader.run_task, task, numbers_only), items, self.scheduler):
                yield from result.results
                result.results.clear()
                if result.evidence:
                    evidence, result.evidence = evidence + result.evidence if evidence else result.evidence, None
                chunk_results.append(result)
                offsets.append(row_count)
                row_count += result.row_count
                progress += self._get_weight(result.path, result.share)
                estimate = max(round(row_count / max(progress, 1e-12)), row_count)
                bar.total = estimate if self._pass_count == 1 else self._row_count
                bar.update(row_count - bar.n)
        self._row_count, self._chunk_offsets = row_count, offsets
        if evidence:
            self._apply_evidence(evidence, chunk_results)

    def _apply_evidence(self, evidence: Evidence, chunk_results: list[ChunkResult]) -> None:
        previous, self._reader = self._reader, self._reader.with_evidence(evidence)
        notes_by_path: dict[Path, list[str]] = {}
        if previous.plan.matches(self._reader.plan):
            summary_lines: dict[Path, Indices] = {}
            for path, group in groupby(chunk_results, attrgetter("path")):
                path_results = list(group)
                notes_by_path[path] = [note for result in path_results for note in result.notes]
                if segments := [part for result in path_results for part in result.segments]:
                    lines, notes = find_summary_lines(merged := Segments.concatenate(segments))
                    notes_by_path[path] += notes or describe_unlabeled_total(merged)
                    if len(lines):
                        summary_lines[path] = lines
            self._reader = replace(self._reader, summary_lines=summary_lines, needs_evidence=False)
        if self._reader.needs_evidence or self._reader.summary_lines:
            self._read_first_rows()
        self._collect_notes(notes_by_path, describe_conversion(self._reader.plan, evidence, self._reader.names))
        if self._reader.needs_evidence or self._reader.summary_lines:
            raise StreamChangedError

    def _collect_notes(self, notes_by_path: dict[Path, list[str]], column_notes: list[str]) -> None:
        self.skipped_line_count = sum(map(count_skipped_lines, notes_by_path.values()))
        prefixed: dict[str, str] = {}
        for path, path_notes in notes_by_path.items():
            for note in path_notes:
                prefixed.setdefault(note, note if path == self._first_chunk.path else f"{path.name}: {note}")
        self.reading_notes = notes = [*list(prefixed.values())[:MAX_NOTES], *column_notes]
        if len(prefixed) > MAX_NOTES:
            notes.append(f"There are {format_count(len(prefixed) - MAX_NOTES, 'more note')} like these.")

    def _read_first_rows(self) -> int:
        """Set the names and the types of the columns, and return the first chunk's row count."""
        first = self._reader.run_task(lambda frame: frame, False, (self._first_chunk, 0))
        Stream.__init__(self, first.results[0])
        return first.row_count

    def _get_weight(self, path: Path, share: float) -> float:
        return share * self._sizes[path] / sum(self._sizes.values())

    def _create_progress_bar(self) -> tqdm:
        return tqdm(
            desc=f"Pass {self._pass_count}",
            total=self._row_count,
            unit=" rows",
            unit_scale=True,
            mininterval=0.2 if sys.stderr.isatty() else 5,
            disable=not self.progress,
        )

    def _iter_chunks(self, by_reference: bool) -> Generator[Chunk]:
        for path in self.paths:
            yield from iter_chunks(path, self.options, by_reference)
