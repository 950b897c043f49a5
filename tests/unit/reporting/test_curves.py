import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze
from pca_core.exploration.labels import build_labels
from pca_core.exploration.ordered_columns import find_ordered_columns
from pca_core.exploration.timeline import build_timeline, build_trajectories
from pca_core.plotting.curve_figures import plot_column_curves
from pca_core.plotting.time_figures import plot_paths
from pca_core.reporting.curves import build_report_sections
from tests.support.curves import WAVELENGTHS, make_spectra, make_yields
from tests.support.tables import make_factors, make_noise, make_panel
from tests.support.unsafe_text import UNSAFE_LABELS, UNSAFE_NAME


@pytest.mark.parametrize("label", ["genre", "1M", None])
def test_figures_pass_plotly_validation(label):
    table = make_yields(240).assign(genre=UNSAFE_LABELS * 40)
    table["date"] = np.repeat(table["date"][:20].to_numpy(), 12)
    table["unit"] = [f"<script>{number}" for number in range(12)] * 20
    result = analyze(table, Recipe(names={2: UNSAFE_NAME}, row_names=["unit", "date"]))
    labels, ordered = label and build_labels(result, label), find_ordered_columns(result)
    figures = [section.figure for section in build_report_sections(result, labels, True).values()]
    assert len(figures) == 3
    interval = result.stability.get_loading_interval(result, 1)
    figures.append(plot_column_curves(ordered, result.loadings[["PC1"]], "Loading", interval))
    for highlighted in ([], ["<script>3"]):
        figures.append(plot_paths(build_trajectories(result, build_timeline(result), [1, 2], labels, highlighted)))
    for figure in figures:
        assert "script>" not in str(go.Figure(figure.to_dict()).to_dict())


def test_sections_are_only_those_that_apply():
    assert build_report_sections(analyze(make_factors(50, 20)), None, True) == {}
    assert list(build_report_sections(analyze(make_panel()), None, True)) == ["scores_over_time"]
    assert list(build_report_sections(analyze(make_yields()), None, False)) == ["loading_curves"]
    ambiguous_dates = make_factors(4, 3).assign(date=["01/02/2024", "03/01/2024", "02/03/2024", "01/01/2024"])
    assert build_report_sections(analyze(ambiguous_dates), None, True) == {}


def test_loading_curve_follows_positions_and_breaks_at_gaps():
    table = make_spectra().sample(frac=1, axis=1, random_state=0)
    result = analyze(table, Recipe(max_features=40, scaling="none", normalization="snv"))
    curve = build_report_sections(result, None, False)["loading_curves"].figure.data[0]
    positions = curve.x[~np.isnan(curve.x)]
    assert np.nanmax(np.diff(curve.x)) == 2 < np.diff(positions).max()
    expected = result.loadings.loc[[f"{position:.0f} nm" for position in positions], "PC1"]
    assert_allclose(curve.y[~np.isnan(curve.x)], expected, rtol=1e-6)


def test_row_curves_keep_rare_group_and_state_sample():
    table = make_spectra(row_count=2000).assign(kind=["common"] * 1999 + ["rare"], fat=make_noise(2000, 1)["x1"])
    result = analyze(table)
    section = build_report_sections(result, build_labels(result, "kind"), True)["row_curves"]
    (rare,) = [trace for trace in section.figure.data if trace.name == "rare"]
    assert_allclose(rare.y, table.iloc[-1, : len(WAVELENGTHS)].astype(float), rtol=1e-6)
    assert f"sample of {len(section.figure.data)} of 2,000 rows" in section.caption
    assert section.caption.endswith("not on the curve: fat.")


@pytest.mark.parametrize(("row_count", "is_decimated"), [(500, False), (20_000, True)])
def test_time_caption_states_decimation_and_missing_times(row_count, is_decimated):
    times = pd.Series(pd.date_range("2024-01-01", periods=row_count, freq="h")).mask(lambda times: times.index == 5)
    result = analyze(make_factors(row_count, 3).assign(when=times))
    caption = build_report_sections(result, None, True)["scores_over_time"].caption
    assert ("thinned" in caption) == is_decimated
    assert "1 row with no “when”" in caption
