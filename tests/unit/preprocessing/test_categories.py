import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_file, analyze_stream, apply_model, load_model, reopen
from pca_core.cli.main import main
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.exploration.roles import assign_role, get_roles
from pca_core.reporting.outliers import summarize_outliers
from pca_core.reporting.report import render_report
from pca_core.reporting.sentences import describe_component, describe_methods
from tests.support.paths import FIXTURE_DIRECTORY
from tests.support.tables import assert_equal_up_to_sign, has_note, make_tracks

CATEGORIES = ["grade", "region", "owner"]
FAMD = Recipe(categorical=CATEGORIES, keep=2)


def read_fixture(name, **options):
    return pd.read_csv(FIXTURE_DIRECTORY / "oracles" / f"categories_{name}.csv", **options)


def make_unrelated_categories(row_count, seed, shares=(0.6, 0.25, 0.12, 0.03)):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.choice(list("abcd"), (row_count, 4), p=shares)).add_prefix("c")
    return table.assign(x=generator.normal(size=row_count))


def test_famd_matches_factominer():
    result = analyze(read_fixture("table"), FAMD)
    assert_allclose(result.variance["share"], read_fixture("shares")["famd"], rtol=1e-9)
    # FactoMineR divides by n.
    assert_equal_up_to_sign(result.scores * np.sqrt(120 / 119), read_fixture("scores").iloc[:, :2], 1e-8)
    assert_allclose(result.column_contributions, read_fixture("contributions", index_col=0), atol=1e-9)
    assert "5 columns and 120 rows" in result.findings[-3] and "mixed data" in describe_methods(result)


def test_table_without_numbers_gets_mca_unasked():
    result = analyze(read_fixture("table")[CATEGORIES])
    assert_allclose(result.variance["share"], read_fixture("shares")["mca"].dropna(), rtol=1e-9)
    assert_equal_up_to_sign(result.project([1, 2]) * np.sqrt(120 / 119 / 3), read_fixture("scores").iloc[:, 2:], 1e-8)
    assert "(MCA)" in describe_methods(result) and has_note(result.findings, "9 levels of 3 columns")


def test_numeric_codes_are_levels_and_not_also_numbers():
    table = read_fixture("table")
    coded = table.assign(region=pd.factorize(table["region"])[0])
    assert_allclose(analyze(coded, FAMD).variance, analyze(table, FAMD).variance)
    assert not has_note(analyze(coded, FAMD).notes, "by choice")


def test_model_round_trips_and_reports_unseen_level(working_directory, capsys):
    result = analyze(table := read_fixture("table"), FAMD)
    model = load_model(result.model.to_json())
    for copy in (apply_model(model, table), reopen(model, table), pickle.loads(pickle.dumps(result))):
        assert_allclose(copy.scores, result.scores, atol=1e-9)
    unseen, blank = (table.assign(region=table["region"].mask(table.index == 3, value)) for value in ("moon", None))
    assert_allclose(apply_model(model, unseen).scores, apply_model(model, blank).scores)
    assert has_note(apply_model(model, unseen).notes, "has not seen", "“region = moon”")
    assert not has_note(apply_model(model, blank).notes, "has not seen")
    table.to_csv("table.csv", index=False)
    unseen.to_csv("unseen.csv", index=False)
    assert (
        main(["fit", "table.csv", "--categorical", "grade,region,owner", "--model", "m.json", "--report", "r.html"])
        == 0
    )
    assert main(["apply", "m.json", "unseen.csv", "--stream", "--flags", "--scores", "scores.csv"]) == 0
    assert "region = moon" in capsys.readouterr().err
    with pytest.raises(DataError, match="Fitting categories needs all rows"):
        analyze_stream("table.csv", FAMD)


@pytest.mark.parametrize("missing", ["iterative", "mean", "drop"])
def test_blank_category_counts_as_one_cell(missing):
    table = read_fixture("table")
    table.loc[[3, 9], "region"] = None
    result = analyze(table, Recipe(categorical=CATEGORIES, missing=missing))
    assert has_note(result.notes, "2 rows with blanks" if missing == "drop" else "2 blank cells in 2 rows")
    assert_allclose(result.prepared().filter(like="region").sum(axis=1), 1)
    assert len(result.variance) == 8


@pytest.mark.parametrize("row_count", [60, 400])
def test_unrelated_categories_are_rarely_called_real(row_count):
    tables = (make_unrelated_categories(row_count, seed) for seed in range(30))
    assert sum(analyze(table, Recipe(categorical=["c*"])).above_noise > 0 for table in tables) <= 4
    assert analyze(read_fixture("table"), FAMD).above_noise == 2


def test_sentences_speak_of_levels_and_limits_say_that_they_do_not_apply():
    result = analyze(read_fixture("table"), FAMD)
    sentence = describe_component(result, 1)
    assert "owner = " in sentence and "high owner" not in sentence and "low owner" not in sentence
    assert not result.outliers()[["unusual", "outlier"]].any(axis=None)
    assert "do not apply" in summarize_outliers(OutlierReport(result))
    assert not has_note(result.notes, "collinear") and not has_note(result.notes, "Rare")
    assert "do not apply" in render_report(result, "Mixed").decode()


def test_rare_level_that_makes_a_component_is_named():
    table = read_fixture("table")
    table.loc[[5, 6], ["grade", "region"]] = "odd"
    result = analyze(table, Recipe(categorical=CATEGORIES, keep=3))
    assert has_note(result.notes, "Rare levels make", "= odd” (2 rows)") and has_note(
        result.findings, "rare levels shape"
    )


def test_categories_are_offered_only_where_they_are_much_of_the_table():
    (offer,) = (note for note in analyze(read_fixture("table")).notes if "hold categories" in note)
    assert offer.actions[0].changes == {"categorical": CATEGORIES}
    assert not has_note(analyze(make_tracks()).notes, "hold categories")


def test_role_adds_and_removes_category():
    result = analyze(make_tracks())
    fitted = result.with_recipe(assign_role(result, result.recipe, "genre", "measurement"))
    assert get_roles(fitted)["genre"] == "measurement" and "genre = Jazz" in fitted.columns
    assert fitted.with_recipe(assign_role(fitted, fitted.recipe, "genre", "label")).columns == result.columns


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"categorical": ["title"]}, "“title” has 300 different values"),
        ({"categorical": ["genre"], "normalization": "snv"}, "together with “normalization”"),
        ({"categorical": ["genre"], "method": "robust"}, "together with “method”"),
        ({"categorical": ["genre"], "columns": ["genre"]}, "at least 2"),
    ],
)
def test_unsuitable_category_is_refused_by_name(fields, message):
    with pytest.raises(DataError, match=message):
        analyze(make_tracks(), Recipe(**fields))


def test_frequency_table_and_sorted_rows_give_the_analysis_of_the_cases():
    cases = read_fixture("table")[CATEGORIES]
    frequencies, expected = cases.value_counts(sort=False).rename("Freq").reset_index(), analyze(cases)
    for result in (
        analyze(frequencies),
        analyze_file(frequencies.to_csv().encode()),
        analyze_file(cases.to_csv().encode()),
    ):
        assert result.columns == expected.columns and result.stability.dependence is None
        assert_allclose(result.variance, expected.variance)
    assert has_note(analyze(frequencies).notes, "rows became 120")
    assert_allclose(reopen(analyze(frequencies).model, frequencies).variance, expected.variance)
    assert analyze(frequencies.rename(columns={"Freq": "age"})).components.row_count == len(frequencies)
