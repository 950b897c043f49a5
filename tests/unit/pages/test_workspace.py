"""The workspace, its history and its store, without a browser."""

import gc
import threading
import weakref
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

from pages.ui import history, store
from pages.ui import workspace as workspace_module
from pages.ui.state import InputFile, load_sample
from pages.ui.store import WorkspaceStore
from pages.ui.workspace import Workspace
from pca_core import Recipe, analyze, analyze_stream, limits
from tests.support.tables import make_factors, make_noise, make_tracks

HOUR_SECONDS = 3600


def to_input_file(table, name="table.csv"):
    return InputFile(name, table.to_csv(index=False).encode())


def open_workspace(*files):
    workspace = Workspace()
    for file in files:
        workspace.open_file(file)
    workspace.apply_pending_requests()
    return workspace


def apply_recipe_change(workspace, **fields):
    workspace.change_recipe(**fields)
    workspace.apply_pending_requests()
    return workspace.loaded.analysis


def move_in_history(workspace, offset):
    workspace.move_in_history(offset)
    workspace.apply_pending_requests()
    return workspace.loaded.analysis


def test_undo_and_redo_restore_each_step():
    workspace = open_workspace(to_input_file(make_factors(200, 8)))
    steps = [
        {"exclude": [0]},
        {"names": {1: "Size"}},
        {"flip": [2]},
        {"variance": 0.6},
        {"rotation": "varimax", "keep": 4},
        {"names": {1: "A", 2: "B", 3: "C", 4: "D"}},
        {"keep": 1},
        {"without": ["x1"]},
    ]
    scores = [workspace.loaded.analysis.scores, *(apply_recipe_change(workspace, **fields).scores for fields in steps)]
    for expected in reversed(scores[:-1]):
        assert_frame_equal(move_in_history(workspace, -1).scores, expected)
    assert workspace.notice == "Undid the change of the rows." and not workspace.history.get_neighbor(-1)
    for expected in scores[1:]:
        assert_frame_equal(move_in_history(workspace, 1).scores, expected)


def test_new_change_discards_redo_and_failed_change_adds_no_step():
    workspace = open_workspace(to_input_file(make_factors(50, 4)))
    apply_recipe_change(workspace, exclude=[1])
    move_in_history(workspace, -1)
    apply_recipe_change(workspace, columns=["x1"])
    assert "That change was not made" in workspace.error and workspace.history.get_neighbor(1)
    apply_recipe_change(workspace, exclude=[2])
    assert [step.recipe.exclude for step in workspace.history.snapshots] == [(), (2,)] and not workspace.error


def test_names_removed_by_rotation_are_reported():
    workspace = open_workspace(to_input_file(make_noise(200, 8)))
    apply_recipe_change(workspace, rotation="varimax", keep=4)
    apply_recipe_change(workspace, names={1: "A", 2: "B", 3: "C", 4: "D"})
    remaining = dict(apply_recipe_change(workspace, keep=1).recipe.names).values()
    assert [f"“{name}”" in workspace.notice for name in "ABCD"] == [name not in remaining for name in "ABCD"]
    assert len(remaining) < 3


def test_refit_and_rotation_do_not_set_user_flips():
    aligned_count = 0
    for seed in range(8):
        workspace = open_workspace(to_input_file(make_noise(60, 6, seed)))
        assert apply_recipe_change(workspace, rotation="varimax").recipe.flip == ()
        aligned_count += len(apply_recipe_change(workspace, exclude=range(10)).recipe.flip)
        assert not workspace.history.current.user_flips
    assert aligned_count


def test_read_again_keeps_applicable_recipe_fields_and_is_undoable():
    workspace = open_workspace(to_input_file(make_tracks()))
    recipe = apply_recipe_change(
        workspace, without=["tempo"], exclude=[3], keep=2, missing="mean", names={1: "Drive"}
    ).recipe
    workspace.view.axis_y = 3
    workspace.reload_file({"keep_all_rows": True})
    workspace.apply_pending_requests()
    assert (workspace.recipe, workspace.view.axis_y, workspace.file.options) == (recipe, 3, {"keep_all_rows": True})
    workspace.reload_file({"header_row": 2})
    workspace.apply_pending_requests()
    assert workspace.recipe == Recipe(keep=2, missing="mean") and "columns and rows no longer apply" in workspace.notice
    assert move_in_history(workspace, -1).recipe == recipe


