"""Each claim of the product, the seeded tables that it is tested on, and the bounds on its rate.

The calibration suite measures every rate on many tables, and the tests on a few.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pca_core import Recipe, analyze, apply_model
from pca_core.diagnostics.clusters import suggest_clusters
from pca_core.reporting.associations import describe_followed_columns
from pca_core.reporting.story import Story

type Generator = np.random.Generator
type TableFactory = Callable[[Generator], pd.DataFrame]


@dataclass(frozen=True)
class Claim:
    """`measure` returns one table's outcome, whose mean over tables must lie between `minimum` and `maximum`."""

    title: str
    measure: Callable[[Generator], float]
    minimum: float = 0
    maximum: float = 1
    is_count: bool = False

    def estimate_rate(self, table_count: int) -> float:
        return float(np.mean([self.measure(np.random.default_rng([1, seed])) for seed in range(table_count)]))


def to_frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("x")


def generate_noise(rng: Generator, row_count: int = 500, column_count: int = 10) -> pd.DataFrame:
    return to_frame(rng.normal(size=(row_count, column_count)))


def generate_factors(rng: Generator, row_count: int = 500, column_count: int = 10) -> pd.DataFrame:
    """Normal columns of unit variance that share three factors."""
    loadings = rng.normal(size=(3, column_count)) * [[1], [0.7], [0.4]]
    values = rng.normal(size=(row_count, 3)) @ loadings + 0.7 * rng.normal(size=(row_count, column_count))
    return to_frame(values / np.sqrt((loadings**2).sum(axis=0) + 0.49))


def generate_normal(rng: Generator, row_count: int = 500, column_count: int = 10) -> pd.DataFrame:
    """Return correlated or independent columns, each with probability 0.5."""
    return (generate_factors if rng.random() < 0.5 else generate_noise)(rng, row_count, column_count)


def generate_random_walks(rng: Generator, row_count: int) -> pd.DataFrame:
    return generate_noise(rng, row_count).cumsum()


def generate_subjects(rng: Generator, has_subject_column: bool) -> pd.DataFrame:
    """50 subjects with 10 rows each, in independent columns. `has_subject_column` also shuffles the rows."""
    subjects = np.repeat(np.arange(50), 10)
    table = 0.5 * generate_noise(rng) + rng.normal(size=(50, 10))[subjects]
    if not has_subject_column:
        return table
    return table.assign(code=[f"S{subject}" for subject in subjects]).sample(frac=1, random_state=rng)


def mask_cells(rng: Generator, table: pd.DataFrame, share: float) -> pd.DataFrame:
    return table.mask(rng.random(table.shape) < share)


def _rejects_sphericity(row_count: int, rng: Generator) -> bool:
    p_value = analyze(generate_noise(rng, row_count)).compute_adequacy().bartlett_p_value
    return p_value is not None and p_value <= 0.05


def _simulate_random_labels(row_count: int, rng: Generator, group_count: int = 2) -> float:
    labels = rng.permutation(np.arange(row_count) % group_count).astype(str)
    return analyze(generate_normal(rng, row_count, 6).assign(kind=labels)).compare_groups("kind").is_separated


def _simulate_shifted_groups(rng: Generator, row_count: int, shift: float, scale: float = 1) -> tuple[bool, bool]:
    """Return whether the difference is significant, and whether the groups are reported as separated."""
    is_second = np.arange(row_count) % 4 == 0
    table = generate_noise(rng, row_count, 6)
    table[is_second] = scale * table[is_second] + shift
    comparison = analyze(table.assign(kind=is_second.astype(str))).compare_groups("kind")
    return comparison.test.is_significant, comparison.is_separated


def _simulate_subject_labels(rng: Generator) -> float:
    table = generate_subjects(rng, has_subject_column=True)
    table["kind"] = (table["code"].str[1:].astype(int) % 2).astype(str)
    return analyze(table).compare_groups("kind").test.is_significant


