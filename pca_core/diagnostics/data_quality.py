"""Data quality checks. Each returns a note with suggested actions, and changes nothing."""

from collections.abc import Sequence

import numpy as np

from pca_core.analysis import Analysis
from pca_core.diagnostics.aggregate_rows import check_aggregate_rows
from pca_core.diagnostics.categories import find_category_offer
from pca_core.diagnostics.distortion import check_distortion
from pca_core.diagnostics.layout import suggest_reshaping
from pca_core.notes import Action, Note
from pca_core.recipe import Recipe
from pca_core.stats.arrays import Floats, Indices, create_generator
from pca_core.stats.scaling import Scaling
from pca_core.utils.text import format_count, join_quoted, quote

SAMPLE_CELLS = 1_000_000
STRONG_SKEW, MAX_SKEW_RATIO_AFTER_LOG = 2, 0.6
DOMINANT_SHARE = 0.75
MIN_DISTINCT_STEPS = 4
# In fewer rows, small counts are in order too easily by chance.
MIN_ORDERED_ROWS = 20
# Of expected to observed repeats. Correlated columns repeat many times as often as independent ones.
MIN_CHANCE_RATIO = 0.05


def check_data_quality(analysis: Analysis) -> list[Note]:
    names, recipe = np.array(analysis.columns, dtype=object), analysis.recipe
    inliers, repeated_rows = analysis.inliers, _find_repeated_rows(analysis)
    observed = inliers.sample_rows(SAMPLE_CELLS).read_observed()
    repeated_inliers = _find_repeated_rows(inliers) if analysis.rejected_row_count else repeated_rows
    if blocks := analysis.components.pipeline.category_blocks:
        # Indicators are collinear, skewed and repeated by design.
        values = np.where(np.isin(np.arange(len(names)), np.concatenate(blocks)), 0, observed)
        checks = (
            check_aggregate_rows(analysis),
            _check_numbering(names, values, recipe),
            _check_skew(names, values, analysis),
        )
        return [note for note in checks if note]
    notes = (
        _check_layout(analysis),
        find_category_offer(analysis),
        check_aggregate_rows(analysis),
        _check_dominant_column(analysis.columns, analysis.components.scaling),
        _check_numbering(names, observed, recipe),
        _check_skew(names, observed, analysis),
        check_distortion(analysis),
        _check_redundancy(names, inliers, inliers.used_rows.row_count - len(repeated_inliers)),
        _check_repeated_rows(repeated_rows, observed, analysis),
    )
    return [note for note in notes if note]


def _check_layout(analysis: Analysis) -> Note | None:
    offer = suggest_reshaping(analysis)
    return Note(f"{offer.sentence} {offer.advice}", "doubt", "the table’s layout") if offer else None


def _check_dominant_column(names: Sequence[str], scaling: Scaling) -> Note | None:
    shares = scaling.scaled_std_dev**2 / (scaling.scaled_std_dev**2).sum()
    if scaling.has_unit_variance or shares.max() < DOMINANT_SHARE:
        return None
    dominant_name = names[int(shares.argmax())]
    text = (
        f"{quote(dominant_name)} holds {shares.max():.0%} of the variance because its numbers spread widest, "
        "so the first component is little more than that column."
    )
    return Note(text, "doubt", "one column dominates", [Action("Standardise", {"scaling": "standard"})])


def _check_numbering(names: np.ndarray, sample: Floats, recipe: Recipe) -> Note | None:
    """Detect ascending integers with few gaps. A table sorted by age also matches, so the user must decide."""
    if len(sample) < MIN_ORDERED_ROWS:
        return None
    ascending = np.flatnonzero((np.diff(sample[:MIN_ORDERED_ROWS], axis=0) >= 0).all(axis=0))
    values = sample[:, ascending]
    increments = np.diff(values, axis=0)
    increase_counts = (increments > 0).sum(axis=0)
    is_ordered = (increments >= 0).all(axis=0) & (np.floor(values) == values).all(axis=0)
    # A single increase would also match any sorted binary column, and many sparse count columns.
    matches = names[ascending[is_ordered & (increase_counts >= 2) & (increments.sum(axis=0) <= 2 * increase_counts)]]
    if not (candidates := [name for name in matches if name not in (recipe.columns or ())]):
        return None
    text = (
        f"The values of {join_quoted(candidates)} only ever count up, as the numbers of rows, subjects or groups do. "
        "If that is what they are, they should not shape the components."
    )
    action = Action(f"Leave out {format_count(len(candidates), 'column')}", {"without": (*recipe.without, *candidates)})
    return Note(text, "doubt", "columns that may only number rows or groups", [action])


def _compute_skewness(values: Floats) -> Floats:
    """Ignores NaN. Zero for a constant column."""
    counts = np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1)
    centered = np.nan_to_num(values - np.nansum(values, axis=0) / counts)
    centered /= np.maximum(np.abs(centered).max(axis=0), np.finfo(float).tiny)
    squares = centered * centered
    return np.einsum("ij,ij->j", squares, centered) / counts / np.maximum(squares.sum(axis=0) / counts, 1e-100) ** 1.5


