"""Seeded table generators, a reference PCA implementation and shared assertions."""

import numpy as np
import pandas as pd


def to_frame(values):
    return pd.DataFrame(values, columns=[f"x{number}" for number in range(1, values.shape[1] + 1)])


def make_noise(row_count, column_count, seed=0):
    return to_frame(np.random.default_rng(seed).normal(size=(row_count, column_count)))


def make_factors(row_count, column_count, strengths=(3, 2, 1.2), seed=0, structure=0):
    """Return latent factors plus unit noise. `structure` seeds the orthogonal directions, and `seed` the rows."""
    directions = np.linalg.qr(np.random.default_rng(structure).normal(size=(column_count, len(strengths))))[0]
    generator = np.random.default_rng([seed, 1])
    factors = generator.normal(size=(row_count, len(strengths))) * strengths * np.sqrt(column_count) / 2
    return to_frame(factors @ directions.T + generator.normal(size=(row_count, column_count)))


def make_correlated_blocks(row_count, block_sizes, seed=0):
    """Return one block of columns for each of `block_sizes`. The columns of a block share one latent factor."""
    factors = make_noise(row_count, len(block_sizes), seed + 100).to_numpy()
    return to_frame(
        np.repeat(factors, block_sizes, axis=1) + 0.5 * make_noise(row_count, sum(block_sizes), seed).to_numpy()
    )


def make_tracks(row_count=300, seed=0):
    """Return a table with an ID, a title, a genre and six measurements whose means depend on the genre."""
    generator = np.random.default_rng(seed)
    genre = generator.integers(5, size=row_count)
    values = make_factors(row_count, 6, seed=seed).to_numpy() + np.random.default_rng(9).normal(size=(5, 6))[genre] * 3
    table = pd.DataFrame(values.round(4), columns=["energy", "tempo", "valence", "loudness", "liveness", "speech"])
    table.insert(0, "genre", np.array(["Rock", "Electronic", "Classical", "Folk", "Jazz"])[genre])
    table.insert(0, "title", [f"Song {number}" for number in range(row_count)])
    table.insert(0, "track_id", np.arange(row_count) * 7 + 3)
    return table


def compute_svd_pca(values, standardize=True):
    """Return eigenvalues, weights and scores from a full SVD of `values`, centered in extended precision."""
    table = np.asarray(values, np.longdouble)
    for _ in range(2):
        table = table - table.mean(axis=0)
    table = (table / (table.std(axis=0, ddof=1) if standardize else 1)).astype(float)
    _, singular_values, weights = np.linalg.svd(table, full_matrices=False)
    component_count = min(len(table) - 1, table.shape[1])
    weights = weights[:component_count].T
    weights = weights * np.sign(weights[np.abs(weights).argmax(axis=0), range(component_count)])
    return singular_values[:component_count] ** 2 / (len(table) - 1), weights, table @ weights


def assert_equal_up_to_sign(actual, expected, tolerance):
    actual, expected = np.asarray(actual), np.asarray(expected)
    np.testing.assert_allclose(actual, expected * np.sign((actual * expected).sum(axis=0)), rtol=0, atol=tolerance)


def has_note(notes, *parts):
    return any(all(part in note for part in parts) for note in notes)


def make_panel(unit_count=30, years=range(2001, 2009)):
    """Return a simulated table with one row for each country and year."""
    keys = pd.MultiIndex.from_product([[f"Country {unit}" for unit in range(unit_count)], years])
    table = keys.to_frame(index=False, name=["country", "year"])
    table["continent"] = np.array(["Asia", "Europe", "Africa"])[np.arange(len(table)) // len(years) % 3]
    return table.join(make_factors(len(table), 4).round(4))


AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def make_answers(row_count=150, block_sizes=(3, 3)):
    """Return simulated answers as scores from 1 to 5, and as the texts of AGREEMENT."""
    scores = (make_correlated_blocks(row_count, block_sizes) + 3).round().clip(1, 5).astype(int)
    return scores, scores.map(lambda score: AGREEMENT[score - 1])
