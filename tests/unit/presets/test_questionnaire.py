import numpy as np
import pytest

from pca_core import DataError
from tests.support.presets import accept_offer, build_changes, find_offer_name, make_items
from tests.support.tables import make_noise, to_frame


def test_only_items_are_rotated():
    generator, items = np.random.default_rng(0), make_items()
    items["x12"] = items["x12"].clip(2, 4)
    table = items.assign(education=generator.integers(1, 6, 300), smoker=generator.integers(1, 3, 300))
    offer, result = accept_offer(table.assign(age=generator.integers(18, 70, 300)))
    assert "12 items scored between 1 and 5" in offer.sentence
    assert (result.columns, result.kept, result.recipe.rotation) == (tuple(items.columns), 3, "varimax")


def test_ordinal_columns_are_items_whatever_their_point_count():
    answers = ["Never", "Sometimes", "Often"]
    table = (make_items() // 2).map(answers.__getitem__).assign(height=make_noise(300, 1)["x1"])
    assert accept_offer(table, ordinal={"x*": answers})[0].changes["without"] == ("height",)


def test_chosen_rotation_suppresses_offer():
    assert find_offer_name(make_items(), rotation="varimax") is None


@pytest.mark.parametrize(
    "frame",
    [
        to_frame(np.random.default_rng(0).poisson(1, (200, 20))),
        to_frame(np.random.default_rng(0).poisson(np.random.default_rng(1).uniform(0.2, 3, 60), (30, 60))),
        to_frame(np.random.default_rng(0).binomial(2, 0.4, (200, 50))),
        make_items().join(make_noise(300, 20).add_prefix("m")),
    ],
    ids=["small counts", "species", "genotypes", "mostly measurements"],
)
def test_other_tables_get_no_offer(frame):
    assert find_offer_name(frame) is None


def test_table_without_items_is_refused_unless_columns_are_selected():
    with pytest.raises(DataError, match="one answer scale"):
        build_changes("questionnaire", make_noise(50, 6))
    assert build_changes("questionnaire", make_noise(50, 6), columns=["x*"]).keys() == {"keep", "rotation"}