def _has_multiple_modes(generate: TableFactory, rng: Generator, keep: int | str = "variance") -> float:
    return suggest_clusters(analyze(generate(rng), Recipe(keep=keep))).mode_count > 1


def _generate_three_clusters(rng: Generator) -> pd.DataFrame:
    return generate_noise(rng, 150, 6) + 4 * np.repeat(np.eye(3), 2, axis=1)[np.arange(150) % 3]


def _count_outliers(generate: TableFactory, rng: Generator, missing: str = "iterative") -> float:
    return analyze(generate(rng), Recipe(missing=missing)).outliers()["outlier"].sum()


def _has_outlier(row_count: int, column_count: int, rng: Generator) -> float:
    return _count_outliers(partial(generate_normal, row_count=row_count, column_count=column_count), rng) > 0


def _measure_recall(
    shape: tuple[int, int], outlier_count: int, shift: float, column_count: int, rng: Generator
) -> float:
    table = generate_normal(rng, *shape)
    table.iloc[:outlier_count, :column_count] += shift
    return analyze(table).outliers()["outlier"][:outlier_count].mean()


def _count_new_outliers(rng: Generator, transform: Callable[[pd.DataFrame], pd.DataFrame]) -> float:
    table = transform(generate_normal(rng, 1000))
    return apply_model(analyze(table[:500]).model, table[500:]).outliers()["outlier"].sum()


def _has_verdict(generate: TableFactory, verdicts: tuple[str, ...], rng: Generator) -> float:
    return bool(analyze(generate(rng)).verdicts["verdict"].isin(verdicts).any())


def _is_above_noise(generate: TableFactory, rng: Generator) -> float:
    return bool(analyze(generate(rng)).exceeds_noise.any())


def _is_independent_when_sorted(sort_column: str, rng: Generator) -> float:
    groups = rng.integers(6, size=300)
    table = generate_factors(rng, 300) + rng.normal(size=(6, 10))[groups]
    # The label is dropped, so that only the values show the order.
    table = table.assign(group=groups).sort_values(sort_column).drop(columns="group")
    return analyze(table).stability.dependence is None


def _generate_weak_component(rng: Generator) -> pd.DataFrame:
    """A level that explains 98% of the variance, and a slope that explains 1%."""
    level, slope = rng.normal(size=(2, 200, 1))
    return 0.1 * generate_noise(rng, 200, 30) + level + slope * np.linspace(-0.2, 0.2, 30)


def _generate_one_factor(rng: Generator) -> pd.DataFrame:
    return generate_noise(rng, 300) + rng.normal(size=(300, 1))


def _has_followed_column(generate: TableFactory, rng: Generator) -> float:
    return bool(describe_followed_columns(analyze(generate(rng), Recipe(columns=["x*"]))))


def _add_covariates(rng: Generator, table: pd.DataFrame, units: np.ndarray | None = None) -> pd.DataFrame:
    """Add unrelated columns: normal, skewed, balanced, and with rare levels. Each is constant within `units`."""
    units = np.arange(len(table)) if units is None else units
    count = units.max() + 1
    columns = {
        "age": rng.normal(size=count),
        "income": rng.lognormal(sigma=2, size=count),
        "arm": rng.permutation(np.arange(count) % 2).astype(str),
        "defect": rng.permutation(np.arange(count) < 2).astype(str),
        "maker": rng.geometric(0.5, count).astype(str),
    }
    return table.assign(**{name: values[units] for name, values in columns.items()})