def test_upload_is_retained_beyond_history_limit():
    workspace = open_workspace(to_input_file(make_tracks()))
    expected = apply_recipe_change(workspace, exclude=[5]).scores
    for title in ("Wine", "Penguins"):
        workspace.open_file(load_sample(title))
    workspace.apply_pending_requests()
    for step_index in range(history.MAX_STEP_COUNT + 5):
        apply_recipe_change(workspace, variance=0.5 + step_index / 1000)
    workspace.return_to_upload()
    workspace.apply_pending_requests()
    assert_frame_equal(workspace.loaded.analysis.scores, expected)
    assert len(workspace.history.snapshots) == history.MAX_STEP_COUNT


def test_repeated_uploads_retain_two_files_and_one_analysis():
    workspace, files, analyses = Workspace(), [], []
    for seed in range(50):
        workspace.open_file(to_input_file(make_noise(30, 4, seed)))
        workspace.apply_pending_requests()
        files.append(weakref.ref(workspace.file))
        analyses.append(weakref.ref(workspace.loaded.get_or_compute("any", 1, lambda: workspace.loaded.analysis)))
    gc.collect()
    assert [sum(bool(reference()) for reference in references) for references in (files, analyses)] == [2, 1]


def test_upload_supersedes_running_fit(monkeypatch):
    workspace = open_workspace(to_input_file(make_noise(30, 4)))
    started, may_finish, align_components = threading.Event(), threading.Event(), workspace_module.align_components

    def align_after_event(*arguments):
        started.set()
        may_finish.wait()
        return align_components(*arguments)

    monkeypatch.setattr(workspace_module, "align_components", align_after_event)
    workspace.change_recipe(exclude=[1])
    (interrupted := threading.Thread(target=workspace.apply_pending_requests)).start()
    started.wait()
    workspace.open_file(to_input_file(make_noise(50, 4), "second"))
    may_finish.set()
    workspace.apply_pending_requests()
    interrupted.join()
    assert (workspace.file.name, len(workspace.loaded.analysis.scores), workspace.error) == ("second", 50, "")


def test_stale_recipe_change_is_not_applied_to_new_file():
    workspace = open_workspace(to_input_file(make_noise(30, 4)))
    workspace.open_file(to_input_file(make_noise(50, 4), "second"))
    assert apply_recipe_change(workspace, exclude=[1], scaling="none").recipe == Recipe()


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [
        ("my file.csv", '"my file.csv"'),
        ("R&D's (é).csv", '"R&D\'s (é).csv"'),
        ("-x.csv", '"./-x.csv"'),
        *((name, "FILE") for name in ("$(date).csv", "%PATH%.csv", "`id`.csv", 'a"b.csv', "a!b.csv", "a”b.csv")),
    ],
)
def test_file_over_limit_error_includes_portable_streaming_command(monkeypatch, file_name, expected):
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    assert f"pca-lens fit {expected} --stream" in open_workspace(to_input_file(make_noise(30, 4), file_name)).error


@pytest.mark.parametrize("batches", [["mt"], ["tm"], ["m", "t"], ["t", "m"]], ids="-".join)
def test_model_and_table_reopen_in_any_order_and_after_unload(batches):
    expected = analyze(make_tracks(), Recipe(exclude=[2], keep=2, names={1: "Drive"}))
    files = {
        "t": InputFile("t.parquet", make_tracks().to_parquet()),
        "m": InputFile("m.json", expected.model.to_json()),
    }
    workspace = open_workspace(load_sample("Wine"))
    for batch in batches:
        workspace.open_uploads([files[letter] for letter in batch])
        workspace.apply_pending_requests()
    assert workspace.notice == "Reopened the analysis of “t.parquet” from “m.json”."
    assert workspace.unload() and workspace.opened_model is None
    assert_frame_equal(workspace.loaded.analysis.scores, expected.scores)


def test_model_with_different_table_reports_mismatch_and_excludes_no_rows():
    model = InputFile("m.json", analyze(make_tracks(), Recipe(exclude=[2])).model.to_json())
    workspace = open_workspace(load_sample("Wine"))
    workspace.open_uploads([model, to_input_file(make_tracks(seed=1))])
    workspace.apply_pending_requests()
    assert "is not the table that “m.json” was fitted on" in workspace.notice and workspace.recipe.exclude == ()


