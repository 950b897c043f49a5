"""The claims of the robust fit and of cross-validation, and the seeded tables that they are tested on."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.claims import (
    SKEWED_TABLES,
    Claim,
    Generator,
    TableFactory,
    generate_factors,
    generate_noise,
    generate_normal,
    mask_cells,
    to_frame,
)
from pca_core import Recipe, analyze

ROBUST = Recipe(method="robust")


def generate_planted_rank(
    rng: Generator, shape: tuple[int, int], strengths: tuple[float, ...], noise_spread: float = 0
) -> pd.DataFrame:
    """`strengths` are the root mean squares of orthogonal loadings, and `noise_spread` the SD of the log noise SDs."""
    row_count, column_count = shape
    loadings = np.linalg.qr(rng.normal(size=(column_count, len(strengths))))[0] * strengths * np.sqrt(column_count)
    noise = rng.normal(size=shape) * rng.lognormal(0, noise_spread, column_count)
    return to_frame(rng.normal(size=(row_count, len(strengths))) @ loadings.T + noise)


def contaminate_rows(rng: Generator, table: pd.DataFrame, row_count: int, is_clustered: bool = True) -> pd.DataFrame:
    """Shift the first rows by about 10 standard deviations in each column, in one direction or each in its own."""
    table = table.copy()
    table[:row_count] += (
        10 * table.std().to_numpy() * rng.normal(size=(1 if is_clustered else row_count, table.shape[1]))
    )
    return table


def _recovers_plane(shape: tuple[int, int], is_clustered: bool, blank_share: float, rng: Generator) -> float:
    clean, outlier_count = mask_cells(rng, generate_planted_rank(rng, shape, (2, 1.2)), blank_share), shape[0] // 4
    actual = analyze(contaminate_rows(rng, clean, outlier_count, is_clustered), ROBUST).get_measure("weights", [1, 2])
    expected = analyze(clean[outlier_count:]).get_measure("weights", [1, 2])
    return np.linalg.svdvals(actual.T @ expected).min() > 0.99


def _covers_share(rng: Generator) -> float:
    """The first share of the population is (40 + 1) / (40 + 10 + 10)."""
    table = contaminate_rows(rng, generate_planted_rank(rng, (300, 10), (2, 1)), 45, is_clustered=False)
    intervals = analyze(table, Recipe(method="robust", scaling="none")).stability.intervals
    return intervals.shares[0, 0] <= 41 / 60 <= intervals.shares[1, 0]


def _offers_robust_fit(generate: TableFactory, rng: Generator) -> float:
    return analyze(generate(rng)).fit.distortion is not None


def _selects_count(generate: TableFactory, expected_count: int, rng: Generator) -> float:
    return analyze(generate(rng)).cross_validation.count == expected_count


def _claim_rank(
    shape: tuple[int, int], strengths: tuple[float, ...], noise_spread: float = 0, blank_share: float = 0
) -> Claim:
    def generate(rng: Generator) -> pd.DataFrame:
        return mask_cells(rng, generate_planted_rank(rng, shape, strengths, noise_spread), blank_share)

    signal = f"strengths {', '.join(map(str, strengths))}" if strengths else "noise"
    details = [f"{shape[0]:,} × {shape[1]:,}", signal]
    details += ["unequal noise"] if noise_spread else []
    details += [f"{blank_share:.0%} blanks"] if blank_share else []
    title = f"Cross-validation finds rank {len(strengths)}: {'; '.join(details)}"
    return Claim(title, partial(_selects_count, generate, len(strengths)), 0.9)


UNCONTAMINATED_TABLES: dict[str, TableFactory] = {
    "normal": generate_normal,
    "normal, 30 × 100": partial(generate_normal, row_count=30, column_count=100),
    **SKEWED_TABLES,
    "lognormal, 60 rows": lambda rng: np.exp(generate_normal(rng, 60)),
    "t(3)": lambda rng: generate_normal(rng) / np.sqrt(rng.chisquare(3, (500, 1)) / 3),
}
CONTAMINATED_TABLES: dict[str, TableFactory] = {
    "25% of rows shifted together": lambda rng: contaminate_rows(rng, generate_factors(rng), 125),
    "2% of rows shifted together": lambda rng: contaminate_rows(rng, generate_factors(rng), 10),
    "5% of rows scattered": lambda rng: contaminate_rows(rng, generate_factors(rng), 25, is_clustered=False),
    "one row of 30 × 100 shifted": lambda rng: contaminate_rows(rng, generate_factors(rng, 30, 100), 1),
    "noise with 2% of rows shifted": lambda rng: contaminate_rows(rng, generate_noise(rng), 10),
}
ROBUST_CLAIMS = [
    *(
        Claim(f"Robust plane recovered: 25% of rows {name}", partial(_recovers_plane, *arguments), 0.95)
        for name, arguments in {
            "shifted together": ((500, 10), True, 0),
            "scattered": ((500, 10), False, 0),
            "shifted together, 10% blanks": ((500, 10), True, 0.1),
            "shifted together, 40 × 200": ((40, 200), True, 0),
        }.items()
    ),
    Claim("Robust 95% interval covers PC1’s share: 15% of 300 rows scattered", _covers_share, 0.9),
    *(
        Claim(f"Robust fit offered: {name}", partial(_offers_robust_fit, generate), 0, 0.05)
        for name, generate in UNCONTAMINATED_TABLES.items()
    ),
    *(
        Claim(f"Robust fit offered: {name}", partial(_offers_robust_fit, generate), 0.95)
        for name, generate in CONTAMINATED_TABLES.items()
    ),
    _claim_rank((30, 8), ()),
    _claim_rank((200, 3), ()),
    _claim_rank((40, 300), ()),
    _claim_rank((200, 10), (), blank_share=0.2),
    _claim_rank((50, 10), (1, 1)),
    _claim_rank((200, 6), (2, 1)),
    _claim_rank((500, 10), (1.5, 1, 0.6)),
    _claim_rank((500, 12), (10, 5, 3)),
    _claim_rank((300, 30), (0.5, 0.4, 0.3)),
    _claim_rank((3000, 30), (3, 2, 1, 0.5)),
    _claim_rank((200, 50), (1,) * 8),
    _claim_rank((40, 300), (1, 0.7, 0.5)),
    _claim_rank((1000, 20), (1, 1, 1), noise_spread=0.5),
    _claim_rank((500, 20), (1.5, 1, 0.6), blank_share=0.2),
]
