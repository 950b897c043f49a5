"""Verify each lesson's statements against the data in its frames."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.decomposition import PCA

from pca_core import Recipe, analyze, read_table
from pca_core.reporting.glossary import GLOSSARY, get_terms_up_to
from pca_core.samples import get_sample_path
from pca_core.tutorial.course import STEPS, parse_step_number
from pca_core.tutorial.data import examples
from pca_core.tutorial.data.cloud_columns import find_cloud_columns
from pca_core.tutorial.data.datasets import find_top_loading_columns, sample_dataset
from pca_core.tutorial.data.reconstruction import reconstruct_digits
from pca_core.tutorial.lesson import LessonInput
from pca_core.tutorial.lessons import (
    component_count,
    dimensionality,
    eigenvectors,
    limitations,
    line_fit,
    projection,
    scores,
)

VIEWS = [view for step in STEPS.values() for view in step.views]
MARKUP = "<b>%{x}$a$"
# Frame values are rounded to five significant digits.
TOLERANCE = 2e-3


class RenderedFrame:
    """The figure state after the browser applies `frame` to `spec`."""

    def __init__(self, spec, frame):
        traces = [dict(trace) for trace in spec["data"]]
        for index, update in zip(frame["traces"], frame["data"], strict=True):
            traces[index] |= update
        self.traces = {trace["name"]: trace for trace in traces}
        self.annotations = [annotation["text"] for annotation in (spec["layout"] | frame["layout"])["annotations"]]
        self.title = self.annotations[0]

    def get_values(self, name, key):
        return np.array(self.traces[name][key], float)

    def get_points(self, name):
        return np.column_stack([self.get_values(name, axis) for axis in "xyz" if axis in self.traces[name]])

    def get_vectors(self, name):
        """Return the vector from the start to the end of each segment."""
        return self.get_points(name)[1::3] - self.get_points(name)[::3]


def render_frames(lesson):
    figure = lesson.figure
    spec = {"data": [trace.to_plotly_json() for trace in figure.data], "layout": figure.layout.to_plotly_json()}
    return [RenderedFrame(spec, frame) for frame in figure.to_dict()["frames"]]


def get_play_order(lesson):
    return [int(name) for name in lesson.figure.to_dict()["layout"]["updatemenus"][0]["buttons"][0]["args"][0]]


def normalize(vector):
    return vector / np.linalg.norm(vector)


def compute_variance(points):
    return points.var(axis=0, ddof=1).sum()


def analyze_penguins(**options):
    return analyze(read_table(get_sample_path("Penguins")).frame, Recipe(**options))


@pytest.fixture(params=["example", "positive correlation", "negative correlation"])
def two_column_input(request):
    if request.param == "example":
        return LessonInput(show_regression=True)
    second = "body_mass_g" if request.param == "positive correlation" else "bill_depth_mm"
    return LessonInput(analyze_penguins(), ["flipper_length_mm", second], show_regression=True)


def test_variance_and_error_match_points_and_sum_to_total_variance(two_column_input):
    for frame in render_frames(line_fit.build_lesson(two_column_input)):
        rows, projections = frame.get_points("Rows"), frame.get_points("Projections")
        variance, error = (frame.get_values(name, "y")[0] for name in ("Spread", "Error"))
        expected = compute_variance(projections), compute_variance(rows - projections)
        assert (variance, error) == pytest.approx(expected, abs=TOLERANCE)
        assert variance + error == pytest.approx(compute_variance(rows), abs=TOLERANCE)
        assert frame.get_vectors("Gaps") @ normalize(frame.get_points("Line")[1]) == pytest.approx(0, abs=TOLERANCE)


def test_max_variance_line_is_pc1(two_column_input):
    frames = render_frames(line_fit.build_lesson(two_column_input))
    best = max(frames, key=lambda frame: frame.get_values("Spread", "y")[0])
    expected = PCA(svd_solver="full").fit(best.get_points("Rows")).components_[0]
    assert abs(normalize(best.get_points("Line")[1]) @ expected) == pytest.approx(1, abs=1e-7)
    assert [frame for frame in frames if "most spread" in frame.title] == [best]


def test_playback_converges_to_pc1_then_rotates_it_to_x_axis(two_column_input):
    lesson = line_fit.build_lesson(two_column_input)
    frames, order = render_frames(lesson), get_play_order(lesson)
    converged, rotated = frames[order[-line_fit.ROTATION_FRAME_COUNT - 1]], frames[order[-1]]
    assert "most spread" in converged.title
    eigenvalues = PCA().fit(converged.get_points("Rows")).explained_variance_
    assert np.cov(rotated.get_points("Rows").T) == pytest.approx(np.diag(eigenvalues), abs=TOLERANCE)


def test_regression_has_vertical_residuals_and_least_squares_slope(two_column_input):
    frame = render_frames(line_fit.build_lesson(two_column_input))[0]
    x, y = frame.get_points("Regression")[1]
    assert y / x == pytest.approx(np.polyfit(*frame.get_points("Rows").T, 1)[0], abs=TOLERANCE)
    assert frame.get_vectors("Vertical gaps")[:, 0] == pytest.approx(0, abs=TOLERANCE)
    lesson = line_fit.build_lesson(replace(two_column_input, show_regression=False))
    assert "Regression" not in render_frames(lesson)[0].traces


def test_three_components_explain_95_percent_of_flight_variance():
    lesson = dimensionality.build_fly_lesson(LessonInput())
    frames = render_frames(lesson)
    distances, components = (
        np.array([frame.get_values(name, "y") for frame in frames]) for name in ("Distances", "Components")
    )
    assert distances.shape[1] == 8
    assert compute_variance(components) == pytest.approx(compute_variance(distances), rel=TOLERANCE)
    assert compute_variance(components[:, :3]) / compute_variance(distances) == pytest.approx(0.95, abs=0.015)
    assert "95%" in lesson.sentences[-1]


def test_heatmaps_show_column_correlations_and_uncorrelated_components():
    analysis = examples.load_wine()
    lesson = dimensionality.build_correlation_lesson(LessonInput(analysis))
    last, lower_triangle = render_frames(lesson)[-1], np.tril_indices(10, -1)
    expected = analysis.table.frame[find_top_loading_columns(analysis, 10)].corr().to_numpy()
    assert "10 columns mean 45 correlations" in last.title
    assert last.get_values("Columns", "z")[lower_triangle] == pytest.approx(expected[lower_triangle], abs=0.006)
    assert not last.get_values("Components", "z")[lower_triangle].any()


def test_salary_dominates_pc1_until_standardized():
    first, *_, last = render_frames(STEPS[3].views[0].build_lesson(LessonInput()))
    for frame in (first, last):
        table = np.column_stack([frame.get_values(f"Column {number}", "x") for number in range(1, 6)])
        assert frame.get_values("Parts", "x") == pytest.approx(PCA().fit(table).components_[0] ** 2, abs=TOLERANCE)
    assert "Salary" in first.title
    assert first.get_values("Parts", "x")[0] > 0.999
    assert last.get_values("Parts", "x").max() < 0.3
    assert table.std(axis=0, ddof=1) == pytest.approx(1, abs=TOLERANCE)


@pytest.mark.parametrize(("stage", "kept"), [("In 3D", 3), ("On the plane", 2), ("On the line", 1)])
def test_projections_match_sklearn(stage, kept):
    (frame,) = (frame for frame in render_frames(projection.build_lesson(LessonInput())) if stage in frame.title)
    rows = frame.get_points("Rows")
    oracle = PCA(kept).fit(rows)
    expected = oracle.inverse_transform(oracle.transform(rows))
    assert frame.get_points("Projections") == pytest.approx(expected, abs=TOLERANCE)
    assert f"{oracle.explained_variance_ratio_.sum():.1%}" in frame.title
    displayed_weights = [float(weight) for weight in re.findall(r"<b>(\+[\d.]+)</b> ×", frame.annotations[1])]
    assert displayed_weights == pytest.approx(oracle.components_[0], abs=0.006)


def test_only_eigenvectors_keep_direction_and_scale_by_eigenvalue(two_column_input):
    before, *_, after = render_frames(eigenvectors.build_lesson(two_column_input))
    covariance = np.cov(before.get_points("Rows").T)
    for name, eigenvalue in zip(("PC2", "PC1"), np.linalg.eigvalsh(covariance), strict=True):
        assert np.linalg.norm(before.get_vectors(name), axis=1) == pytest.approx(1, abs=TOLERANCE)
        assert after.get_vectors(name) == pytest.approx(eigenvalue * before.get_vectors(name), abs=TOLERANCE)
    start, end = before.get_vectors("Other arrows"), after.get_vectors("Other arrows")
    assert end == pytest.approx(start @ covariance, abs=TOLERANCE)
    assert np.abs(start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]).min() > 0.1


@pytest.mark.parametrize("options", [None, {}, {"scaling": "none"}, {"rotation": "varimax", "keep": 2}])
def test_reconstruction_is_exact_with_all_components_and_lossy_with_one(options):
    key = "z" if options is None else "y"
    analysis = None if options is None else analyze_penguins(**options)
    frames = render_frames(component_count.build_lesson(LessonInput(analysis)))
    errors = [np.abs(frame.get_values("Rebuilt", key) - frame.get_values("Original", key)).max() for frame in frames]
    assert errors[0] > 0.1
    assert errors[-1] < TOLERANCE
    assert [len(frame.get_values("Kept", "y")) for frame in frames] == list(range(1, len(frames) + 1))


def test_digit_reconstruction_and_storage_size_match_sklearn():
    pixels = examples.load_digits().table.frame.filter(like="pixel").to_numpy(float)
    reconstruction, oracle = reconstruct_digits(examples.load_digits()), PCA(10, svd_solver="full").fit(pixels)
    assert reconstruction.estimates[-1].reshape(10, -1) == pytest.approx(pixels[:10], abs=1e-9)
    expected = oracle.inverse_transform(oracle.transform(pixels[:10]))
    assert reconstruction.estimates[9].reshape(10, -1) == pytest.approx(expected)
    varying = pixels[:, pixels.std(axis=0) > 0]
    expected_size = oracle.transform(pixels).size + (10 + 1) * varying.shape[1]
    frame = render_frames(component_count.build_lesson(LessonInput()))[9]
    assert frame.get_values("Stored", "x").tolist() == [expected_size, varying.size]


@pytest.mark.parametrize("options", [{}, {"scaling": "none"}, {"rotation": "varimax", "keep": 2}])
def test_waterfall_terms_sum_to_row_score(options):
    analysis = analyze_penguins(**options)
    for frame in render_frames(scores.build_lesson(LessonInput(analysis))):
        score = analysis.scores.iloc[:, 0].loc[int(re.search(r"Row (\d+)", frame.title)[1]) - 1]
        assert frame.get_values("Sum", "x")[:-1].sum() == pytest.approx(score, rel=TOLERANCE, abs=TOLERANCE)
        assert frame.get_values("This row", "x")[0] == pytest.approx(score, rel=TOLERANCE)


def test_mixture_frame_shows_component_weights():
    frame = render_frames(limitations.build_mixture_lesson(LessonInput()))[1]
    assert "PC2" in frame.title
    expected = sorted(examples.load_wine().weights["PC2"])
    assert sorted(frame.get_values("Weights", "x")) == pytest.approx(expected, abs=TOLERANCE)


def check_neighbor_agreement(lesson, stage):
    (frame,) = (frame for frame in render_frames(lesson) if stage in frame.title)
    points, colors = frame.get_points("Projections"), np.array(frame.traces["Projections"]["marker"]["color"])
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    share = (colors[nearest] == colors).mean()
    assert int(re.search(r"(\d+)%", frame.title)[1]) == pytest.approx(100 * share, abs=2)
    return share


def test_projection_does_not_preserve_spiral_neighbors():
    lesson = limitations.build_curve_lesson(LessonInput())
    assert check_neighbor_agreement(lesson, "In the cloud") > 0.95
    assert max(check_neighbor_agreement(lesson, "On PC1"), check_neighbor_agreement(lesson, "On PC2")) < 0.65


def test_pc2_separates_groups_and_pc1_does_not():
    lesson = limitations.build_group_lesson(LessonInput())
    assert check_neighbor_agreement(lesson, "On PC1") < 0.6
    assert check_neighbor_agreement(lesson, "On PC2") > 0.98


def make_table(row_count, column_count):
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.normal(size=(row_count, column_count)) + rng.normal(size=(row_count, 1))).add_prefix("m")


EDGE_CASES = {
    "two columns": lambda: analyze(make_table(50, 2)),
    "three rows": lambda: analyze(make_table(3, 5)),
    "wide": lambda: analyze(make_table(80, 3000)),
    "missing values": lambda: analyze(make_table(300, 5).mask(lambda frame: frame > 2), Recipe(missing="drop")),
    "collinear": lambda: analyze(
        make_table(60, 1).assign(doubled=lambda frame: 2 * frame.m0, negated=lambda frame: -frame.m0)
    ),
    "wide collinear": lambda: analyze(pd.DataFrame(np.outer([0.1, 0.5, 1.7], np.arange(1, 6))).add_prefix("m")),
    "uncorrelated": lambda: analyze(pd.DataFrame({"a": [0.5, 0.5, 1.5, 1.5], "b": [0.5, 1.5, 0.5, 1.5]})),
    "rare values": lambda: analyze(make_table(50_000, 2).assign(rare=lambda frame: (frame.index == 7) * 0.5)),
    "unscaled": lambda: analyze(make_table(90, 4) * [1e100, 1, 1e-100, 5], Recipe(scaling="none")),
    "varimax": lambda: analyze(make_table(90, 20), Recipe(rotation="varimax", keep=3, flip=[1], names={1: MARKUP})),
    "markup": lambda: analyze(make_table(40, 3).set_axis([MARKUP, "*", "a:b"], axis=1) * [9, 1, 1]),
}


def assert_valid_lesson(lesson):
    spec = lesson.figure.to_dict()
    go.Figure({**spec, "frames": spec["frames"][:: max(len(spec["frames"]) // 3, 1)]})
    assert 3 <= len(lesson.sentences) <= 4
    assert set(get_play_order(lesson)) <= set(range(len(spec["frames"])))
    annotations = [annotation for frame in render_frames(lesson) for annotation in frame.annotations]
    assert not re.search(r"\b(nan|inf)\b", " ".join([*annotations, *lesson.sentences]))
    serialized = json.loads(lesson.figure.to_json())
    # WebGL labels are escaped differently, and interpret only tags.
    webgl_traces = [trace for trace in serialized["data"] if trace["type"] == "scatter3d"]
    assert "<b>" not in json.dumps(webgl_traces)
    serialized["data"] = [trace for trace in serialized["data"] if trace not in webgl_traces]
    assert "%{x}$" not in json.dumps(serialized)


@pytest.mark.parametrize("view", VIEWS)
def test_example_lesson_is_valid_and_cites_source(view):
    lesson = view.build_lesson(LessonInput(show_regression=True))
    assert_valid_lesson(lesson)
    assert re.match(r"Simulated: |.* real ", lesson.source)


@pytest.mark.parametrize("case", EDGE_CASES)
def test_lessons_are_valid_for_edge_case_tables(case):
    analysis = EDGE_CASES[case]()
    columns = find_cloud_columns(analysis, 3)
    assert len(set(columns)) == min(len(analysis.columns), 3)
    for view in VIEWS:
        if view.accepts_table and view.picker_count <= len(columns):
            inputs = LessonInput(analysis, columns[: view.picker_count], show_regression=True, title="mine.csv")
            lesson = view.build_lesson(inputs)
            assert_valid_lesson(lesson)
            assert lesson.source.startswith("mine.csv")


def test_sample_dataset_includes_rare_value_of_nearly_constant_column():
    assert sample_dataset(EDGE_CASES["rare values"](), ["m0", "rare"], 100).frame["rare"].max() == 0.5


@pytest.fixture(scope="module")
def text_by_step():
    """Map each step number to its title and sentences, concatenated."""
    texts = {number: step.title for number, step in STEPS.items()}
    for number, step in STEPS.items():
        for view in step.views:
            for regression in {False, view.supports_regression}:
                texts[number] += " " + " ".join(view.build_lesson(LessonInput(show_regression=regression)).sentences)
    return texts


@pytest.mark.parametrize("term", [name for name, term in GLOSSARY.items() if term.step])
def test_term_first_appears_in_its_glossary_step(term, text_by_step):
    stem = term.removesuffix("e")
    first = next(number for number, text in text_by_step.items() if re.search(rf"\b{stem}", text, re.IGNORECASE))
    assert first == GLOSSARY[term].step
    assert term in get_terms_up_to(first)
    assert term not in get_terms_up_to(first - 1)


@pytest.mark.parametrize(("text", "step"), [("4", 4), ("7", 7), (None, 1), ("0", 1), ("8", 1), ("²", 1), ("two", 1)])
def test_parse_step_number(text, step):
    assert parse_step_number(text) == step