def test_two_tables_or_corrupt_model_leave_workspace_unchanged():
    workspace = open_workspace(load_sample("Wine"))
    workspace.open_uploads([to_input_file(make_tracks(), "a.csv"), to_input_file(make_tracks(), "b.csv")])
    workspace.apply_pending_requests()
    assert "no column that the table lacks" in workspace.error
    workspace.open_uploads([to_input_file(make_tracks(), f"{name}.csv") for name in "abc"])
    assert "Upload one table at a time" in workspace.error
    workspace.open_uploads([InputFile("m.json", analyze(make_tracks()).model.to_json()[:200])])
    workspace.apply_pending_requests()
    assert "model file is damaged" in workspace.error and workspace.file.title == "Wine"


class StoreHarness:
    """A WorkspaceStore with a fake clock and a fake set of connected sessions."""

    def __init__(self, budget_bytes=1e9):
        self.time, self.connected = 0, set()
        self.store = WorkspaceStore(budget_bytes, 24 * HOUR_SECONDS, self.connected.__contains__, lambda: self.time)

    def advance_clock(self, seconds):
        self.time += seconds
        self.store.sweep()


def test_detached_workspace_keeps_only_file_and_recipe_until_expiry():
    harness, workspace = StoreHarness(), open_workspace(to_input_file(make_tracks()))
    expected = apply_recipe_change(workspace, exclude=[1]).scores
    token, analysis = harness.store.add(workspace, "first"), weakref.ref(workspace.loaded.analysis)
    harness.advance_clock(12 * HOUR_SECONDS)
    gc.collect()
    assert analysis() is None and harness.store.attach(token, "second") == token
    assert_frame_equal(workspace.loaded.analysis.scores, expected)
    harness.advance_clock(24 * HOUR_SECONDS + 1)
    assert harness.store.attach(token, "third") is None and not workspace.history.snapshots


def test_store_evicts_oldest_detached_workspaces_over_budget():
    file = to_input_file(make_noise(2000, 4))
    harness = StoreHarness(budget_bytes=10.5 * open_workspace(file).estimate_detached_bytes())
    harness.connected.add("active")
    active, tokens = harness.store.add(open_workspace(file), "active"), []
    for index in range(50):
        tokens.append(harness.store.add(open_workspace(replace(file, data=file.data + b"\n")), str(index)))
        harness.advance_clock(60)
    oversized = harness.store.add(open_workspace(to_input_file(make_noise(40_000, 4))), "oversized")
    harness.advance_clock(60)
    assert [bool(harness.store.get(token)) for token in tokens] == [False] * 40 + [True] * 10
    assert harness.store.get(active) and not harness.store.get(oversized)


def test_duplicated_tab_gets_independent_copy():
    harness, original = StoreHarness(), open_workspace(to_input_file(make_tracks()))
    harness.connected.add("first")
    token = harness.store.add(original, "first")
    duplicate = harness.store.get(harness.store.attach(token, "second"))
    duplicate.view.group_filters["genre"] = ["Rock"]
    assert len(apply_recipe_change(duplicate, exclude=[0]).scores) == 299
    assert original.recipe == Recipe() and original.view.group_filters == {}


@pytest.mark.parametrize("text", ["lots", "-1", "nan", "2 GB"])
def test_read_setting_rejects_invalid_value(monkeypatch, text):
    monkeypatch.setenv(store.BUDGET_VARIABLE, text)
    with pytest.raises(SystemExit, match=store.BUDGET_VARIABLE):
        store.read_setting(store.BUDGET_VARIABLE, 1)


@pytest.mark.parametrize("with_table", [False, True])
def test_streamed_model_is_not_said_to_belong_to_another_table(tmp_path, with_table):
    make_tracks().to_csv(path := tmp_path / "t.csv", index=False)
    files = [InputFile("m.json", analyze_stream(path).model.to_json()), InputFile("t.csv", path.read_bytes())]
    workspace = Workspace()
    workspace.open_file(load_sample("Wine"))
    workspace.open_uploads(files if with_table else files[:1])
    workspace.apply_pending_requests()
    assert "streamed fit, so its analysis cannot be reopened" in workspace.notice
    assert workspace.file.title == ("t.csv" if with_table else "Wine")
