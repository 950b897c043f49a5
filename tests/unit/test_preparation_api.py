"""Presets, sample sheets, default scales and long tables, through the public functions and the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_file, analyze_stream, load_model, read_table
from pca_core.cli.main import main
from pca_core.reporting.report import render_report
from pca_core.reporting.scripts import render_pca_core_script
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import compute_svd_pca, has_note, make_answers, make_factors, make_panel, make_tracks

COUNTS_PATH = FIXTURE_DIRECTORY / "oracles" / "preparation_counts.csv"


def make_sheet():
    names = [f"S{number}" for number in range(1, 11)]
    sheet = pd.DataFrame({"sample": names, "treatment": ["control"] * 5 + ["treated"] * 5, "dose": np.arange(10) / 3})
    return sheet.iloc[::-1]


def test_counts_preset_is_applied_unasked_and_agrees_with_deseq2():
    result = analyze_file(COUNTS_PATH)
    expected = pd.read_csv(FIXTURE_DIRECTORY / "oracles" / "preparation_expected.csv")[["PC1", "PC2"]]
    bases = [np.linalg.qr(scores - scores.mean())[0] for scores in (result.project([1, 2]), expected)]
    assert np.linalg.svd(bases[0].T @ bases[1], compute_uv=False).min() > 0.99
    assert result.preset == "counts" and result.suggested_preset is None
    assert result.findings[0].startswith("This file holds counts")
    assert "This file holds counts" in render_report(result, "Counts").decode()
    plain = result.with_recipe(Recipe(**result.notes[0].actions[0].changes))
    assert plain.recipe == Recipe() and plain.preset is None and not has_note(plain.findings, "holds counts")


def test_counts_preset_yields_to_user_and_is_never_applied_to_frame():
    results = [
        analyze_file(COUNTS_PATH, preset=None),
        analyze_file(COUNTS_PATH, Recipe(log=["*"])),
        analyze(read_table(COUNTS_PATH).frame),
    ]
    assert [(result.preset, result.recipe.normalization) for result in results] == [(None, None)] * 3
    assert [result.suggested_preset for result in results] == ["counts", None, "counts"]
    chosen = analyze_file(COUNTS_PATH, Recipe(max_features=40), preset="counts")
    assert (chosen.preset, len(chosen.columns), chosen.recipe.scaling) == ("counts", 40, "none")
    with pytest.raises(DataError, match=r"preset is 'genes', but must be one of .*“spectra”"):
        analyze_file(COUNTS_PATH, preset="genes")


def test_logged_expression_with_gene_identifiers_gets_no_preset():
    logged = np.log2(pd.read_csv(COUNTS_PATH, index_col=0) + 1)
    assert analyze_file(logged.to_csv().encode()).preset is None


def test_sheet_settles_transposing_and_its_columns_are_labels(working_directory):
    counts = pd.read_csv(COUNTS_PATH).head(60).assign(gene=[f"feature {number}" for number in range(60)])
    counts.to_csv("counts.csv", index=False)
    make_sheet().to_csv("sheet.csv", index=False)
    expected = analyze(counts.set_index("gene").T).scores
    from_file = analyze_file("counts.csv", metadata="sheet.csv")
    for result in (from_file, analyze(counts, metadata=make_sheet())):
        assert_allclose(result.scores, expected, atol=1e-9)
        assert result.schema.label_roles.default_label == "treatment" and "dose" not in result.columns
        assert has_note(result.notes, "so the table was transposed")
    namespace = {}
    exec(render_pca_core_script(from_file, "counts.csv", from_file.model.reading, "sheet.csv"), namespace)
    assert "treatment" in namespace["result"].table.all_names
    with pytest.raises(DataError, match="Joining a sample sheet needs all rows"):
        analyze_stream("counts.csv", metadata="sheet.csv")


def test_command_joins_sheet_filters_on_it_and_reopens(working_directory, capsys):
    make_sheet().to_csv("sheet.csv", index=False)
    common = [str(COUNTS_PATH), "--metadata", "sheet.csv"]
    assert main(["fit", *common, "--where", "dose>0.5", "--scores", "a.csv", "--model", "m.json"]) == 0
    assert capsys.readouterr().out.startswith("This file holds counts")
    scores = pd.read_csv("a.csv")
    assert scores["treatment"].tolist() == ["control"] * 5 + ["treated"] * 5
    assert scores["status"].tolist() == ["filtered"] * 2 + ["used"] * 8
    assert main(["fit", *common, "--reopen", "m.json", "--scores", "b.csv"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("b.csv"), scores)
    assert main(["apply", "m.json", *common, "--scores", "c.csv"]) == 0
    assert_allclose(pd.read_csv("c.csv")["PC1"][2:], scores["PC1"][2:], atol=1e-9)
    assert main(["fit", *common, "--scores", "sheet.csv"]) == 2
    capsys.readouterr()
    assert main(["fit", *common, "--preset", "none", "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["suggested_preset"] == "counts" and "add --preset counts" in output.err


def test_report_without_rows_names_no_unmatched_row():
    result = analyze_file(COUNTS_PATH, metadata=make_sheet().replace("S7", "Unmatched7"))
    assert "Unmatched7" in render_report(result, "Counts").decode()
    assert "Unmatched7" not in render_report(result, "Counts", with_rows=False).decode()


def test_answers_are_scored_unasked_only_if_they_are_most_of_the_table():
    scores, answers = make_answers()
    form = answers.assign(Timestamp="2024/03/01 10:00:00", Town=["North", "South"] * 75)
    assert_allclose(analyze_file(form.to_csv(index=False).encode()).scores["PC1"], compute_svd_pca(scores)[2][:, 0])
    assert analyze(form, Recipe(without=["x2"])).columns == ("x1", "x3", "x4", "x5", "x6")
    tracks = make_tracks(150).assign(liking=answers["x1"])
    assert "liking" not in analyze(tracks).columns
    assert analyze(tracks, Recipe(columns=["energy", "liking"])).columns == ("energy", "liking")


def test_long_table_is_pointed_out_and_pivoted_by_flag(working_directory, capsys):
    wide = make_panel().drop(columns="continent")
    wide.melt(["country", "year"]).to_csv("long.csv", index=False)
    assert has_note(analyze_file("long.csv").notes, "This table looks long")
    assert main(["fit", "long.csv", "--pivot", "country", "year", "variable", "value", "--model", "m.json"]) == 0
    assert_allclose(load_model("m.json").components.eigenvalues, analyze(wide).variance["eigenvalue"])
    assert main(["apply", "m.json", "long.csv", "--scores", "scores.csv"]) == 0
    with pytest.raises(DataError, match="a column for each “variable”"):
        analyze(make_factors(20, 4).assign(site=list("abcdefghijklmnopqrst")).melt("site"))
