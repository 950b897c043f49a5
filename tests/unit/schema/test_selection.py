import pytest

from pca_core import Recipe, analyze
from tests.support.tables import make_tracks


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        (["l*"], ["loudness", "liveness"]),
        (["8:"], ["liveness", "speech"]),
        (["tempo:loudness"], ["tempo", "valence", "loudness"]),
        (["#1:#5"], ["energy", "tempo"]),
        (["speech", "E*"], ["speech", "energy"]),
    ],
)
def test_columns_are_selected_by_name_pattern_and_range(selectors, expected):
    assert list(analyze(make_tracks(), Recipe(columns=selectors)).weights.index) == expected