def _check_skew(names: np.ndarray, observed: Floats, analysis: Analysis) -> Note | None:
    """Report only columns whose skewness a log reduces, which excludes a narrow range with one extreme value."""
    recipe, logged = analysis.recipe, analysis.components.logged_columns
    # A log would come before these steps, and so would not act on the values that are measured here.
    if recipe.derivative or recipe.smoothing_window or recipe.difference:
        return None
    skewness, minimum = _compute_skewness(observed), np.fmin.reduce(observed, axis=0)
    candidates = np.setdiff1d(np.flatnonzero((skewness > STRONG_SKEW) & (minimum >= 0)), logged)
    logged_skewness = _compute_skewness(np.log(observed[:, candidates] + (minimum[candidates] == 0)))
    skewed = names[candidates[np.abs(logged_skewness) <= MAX_SKEW_RATIO_AFTER_LOG * skewness[candidates]]].tolist()
    if not skewed:
        return None
    text = f"Strongly skewed: {join_quoted(skewed)}. A few large values dominate there, and a log would lessen that."
    actions = [Action(f"Log {format_count(len(skewed), 'column')}", {"log": (*recipe.log, *skewed)})]
    # A table of counts is logged whole, or its columns would no longer be comparable.
    if len(skewed) < len(names) and not (observed < 0).any() and not (np.floor(observed) < observed).any():
        actions.insert(0, Action("Log every column", {"log": ("*",)}))
    return Note(text, "doubt", "skewed columns", actions)


def _check_redundancy(names: np.ndarray, analysis: Analysis, distinct_row_count: int) -> Note | None:
    """Report duplicate columns, or else exactly collinear ones."""
    recipe, scaling, spectrum = analysis.recipe, analysis.components.scaling, analysis.fit.solution.spectrum
    # With no more distinct rows than columns, any columns are collinear.
    is_tall = distinct_row_count > len(names)
    if is_tall and spectrum.rank == len(names):
        return None
    involved = np.arange(len(names))
    if is_tall:
        involved = np.flatnonzero(np.linalg.norm(spectrum.get_weights(len(names))[:, spectrum.rank :], axis=1) > 1e-8)
        # The loadings have the inner products of the standardized columns over all rows, which a sample may not.
        standardized = analysis.get_measure("loadings", range(1, spectrum.rank + 1)).to_numpy().T
    else:
        standardized = (analysis.sample_values(SAMPLE_CELLS) - scaling.center) / scaling.std_dev
    # Duplicates, in any unit or sign, have equal absolute random projections of their standardized values.
    random_weights = create_generator().standard_normal((2, len(standardized)))
    projections = np.abs(random_weights @ standardized[:, involved]).round(7)
    _, first, group = np.unique(projections, axis=1, return_index=True, return_inverse=True)
    duplicates = np.flatnonzero(first[group] != np.arange(len(involved)))
    if not is_tall:
        # Among many columns of few rows, those that are mostly one value agree by chance.
        step_counts = (np.diff(np.sort(standardized[:, duplicates], axis=0), axis=0) > 0).sum(axis=0)
        duplicates = duplicates[step_counts >= MIN_DISTINCT_STEPS]
    if len(duplicates):
        repeats, originals = names[involved[duplicates]], names[involved[first[group[duplicates]]]]
        predicate = f"repeats {quote(originals[0])}" if len(duplicates) == 1 else "each repeat another column"
        text = f"{join_quoted(repeats)} {predicate}, perhaps in another unit. What is there twice counts twice."
        action = Action("Leave out copies", {"without": (*recipe.without, *repeats)})
        return Note(text, "doubt", "copied columns", [action])
    # A step along the rows ties the columns together by design.
    if not is_tall or recipe.normalization or recipe.derivative or recipe.smoothing_window:
        return None
    text = (
        f"Exactly collinear: {join_quoted(names[involved], 8)}. Some of them follow from the others, as a total does "
        f"from its parts, which leaves {format_count(len(names) - spectrum.rank, 'component')} with no variance."
    )
    return Note(text, "doubt", "collinear columns")


def _find_repeated_rows(analysis: Analysis) -> Indices:
    """Return the table indices of the rows that equal an earlier row in every used column."""
    rows, columns = analysis.used_rows, analysis.column_indices
    # Days on which nothing moved are no repeats.
    if analysis.recipe.difference:
        return np.empty(0, np.intp)
    multipliers = create_generator().integers(2**63, size=len(columns), dtype=np.uint64) * 2 + 1

    def hash_rows(block: Floats) -> list[np.ndarray]:
        bits = (block + 0.0).view(np.uint64)
        # Integer-valued floats differ only in their high bits, which the product would overflow.
        bits ^= bits >> 32
        return [np.einsum("ij,j->i", bits, multipliers)]

    hashes = np.concatenate(rows.reduce(hash_rows, columns))
    if np.diff(np.sort(hashes)).all():
        return np.empty(0, np.intp)
    return np.delete(rows.row_indices, np.unique(hashes, return_index=True)[1])


def _are_chance_repeats(repeat_count: int, observed: Floats, row_count: int) -> bool:
    """Whether independent columns with these few levels would give enough pairs of equal rows to explain them."""
    expected_pair_count = row_count * (row_count - 1) / 2
    for column in observed.T:
        sizes = np.unique(column, return_counts=True)[1]
        expected_pair_count *= sizes @ (sizes - 1) / (len(column) * (len(column) - 1))
        if expected_pair_count < MIN_CHANCE_RATIO * repeat_count:
            return False
    return True


def _check_repeated_rows(rows: Indices, observed: Floats, analysis: Analysis) -> Note | None:
    if not len(rows) or _are_chance_repeats(len(rows), observed, analysis.used_rows.row_count):
        return None
    text = (
        f"{format_count(len(rows), 'row')} {'repeats' if len(rows) == 1 else 'repeat'} an earlier row in every used "
        f"column, starting with row {rows[0] + 1:,}. Repeats count as separate rows."
    )
    action = Action("Exclude repeats", {"exclude": (*analysis.recipe.exclude, *rows.tolist())})
    return Note(text, "doubt", "repeated rows", [action])