def _add_trends(rng: Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Add a date, two unrelated random walks, and four periods."""
    count = len(table)
    rate, price = rng.normal(size=(2, count)).cumsum(axis=1)
    periods = np.searchsorted(np.sort(rng.integers(count, size=3)), np.arange(count)).astype(str)
    return table.assign(date=pd.date_range("2020", periods=count), rate=rate, price=price, period=periods)


def _generate_subject_covariates(rng: Generator, count: int, size: int, name: str | None) -> pd.DataFrame:
    """`count` subjects of `size` rows: shuffled if a column `name` identifies them, and otherwise in order."""
    units = np.repeat(np.arange(count), size)
    table = 0.4 * generate_noise(rng, len(units)) + generate_normal(rng, count).to_numpy()[units]
    table = _add_covariates(rng, table, units)
    return table.assign(**{name: [f"S{unit}" for unit in units]}).sample(frac=1, random_state=rng) if name else table


def _has_followed_subject_covariate(count: int, size: int, rng: Generator) -> float:
    """The components do follow the subject column itself."""
    result = analyze(_generate_subject_covariates(rng, count, size, "patient"), Recipe(columns=["x*"]))
    return any(link.is_confirmed and link.column != "patient" for link in result.associations.links)


def _generate_panel(rng: Generator, unit_count: int, year_count: int) -> pd.DataFrame:
    """Each unit has its own random walks, in the fitted columns and in `rate`."""
    units = np.repeat(np.arange(unit_count), year_count)
    table = _add_covariates(rng, generate_noise(rng, len(units)).groupby(units).cumsum(), units)
    rate = rng.normal(size=(unit_count, year_count)).cumsum(axis=1).ravel()
    years = 1980 + np.arange(len(units)) % year_count
    return table.assign(country=[f"C{unit}" for unit in units], year=years, rate=rate)


def _has_followed_panel_covariate(unit_count: int, year_count: int, rng: Generator) -> float:
    result = analyze(_generate_panel(rng, unit_count, year_count), Recipe(columns=["x*"]))
    return any(link.is_confirmed and link.column != "country" for link in result.associations.links)


def _finds_planted_design(row_count: int, column_count: int, rng: Generator) -> float:
    """The rows are sorted by treatment, and then by batch."""
    treatment, batch = np.arange(row_count) * 2 // row_count, np.arange(row_count) * 4 // row_count % 2
    effects = np.linalg.qr(rng.normal(size=(column_count, 2)))[0].T * [[3], [1.8]] * np.sqrt(column_count)
    table = generate_noise(rng, row_count, column_count) + np.column_stack([treatment, batch]) @ effects
    result = analyze(table.assign(treatment=treatment.astype(str), batch=batch.astype(str)), Recipe(scaling="none"))
    return describe_followed_columns(result) == "PC1 follows treatment; PC2 follows batch."


def _finds_subject_treatment(rng: Generator) -> float:
    units = np.repeat(np.arange(30), 8)
    table = 0.5 * generate_noise(rng, 240) + rng.normal(size=(30, 10))[units] + 1.5 * (units[:, None] >= 15)
    result = analyze(table.assign(patient=[f"S{unit}" for unit in units], arm=(units >= 15).astype(str)))
    return ("PC1", "arm", True) in result.associations.links


def _has_distinct_pair(rng: Generator) -> float:
    table = generate_normal(rng, 60, 6).assign(kind=(np.arange(60) % 4).astype(str))
    return analyze(table).compare_groups("kind").pairwise["is_significant"].any()


UNRELATED_COVARIATES: dict[str, TableFactory] = {
    **{
        f"{count} rows": lambda rng, count=count: _add_covariates(rng, generate_normal(rng, count))
        for count in (8, 12, 30, 500)
    },
    **{
        f"{count} lognormal rows": lambda rng, count=count: _add_covariates(rng, np.exp(generate_normal(rng, count)))
        for count in (10, 30)
    },
    **{
        f"random walks of {count} steps": lambda rng, count=count: _add_trends(rng, generate_random_walks(rng, count))
        for count in (50, 500)
    },
    "random walks, shuffled": lambda rng: _add_trends(rng, generate_random_walks(rng, 200)).sample(
        frac=1, random_state=rng
    ),
    "20 unnamed subjects × 10 rows in order": partial(_generate_subject_covariates, count=20, size=10, name=None),
}
SKEWED_TABLES: dict[str, TableFactory] = {
    "lognormal": lambda rng: np.exp(generate_normal(rng)),
    "t(5)": lambda rng: to_frame(rng.standard_t(5, (500, 10))),
    "Likert with a ceiling": lambda rng: (4.2 + generate_normal(rng)).round().clip(1, 5),
    "binary": lambda rng: (generate_normal(rng) > rng.uniform(-1, 1.7, 10)).astype(int),
}
UNIMODAL_TABLES: dict[str, TableFactory] = {
    "normal": generate_normal,
    "uniform": lambda rng: to_frame(rng.uniform(size=(500, 2))),
    "lognormal": SKEWED_TABLES["lognormal"],
    "normal, 30 rows": partial(generate_normal, row_count=30),
}
DEPENDENT_TABLES: dict[str, TableFactory] = {
    "ten random walks of 50 steps": partial(generate_random_walks, row_count=50),
    "ten random walks of 500 steps": partial(generate_random_walks, row_count=500),
    "50 subjects × 10 rows in order": partial(generate_subjects, has_subject_column=False),
    "50 subjects × 10 shuffled rows, with a subject column": partial(generate_subjects, has_subject_column=True),
}


def _is_category_noise_real(row_count: int, rng: Generator) -> float:
    table = pd.DataFrame(rng.choice(list("abcd"), (row_count, 4), p=[0.6, 0.25, 0.12, 0.03])).add_prefix("c")
    return analyze(table.assign(x=rng.normal(size=row_count)), Recipe(categorical=["c*"])).above_noise > 0


def _tell_story(generate: TableFactory, rng: Generator) -> Story:
    return Story(analyze(generate(rng)), None)


SIGNAL_VERDICTS = ("solid", "small", "mixed", "unstable")

CLAIMS = [
    *(
        Claim(f"Real: unrelated categories, {row_count} rows", partial(_is_category_noise_real, row_count), 0, 0.08)
        for row_count in (60, 400)
    ),
    Claim("Axes get a meaning: noise", lambda rng: _tell_story(generate_noise, rng).has_pattern, 0, 0.08),
    Claim("Far out on the map: normal", lambda rng: _tell_story(generate_normal, rng).far_rows[1] > 0, 0, 0.08),
    *(
        Claim(f"Separated: two random labels on {row_count} rows", partial(_simulate_random_labels, row_count), 0, 0.05)
        for row_count in (8, 12, 20)
    ),
    Claim("Separated: 30 random labels on 90 rows", partial(_simulate_random_labels, 90, group_count=30), 0, 0.05),
    Claim("Separated: groups 3 SD apart, 20 rows", lambda rng: _simulate_shifted_groups(rng, 20, 3)[1], 0.95),
    Claim(
        "Real but not separated: groups 0.2 SD apart, 1,000 rows",
        lambda rng: _simulate_shifted_groups(rng, 1000, 0.2) == (True, False),
        0.95,
    ),
    Claim(
        "Real: groups that differ only in spread", lambda rng: _simulate_shifted_groups(rng, 60, 0, scale=3)[0], 0, 0.08
    ),
    Claim("Real: random labels on 50 subjects × 10 rows", _simulate_subject_labels, 0, 0.08),
    Claim(
        "Clumps: one normal cloud, one component kept", partial(_has_multiple_modes, generate_normal, keep=1), 0, 0.05
    ),
    *(
        Claim(f"Clumps: one cloud, {name}", partial(_has_multiple_modes, generate), 0, 0.05)
        for name, generate in UNIMODAL_TABLES.items()
    ),
    Claim("Clumps: three clouds, 150 rows", partial(_has_multiple_modes, _generate_three_clusters), 0.95),
    Claim("Outliers found: 14 of 75 rows shifted by 1,000", partial(_measure_recall, (75, 3), 14, 1000, 3), 1),
    Claim("Outliers found: 20% of 500 rows shifted by 20 SD", partial(_measure_recall, (500, 10), 100, 20, 10), 0.95),
    Claim("Outliers found: the same, in one column of ten", partial(_measure_recall, (500, 10), 100, 20, 1), 0.95),
    Claim("Outliers found: 20% of 30 rows shifted by 20 SD", partial(_measure_recall, (30, 5), 6, 20, 5), 0.95),
    Claim("Outliers found: one cell of 500 × 10 shifted by 8 SD", partial(_measure_recall, (500, 10), 1, 8, 1), 0.8),
    *(
        Claim(
            f"Any outlier: normal, {row_count} × {column_count}",
            partial(_has_outlier, row_count, column_count),
            0,
            0.05,
        )
        for row_count, column_count in ((12, 4), (30, 3), (30, 10), (30, 100), (500, 10))
    ),
    *(
        Claim(f"Outliers a table: {name}", partial(_count_outliers, generate), 0, 1, is_count=True)
        for name, generate in SKEWED_TABLES.items()
    ),
    *(
        Claim(
            f"Outliers a table: normal with 10% blanks, {missing} fills",
            partial(_count_outliers, lambda rng: mask_cells(rng, generate_factors(rng), 0.1), missing=missing),
            0,
            0.2,
            is_count=True,
        )
        for missing in ("iterative", "mean")
    ),
    Claim("Outliers in 500 new rows: lognormal", partial(_count_new_outliers, transform=np.exp), 0, 1.5, is_count=True),
    Claim(
        "Real: noise, 200 × 10", partial(_has_verdict, partial(generate_noise, row_count=200), SIGNAL_VERDICTS), 0, 0.08
    ),
    Claim(
        "Real: noise, 50 × 3", partial(_has_verdict, lambda rng: generate_noise(rng, 50, 3), SIGNAL_VERDICTS), 0, 0.08
    ),
    Claim(
        "Real: noise with 20% blanks",
        partial(_is_above_noise, lambda rng: mask_cells(rng, generate_noise(rng), 0.2)),
        0,
        0.08,
    ),
    Claim("Small: a 1% component behind a 98% one", partial(_has_verdict, _generate_weak_component, ("small",)), 0.95),
    Claim("Bartlett’s test finds correlation: noise, 50 × 10", partial(_rejects_sphericity, 50), 0, 0.08),
    Claim("Small: one factor and noise", partial(_has_verdict, _generate_one_factor, ("small",)), 0, 0.05),
    *(
        Claim(f"Solid or small: {name}", partial(_has_verdict, generate, ("solid", "small")), 0, 0.1)
        for name, generate in DEPENDENT_TABLES.items()
    ),
    Claim("Taken as independent: rows sorted by a group", partial(_is_independent_when_sorted, "group"), 0.95),
    Claim("Taken as independent: rows sorted by a column", partial(_is_independent_when_sorted, "x0"), 0.95),
    *(
        Claim(f"Follows: unrelated columns, {name}", partial(_has_followed_column, generate), 0, 0.05)
        for name, generate in UNRELATED_COVARIATES.items()
    ),
    *(
        Claim(
            f"Follows: unrelated columns, {count} subjects × {size} shuffled rows",
            partial(_has_followed_subject_covariate, count, size),
            0,
            0.05,
        )
        for count, size in ((6, 3), (12, 10), (30, 5))
    ),
    *(
        Claim(
            f"Follows: unrelated columns, a panel of {unit_count} units × {year_count} years",
            partial(_has_followed_panel_covariate, unit_count, year_count),
            0,
            0.05,
        )
        for unit_count, year_count in ((5, 40), (25, 12))
    ),
    *(
        Claim(f"Follows: treatment and batch, {rows} × {columns}", partial(_finds_planted_design, rows, columns), 0.9)
        for rows, columns in ((8, 200), (200, 10))
    ),
    Claim("Follows: a treatment of 30 subjects × 8 rows in order", _finds_subject_treatment, 0.9),
    Claim("A pair differs: four random labels on 60 rows", _has_distinct_pair, 0, 0.08),
]
