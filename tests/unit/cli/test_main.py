import json
import subprocess
import sys

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, load_model
from pca_core.cli.main import main
from tests.support.browser import ROOT
from tests.support.tables import compute_svd_pca, make_tracks


@pytest.fixture(autouse=True)
def tracks_file(working_directory):
    make_tracks().to_csv("tracks.csv", index=False)


def test_fit_prints_summary_to_stdout_and_notes_to_stderr(capsys):
    assert main(["fit", "tracks.csv"]) == 0
    stdout, stderr = capsys.readouterr()
    eigenvalues = compute_svd_pca(make_tracks().iloc[:, 3:])[0]
    assert f"{eigenvalues[0] / 6:.2%}" in stdout and "Cumulative" in stdout
    assert "“track_id” (ID)" in stderr


def test_fit_prints_json_and_omits_label_column(capsys):
    main(["fit", "tracks.csv", "--json", "--label", "speech", "--variance", "100%", "--scores", "out.csv"])
    summary = json.loads(capsys.readouterr().out)
    assert (summary["rows"], summary["kept"], summary["columns"]) == (300, 5, list(make_tracks())[3:8])
    assert_allclose(summary["eigenvalues"], compute_svd_pca(make_tracks().iloc[:, 3:8])[0])
    assert list(pd.read_csv("out.csv"))[:5] == ["track_id", "title", "genre", "speech", "PC1"]


def test_fit_saves_recipe_and_read_options_for_reopen(capsys):
    make_tracks().assign(plays=lambda table: table["tempo"].abs() + 1).to_csv(
        "odd.txt", sep=":", decimal=",", index=False
    )
    flags = """--columns energy,tempo 6: --without speech --scaling none --missing drop --keep 2 --rotation varimax
        --log plays --keep-codes tempo --exclude 1 8 --flip 2 --name 1=Drive
        --separator : --decimal comma --header-row 1 --encoding utf-8"""
    assert main(["fit", "odd.txt", *flags.split(), "--model", "model.json", "--json"]) == 0
    expected_output = capsys.readouterr().out
    recipe = Recipe(
        ["energy", "tempo", "6:"],
        "none",
        "drop",
        2,
        0.9,
        "varimax",
        ["speech"],
        ["plays"],
        ["tempo"],
        [0, 7],
        [2],
        {1: "Drive"},
    )
    assert load_model("model.json").recipe == recipe
    assert main(["fit", "odd.txt", "--reopen", "model.json", "--json"]) == 0
    assert capsys.readouterr().out == expected_output


def test_apply_scores_new_rows():
    make_tracks(40, seed=3).to_csv("new.csv", index=False)
    main(
        [
            "fit",
            "tracks.csv",
            "--keep",
            "2",
            "--model",
            "model.json",
            "--report",
            "report.html",
            "--workbook",
            "book.xlsx",
        ]
    )
    assert main(["apply", "model.json", "new.csv", "--scores", "new.parquet", "--flags"]) == 0
    training_rows, new_rows = make_tracks().iloc[:, 3:], make_tracks(40, seed=3).iloc[:, 3:]
    saved = pd.read_parquet("new.parquet")
    assert_allclose(
        saved[["PC1", "PC2"]],
        (new_rows - training_rows.mean()) / training_rows.std() @ analyze(training_rows, Recipe(keep=2)).weights,
    )
    assert "unusual" in saved


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("fit absent.csv", "no such file"),
        ("absent.csv", "no such file"),
        ("fit tracks.csv --columns enrgy tempo --scores out.csv", "Did you mean “energy”"),
        ("fit tracks.csv --variance 95", "0.9 for 90%"),
        ("fit tracks.csv --scores ./tracks.csv", "overwrite the input"),
        ("fit tracks.csv --scores out.csv --report out.csv", "Two outputs"),
        ("fit tracks.csv --scores out.csv --model nowhere/model.json", "Cannot write"),
        ("fit tracks.csv --scores out.xlsx", ".csv or .parquet"),
        ("fit tracks.csv --model .", "folder"),
        ("apply tracks.csv tracks.csv --scores out.csv", "not a PCA Lens model"),
    ],
)
def test_invalid_input_exits_with_status_2_and_modifies_no_file(arguments, expected_message, capsys, working_directory):
    original_bytes = (working_directory / "tracks.csv").read_bytes()
    assert main(arguments.split()) == 2
    stdout, stderr = capsys.readouterr()
    assert expected_message in stderr and not stdout
    assert [path.read_bytes() for path in working_directory.iterdir()] == [original_bytes]


def test_terminal_control_characters_are_escaped(capsys):
    make_tracks().rename(columns={"title": "\x1b[2Jtitle"}).to_csv("tracks.csv", index=False)
    main(["fit", "tracks.csv"])
    assert "\\x1b[2Jtitle" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "unneeded_module"),
    [(["--help"], "pandas"), (["fit", "--help"], "pandas"), (["fit", "tracks.csv", "--report", "r.html"], "streamlit")],
)
def test_commands_do_not_import_unneeded_modules(arguments, unneeded_module):
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from pca_core.cli.main import main; main({arguments!r})"
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "argparse" in imported and not imported & {unneeded_module, "streamlit"}
    assert "examples:" in process.stdout or "PC1" in process.stdout
