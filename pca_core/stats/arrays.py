"""Array types and the seeded sampling that the statistics share."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]

SEED = 20270104
BLOCK_CELLS, MIN_BLOCK_ROWS = 500_000, 2048


def create_generator() -> np.random.Generator:
    """Return a new generator seeded with SEED, so that results are reproducible."""
    return np.random.default_rng(SEED)


def sample_indices(population_size: int, sample_size: int) -> Indices:
    """Return at most `sample_size` sorted indices, sampled without replacement from range(`population_size`)."""
    if population_size <= sample_size:
        return np.arange(population_size)
    return np.sort(create_generator().choice(population_size, sample_size, replace=False, shuffle=False))


def find_largest(values: Floats, count: int) -> Indices:
    """Return the indices of the `count` largest values, in descending order of value."""
    indices = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return indices[np.lexsort((indices, -values[indices]))]


def choose_block_row_count(column_count: int) -> int:
    """Return a row count that fits the CPU cache and is large enough for efficient BLAS calls."""
    return max(BLOCK_CELLS // max(column_count, 1), MIN_BLOCK_ROWS)


def compute_column_sums(block: Floats) -> Floats:
    # BLAS is several times faster than ndarray.sum on a narrow block.
    return np.ones(len(block)) @ block


def compute_squared_norms(block: Floats) -> Floats:
    return np.einsum("ij,ij->i", block, block)
