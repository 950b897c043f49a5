import json

import pytest

from pca_core import DataError, load_model
from tests.support.paths import FIXTURE_DIRECTORY


@pytest.mark.parametrize("version", [1, 2])
def test_load_model_rejects_corrupt_and_newer_files(tmp_path, version):
    text = (FIXTURE_DIRECTORY / f"model_format_{version}.json").read_text()
    document = json.loads(text)
    for data, message_pattern in [
        (text[:500], "damaged"),
        ("a,b\n1,2\n", "not a PCA Lens model"),
        ("[1]", "not a PCA Lens model"),
        (json.dumps({**document, "format": 3}), "newer"),
    ]:
        with pytest.raises(DataError, match=message_pattern):
            load_model(data.encode())
    with pytest.raises(DataError, match="Cannot open"):
        load_model(tmp_path / "absent.json")
    for key in document.keys() - {"kind", "table_digest"}:
        for invalid_value in ("text", [[1e999]], -3, {"a": 1}):
            with pytest.raises(DataError, match="damaged"):
                load_model(json.dumps({**document, key: invalid_value}).encode())
    document["weights"][0][0] += 0.01
    with pytest.raises(DataError, match="'weights' is not valid"):
        load_model(json.dumps(document).encode())


def test_format_2_round_trips_and_rejects_unknown_or_inconsistent_steps():
    data = (FIXTURE_DIRECTORY / "model_format_2.json").read_bytes()
    document = json.loads(data)
    assert json.loads(load_model(data).to_json()) == document
    *steps, scaling = document["steps"]
    for changed in (steps, [*steps, {**scaling, "step": "other"}], [*steps, {**scaling, "method": "standard"}]):
        with pytest.raises(DataError, match="'steps' is not valid"):
            load_model(json.dumps({**document, "steps": changed}).encode())
