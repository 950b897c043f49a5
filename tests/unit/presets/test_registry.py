from dataclasses import replace

import numpy as np
import pytest

from pca_core import DataError, Recipe, analyze, analyze_stream, read_table
from pca_core.presets import PRESETS, find_offer
from pca_core.samples import APP_DIRECTORY
from pca_core.schema.answer_scales import find_answer_scales
from tests.support import presets
from tests.support.tables import make_factors, make_noise, make_tracks

TABLES = {
    "counts": presets.make_counts,
    "composition": presets.make_concentrations,
    "spectra": presets.make_spectra,
    "questionnaire": presets.make_items,
    "time-series": presets.make_prices,
}


@pytest.mark.parametrize("name", PRESETS)
def test_preset_is_offered_once_despite_blanks_and_exclusions(name):
    table = TABLES[name]().astype(float)
    table.iloc[[3, 7], 1] = np.nan
    offer, result = presets.accept_offer(table, exclude=[0])
    assert offer.name == name and offer.changes == presets.build_changes(name, table, exclude=[0])
    assert find_offer(result) is None


@pytest.mark.parametrize("name", PRESETS)
def test_prepared_table_gets_no_offer(name):
    assert presets.find_offer_name(TABLES[name](), scaling="none") is None


@pytest.mark.parametrize("name", PRESETS)
def test_stream_gets_same_changes_and_no_offer(name, tmp_path):
    (table := TABLES[name]()).to_csv(path := tmp_path / "table.csv", index=False)
    result = analyze_stream(path)
    assert find_offer(result) is None
    if name == "time-series":
        with pytest.raises(DataError, match="time-series preset needs all rows"):
            PRESETS[name].build_changes(result.source, Recipe())
    else:
        assert PRESETS[name].build_changes(result.source, Recipe()) == presets.build_changes(name, table)


@pytest.mark.parametrize("frame", [make_noise(3, 2), make_noise(20, 3000), make_factors(500, 40) + 50, make_tracks()])
def test_ordinary_table_gets_no_offer(frame):
    assert presets.find_offer_name(frame) is None


@pytest.mark.parametrize("name", ["music_simulated", "penguins", "wine", "digits"])
def test_ordinary_sample_gets_no_offer(name):
    assert presets.find_offer_name(read_table(APP_DIRECTORY / f"sample_data/{name}.csv").frame) is None


@pytest.mark.parametrize(("name", "column_count"), [("counts", 500), ("spectra", 140), ("questionnaire", 16)])
def test_simulated_sample_gets_its_preset(name, column_count):
    frame = read_table(APP_DIRECTORY / f"sample_data/{name}_simulated.csv").frame
    recipe = Recipe(ordinal=find_answer_scales(dict(frame.select_dtypes(exclude="number").items())))
    offer = find_offer(analyze(frame, recipe))
    assert offer.name == name and len(analyze(frame, replace(recipe, **offer.changes)).columns) == column_count
