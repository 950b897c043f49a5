"""From a file to its table and analysis."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from pages.ui.state import InputFile, ViewState
from pca_core.analysis import Analysis
from pca_core.api import analyze_file, reopen
from pca_core.recipe import Recipe, Stage
from pca_core.sources.frame import FrameSource

_executor = ThreadPoolExecutor(2, thread_name_prefix="pca-lens")


@dataclass(eq=False)
class LoadedTable:
    """Everything that is computed from one reading of a file. It can be dropped, and rebuilt from a Snapshot."""

    file: InputFile
    analysis: Analysis
    _reopened: Analysis | None = field(init=False)
    _cache: dict[str, tuple[Hashable, Any]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._reopened = self.analysis if self.file.model else None

    @classmethod
    def open(cls, file: InputFile, recipe: Recipe, source: FrameSource | None = None) -> LoadedTable:
        """Analyze `file` for the first time, which may add a preset and answer scales to `recipe`."""
        analysis = analyze_file(source or file.open(), recipe)
        return cls(replace(file, preset=analysis.applied_preset), analysis)

    @classmethod
    def read(cls, file: InputFile, recipe: Recipe | None = None) -> LoadedTable:
        """Fit exactly `recipe`, or with none that of the file's model."""
        if not file.model:
            analysis = Analysis.from_source(file.open(), recipe or Recipe())
            return cls(file, replace(analysis, applied_preset=file.preset))
        loaded = cls(file, reopen(file.model, file.open()))
        loaded.analysis = loaded.refit(recipe) if recipe else loaded.analysis
        return loaded

    def refit(self, recipe: Recipe) -> Analysis:
        """Under a reopened model's own choices, its saved codes and fills apply."""
        if self._reopened and self._reopened.recipe.matches(recipe, Stage.FIT):
            return self._reopened.with_recipe(recipe)
        return self.analysis.with_recipe(recipe)

    def create_view(self) -> ViewState:
        """Start from the colour and the axes that the file's model was saved with, if there are any."""
        view = ViewState(self.analysis.schema.label_roles.default_label)
        if not (saved := self.file.model and self.file.model.view):
            return view
        is_known = saved.label_column is None or saved.label_column in self.analysis.table.column_index
        return replace(
            view,
            label_column=saved.label_column if is_known else view.label_column,
            color_by_cluster=bool(saved.cluster_count),
            cluster_count=saved.cluster_count,
            axis_x=saved.axes[0],
            axis_y=saved.axes[1],
        )

    def get_cached(self, name: str) -> Any:
        return entry[1] if (entry := self._cache.get(name)) else None

    def get_or_compute[Value](self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Each `name` has one slot, so that memory stays flat however many keys are tried."""
        entry = self._cache.get(name)
        if entry is None or entry[0] != key:
            if entry and isinstance(entry[1], Future):
                entry[1].cancel()
            self._cache[name] = entry = key, compute()
        return entry[1]

    def get_or_submit[Value](self, name: str, key: Hashable, compute: Callable[[], Value]) -> Future[Value]:
        return self.get_or_compute(name, key, lambda: _executor.submit(compute))

    def cancel_futures(self) -> None:
        for _, value in list(self._cache.values()):
            if isinstance(value, Future):
                value.cancel()
