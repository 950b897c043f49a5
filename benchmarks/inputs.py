"""Simulated tables: latent factors, noise, unequal column scales and a categorical label."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq

type Shape = tuple[int, int]

SMALL, TRACKS, FEATURES, TALL, WIDE = (500, 12), (13_129, 224), (13_129, 751), (1_000_000, 20), (200, 20_000)
SHAPES = (SMALL, TRACKS, FEATURES, TALL, WIDE)
GENRES = np.array(["Rock", "Electronic", "Classical", "Folk", "Jazz", "Hip-Hop", "Pop", "Blues"])
FACTOR_COUNT, BLOCK_ROWS, DECIMALS = 10, 250_000, 6


def format_shape(shape: Shape) -> str:
    return f"{shape[0]:,} × {shape[1]:,}"


def generate_table(shape: Shape, has_label: bool = True, seed: int = 0) -> pd.DataFrame:
    """The factor structure depends only on the column count; `seed` changes the rows."""
    row_count, column_count = shape
    structure_rng, row_rng = np.random.default_rng(column_count), np.random.default_rng([seed, row_count])
    loadings = structure_rng.normal(size=(FACTOR_COUNT, column_count)) * 0.75 ** np.arange(FACTOR_COUNT)[:, None]
    genre_codes = row_rng.integers(len(GENRES), size=row_count)
    genre_means = structure_rng.normal(size=(len(GENRES), FACTOR_COUNT))
    factors = row_rng.normal(size=(row_count, FACTOR_COUNT)) + genre_means[genre_codes]
    values = (factors @ loadings + row_rng.normal(size=shape)) * structure_rng.lognormal(size=column_count)
    frame = pd.DataFrame(values + 3 * structure_rng.normal(size=column_count)).add_prefix("f")
    return frame.assign(genre=GENRES[genre_codes]) if has_label else frame


@dataclass(frozen=True)
class Inputs:
    directory: Path
    extra_files: list[Path]

    def ensure_file(self, shape: Shape, extension: str = "csv") -> Path:
        """Return the path of the table, writing it block by block if it does not exist."""
        path = self.directory / f"table_{shape[0]}_{shape[1]}.{extension}"
        if not path.exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            _write_table(path.with_stem("partial"), shape).rename(path)
        return path

    def ensure_csv_files(self, shapes: tuple[Shape, ...] = SHAPES) -> dict[str, Path]:
        """Return the paths by display name, with `extra_files` last."""
        generated = {format_shape(shape): self.ensure_file(shape) for shape in shapes}
        return generated | {path.name: path for path in self.extra_files}


def _write_table(path: Path, shape: Shape) -> Path:
    row_count, column_count = shape
    blocks = (
        generate_table((min(BLOCK_ROWS, row_count - start), column_count), seed=start)
        for start in range(0, row_count, BLOCK_ROWS)
    )
    if path.suffix == ".xlsx":
        next(blocks).round(DECIMALS).to_excel(path, index=False)
    elif path.suffix == ".parquet":
        first_block = pl.from_pandas(next(blocks)).to_arrow()
        with pq.ParquetWriter(path, first_block.schema) as writer:
            writer.write_table(first_block)
            for block in blocks:
                writer.write_table(pl.from_pandas(block).to_arrow())
    else:
        with path.open("wb") as file:
            for index, block in enumerate(blocks):
                pl.from_pandas(block).write_csv(file, include_header=index == 0, float_precision=DECIMALS)
    return path
