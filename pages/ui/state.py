"""What a workspace keeps when its tab is disconnected: files and choices, and nothing computed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import Any

from pca_core.model import Model
from pca_core.recipe import AppliedPreset, Recipe
from pca_core.samples import SAMPLE_SHEETS, get_sample_path
from pca_core.sources.factory import open_file
from pca_core.sources.frame import FrameSource


@dataclass(frozen=True, eq=False)
class InputFile:
    name: str
    data: bytes
    options: Mapping[str, Any] = field(default_factory=dict)
    sample_title: str | None = None
    model: Model | None = None  # whose analysis of this file was reopened
    sheet: InputFile | None = None  # its sample sheet
    preset: AppliedPreset | None = None  # applied unasked when the file was opened

    def open(self) -> FrameSource:
        source = open_file(self.data, metadata=self.sheet and self.sheet.data, **self.options)
        return source.require_rows("The dashboard")

    @property
    def title(self) -> str:
        return self.sample_title or self.name

    @property
    def stem(self) -> str:
        """For the names of downloads."""
        return "".join(letter if letter.isalnum() else "_" for letter in PurePath(self.name).stem)[:60] or "table"


@cache
def load_sample(title: str) -> InputFile:
    path, sheet = get_sample_path(title), None
    if sheet_name := SAMPLE_SHEETS.get(path.name):
        sheet = InputFile(sheet_name, path.with_name(sheet_name).read_bytes(), sample_title=sheet_name)
    return InputFile(path.name, path.read_bytes(), sample_title=title, sheet=sheet)


@dataclass(slots=True)
class ViewState:
    """What is shown rather than fitted. Where a widget's default depends on the analysis, None stands for it."""

    label_column: str | None = None
    color_by_cluster: bool = False
    cluster_count: int | None = None
    axis_x: int = 1
    axis_y: int = 2
    axis_z: int = 3
    card_row: int | None = None  # position in the table
    overview_measure: str = "loadings"
    picker_mode: str | None = None
    dismissed_offer: str | None = None

    data_view: str | None = None
    histogram_column: str | None = None

    variance_view: str | None = None
    show_all_components: bool = False

    loadings_view: str | None = None
    described_component: int = 1
    measure: str = "loadings"
    column_search: str = ""
    cutoff: float = 0.0
    sorted_cutoff: float | None = None
    show_other_columns: bool = False

    scores_view: str | None = None
    # By what defines the groups. Clusters of another fit have the same names, but other rows.
    group_filters: dict[object, list[str]] = field(default_factory=dict)
    selected_rows: Sequence[int] = ()  # positions in the table
    selection_revision: int = 0  # changes when the browser must drop the outline that it has drawn
    row_search: str = ""
    matched_row: int | None = None
    show_arrows: bool = False
    show_outlines: bool = False
    show_centroids: bool = False
    show_supplementary: bool = False
    show_names: bool = False
    show_density: bool = False
    equal_scale: bool = True
    shape_column: str | None = None
    size_column: str | None = None
    ranked_component: int = 1
    ranking_order: str | None = None
    contrasted_group: str | None = None
    highlighted_units: Sequence[str] = ()

    outlier_row: int | None = None  # position in the table

    export_view: str | None = None
    report_includes_rows: bool = True
    export_table: str = "scores"
    export_flags: bool = False
    export_clusters: bool = False
    script_tool: str | None = None
    new_rows: InputFile | None = None

    lesson_source: str | None = None
    lesson_columns: dict[int, str] = field(default_factory=dict)
    show_regression: bool = False
    show_mathematics: bool = False


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One step of the undo history. The steps on one reading of a file share their `view`."""

    file: InputFile
    recipe: Recipe
    view: ViewState
    # The components whose sign in `recipe.flip` was changed to keep the map from mirroring, and not by the user.
    aligned_flips: frozenset[int] = frozenset()

    @property
    def user_flips(self) -> frozenset[int]:
        return self.aligned_flips ^ frozenset(self.recipe.flip)
