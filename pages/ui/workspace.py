"""One tab's table, analysis and history. It does not depend on Streamlit.

A widget's callback only queues a request, and `apply_pending_requests` carries them out in order. Streamlit starts a
new run without waiting for the one that it interrupts, so a lock serializes the runs.
"""

import copy
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pages.ui.history import History
from pages.ui.loading import LoadedTable
from pages.ui.state import InputFile, Snapshot, ViewState
from pca_core.analysis import Analysis
from pca_core.errors import DataError, LongTableError, TooLargeError
from pca_core.exploration.changes import align_components, get_removed_names, transfer_recipe
from pca_core.exploration.colors import ColorAssignments
from pca_core.exploration.roles import assign_roles
from pca_core.model import Model, load_model
from pca_core.recipe import PREPARATION_FIELDS, Recipe
from pca_core.reporting import changes, scripts
from pca_core.serialization.codec import is_model_file
from pca_core.sources.factory import find_table_index, to_source
from pca_core.utils.text import join_quoted, quote
lazy from pca_core import presets

# Estimates for the store's budget: a workspace without files, and one number in a tuple.
BASE_BYTES, BYTES_PER_INTEGER = 100_000, 40


@dataclass(frozen=True)
class Request:
    run: Callable[[], object]
    failure_prefix: str
    file: InputFile | None = None  # the file that it reads
    is_retryable: bool = False  # with other reading options


@dataclass(frozen=True)
class OpenedModel:
    name: str
    model: Model
    byte_count: int


@dataclass(frozen=True)
class Download:
    file_name: str
    content: Future[bytes]


class Workspace:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.clear()

    def clear(self) -> None:
        self.history = History()
        self.error = ""
        self.notice = ""  # about the last step
        self.notice_offset = 0  # -1 if the notice offers Undo, and +1 for Redo
        self.rejected_file: InputFile | None = None  # kept so that other reading options can be tried on it
        self.suggested_pivot: Sequence[object] = ()  # for `rejected_file`
        self.opened_model: OpenedModel | None = None
        self.downloads: dict[str, Download] = {}
        self.group_colors: dict[str, ColorAssignments] = {}  # by column name, over all files
        self.file_event_count = 0  # files opened or rejected
        self._requests: deque[Request] = deque()
        self._loaded: LoadedTable | None = None

    def copy(self) -> Workspace:
        other = Workspace()
        # One deepcopy call copies each shared view once, and keeps it shared.
        views = copy.deepcopy([step.view for step in self.history.snapshots])
        steps = [replace(step, view=view) for step, view in zip(self.history.snapshots, views, strict=True)]
        other.history, other.opened_model = History(steps, self.history.index), self.opened_model
        other.group_colors = copy.deepcopy(self.group_colors)
        return other

    @property
    def file(self) -> InputFile:
        return self.history.current.file

    @property
    def recipe(self) -> Recipe:
        return self.history.current.recipe

    @property
    def view(self) -> ViewState:
        return self.history.current.view

    @property
    def loaded(self) -> LoadedTable:
        """Read and fit the current step again if it was unloaded."""
        if loaded := self._loaded:
            return loaded
        with self._lock:
            self._loaded = self._loaded or LoadedTable.read(self.file, self.recipe)
            return self._loaded

    @property
    def has_pending_requests(self) -> bool:
        return bool(self._requests)

    @property
    def must_read(self) -> bool:
        return not self._loaded or any(request.file for request in list(self._requests))

    def unload(self) -> bool:
        """Drop what can be computed again, unless a run is using it. Return whether there was any."""
        if not self._loaded or not self._lock.acquire(blocking=False):
            return False
        self._set_loaded(None)
        self.downloads, self.rejected_file = {}, None
        self._lock.release()
        return True

    def estimate_detached_bytes(self) -> int:
        steps = self.history.snapshots
        files = [
            *(file for step in steps for file in (step.file, step.view.new_rows)),
            *(request.file for request in list(self._requests)),
        ]
        rows = [rows for step in steps for rows in (step.recipe.exclude, step.view.selected_rows)]
        files += [file.sheet for file in files if file]
        sizes = {id(file.data): len(file.data) for file in files if file and not file.sample_title}
        sizes |= {id(file.model): file.model.components.vectors.nbytes for file in files if file and file.model}
        sizes |= {id(numbers): BYTES_PER_INTEGER * len(numbers) for numbers in rows}
        return BASE_BYTES + sum(sizes.values()) + (self.opened_model.byte_count if self.opened_model else 0)

    def open_file(self, file: InputFile) -> None:
        run = partial(self._open_file, file)
        self._requests.append(Request(run, f"{quote(file.name)} was not loaded.", file, is_retryable=True))

    def open_uploads(self, files: Sequence[InputFile]) -> None:
        """Take any of a table, its sample sheet and its saved model."""
        models = [file for file in files if is_model_file(file.data)]
        tables = [file for file in files if file not in models]
        if len(models) > 1 or len(tables) > 2:
            names = join_quoted(file.name for file in files)
            self.show_error(
                f"{names} were not opened. Upload one table at a time, with any sample sheet or saved model."
            )
            return
        for file in models:
            self.open_model(file, reopens=not tables)
        if len(tables) == 2:
            prefix = f"{join_quoted(file.name for file in tables)} were not loaded as a table and its sample sheet."
            self._requests.append(Request(partial(self._open_pair, tables), prefix, tables[0]))
        elif tables:
            self.open_file(tables[0])

    def open_model(self, file: InputFile, reopens: bool = False) -> None:
        """With `reopens`, also reopen its analysis if the current table is the one that it was fitted on."""
        run = partial(self._open_model, file, reopens)
        self._requests.append(Request(run, f"{quote(file.name)} was not opened.", file))

    def reload_file(self, options: Mapping[str, Any]) -> None:
        file = replace(self.file, options=options, model=None)
        self._requests.append(
            Request(partial(self._reload_file, file), f"{quote(file.name)} was not read again.", file)
        )

    def change_reading(self, **options: Any) -> None:
        """An option of None is inferred again."""
        self.reload_file({name: value for name, value in {**self.file.options, **options}.items() if value is not None})

    def set_sheet(self, sheet: InputFile | None) -> None:
        file = replace(self.file, sheet=sheet, model=None)
        prefix = f"{quote(sheet.name)} was not joined." if sheet else "The sample sheet was not removed."
        self._requests.append(Request(partial(self._reload_file, file), prefix, file))

    def apply_preset(self, name: str) -> None:
        """Replace the steps in force with those of the preset `name`."""

        def fill_recipe(recipe: Recipe) -> Recipe:
            plain = replace(recipe, **{field: getattr(Recipe, field) for field in PREPARATION_FIELDS})
            return replace(plain, **presets.PRESETS[name].build_changes(self.loaded.analysis.source, plain))

        self.update_recipe(fill_recipe)

    def assign_roles(self, roles: Mapping[int, str]) -> None:
        self.update_recipe(lambda recipe: assign_roles(self.loaded.analysis, recipe, roles))

    def reopen_model(self) -> None:
        if opened := self.opened_model:
            run = partial(self._reopen, self.file, opened)
            self._requests.append(Request(run, f"{quote(opened.name)} was not reopened.", self.file))

    def return_to_upload(self) -> None:
        if step := self.history.last_upload:
            self._requests.append(Request(partial(self._push, step), "The table was not loaded.", step.file))

    def change_recipe(self, **fields: Any) -> None:
        self.update_recipe(lambda recipe: replace(recipe, **fields))

    def update_recipe(self, update: Callable[[Recipe], Recipe]) -> None:
        """`update` is given the Recipe as the requests before this one leave it."""
        self._requests.append(Request(partial(self._refit, update, self.file), "That change was not made."))

    def move_in_history(self, offset: int) -> None:
        """Undo with an `offset` of -1, and redo with +1."""
        self._requests.append(Request(partial(self._move, offset), "That step was not restored."))

    def show_error(self, message: str) -> None:
        self.error, self.file_event_count = message, self.file_event_count + 1

    def dismiss_error(self) -> None:
        self.error, self.rejected_file = "", None

    def apply_pending_requests(self) -> None:
        """A request that fails sets `error`, and changes nothing else."""
        with self._lock:
            if self._requests:
                self.dismiss_error()
            while self._requests:
                request = self._requests[0]
                try:
                    request.run()
                except (DataError, MemoryError) as error:
                    self._report_failure(request, error)
                finally:
                    with suppress(IndexError):
                        self._requests.popleft()
                    self.file_event_count += bool(request.file)

    def _report_failure(self, request: Request, error: Exception) -> None:
        cause = str(error) if isinstance(error, DataError) else "There is not enough free memory."
        self.error = f"{request.failure_prefix} {cause}"
        if request.file and isinstance(error, TooLargeError):
            self.error += f" {scripts.format_streaming_advice(request.file.name)}"
        elif request.is_retryable:
            self.rejected_file = request.file
            self.suggested_pivot = error.pivot if isinstance(error, LongTableError) else ()

    def _set_loaded(self, loaded: LoadedTable | None) -> None:
        if self._loaded and self._loaded is not loaded:
            self._loaded.cancel_futures()
        self._loaded = loaded

    def _commit(self, loaded: LoadedTable, step: Snapshot, notice: str = "") -> None:
        self._set_loaded(loaded)
        self.history.push(step)
        self.notice, self.notice_offset = notice, -1

    def _open_file(self, file: InputFile) -> None:
        notice = ""
        opened = None if file.sample_title else self.opened_model
        if opened and not opened.model.table_digest:
            notice = changes.describe_streamed_model(opened.name)
        elif opened:
            try:
                self._reopen(file, opened)
            except DataError:
                notice = changes.describe_other_table(opened.name, file.name)
            else:
                return
        # The threshold is the one choice that means the same for any table.
        recipe = Recipe(variance=self.recipe.variance) if self.history.snapshots else Recipe()
        try:
            loaded = LoadedTable.open(file, recipe)
        except DataError as error:
            if isinstance(error, LongTableError | TooLargeError) or not self._try_join(file):
                raise
            return
        # A sample sheet is also a table of categories.
        if loaded.analysis.recipe.categorical and self._try_join(file):
            return
        if file.sample_title and self.history.snapshots and not self.file.sample_title:
            notice = f"This is a sample. {quote(self.file.name)} is kept, with your choices, in the list of samples."
        self._commit(loaded, Snapshot(loaded.file, loaded.analysis.recipe, loaded.create_view()), notice)

    def _open_pair(self, files: Sequence[InputFile]) -> None:
        index = find_table_index(files[0].data, files[1].data)
        self._open_file(replace(files[index], sheet=files[1 - index]))

    def _try_join(self, sheet: InputFile) -> bool:
        """A file that cannot be analyzed may be the sample sheet of the current upload."""
        if not self.history.snapshots or self.file.sample_title or sheet.sheet or sheet.options:
            return False
        with suppress(DataError):
            # Reading the table again costs far more than this test.
            to_source(self.loaded.analysis.source, sheet.data)
            self._reload_file(replace(self.file, sheet=sheet, model=None))
            return True
        return False

    def _open_model(self, file: InputFile, reopens: bool) -> None:
        self.opened_model = opened = OpenedModel(file.name, load_model(file.data), len(file.data))
        if not opened.model.table_digest:
            self.notice, self.notice_offset = changes.describe_streamed_model(file.name), 0
        elif reopens:
            self.notice, self.notice_offset = changes.describe_pending_model(file.name), 0
            with suppress(DataError):
                self._reopen(self.file, opened)

    def _reopen(self, file: InputFile, opened: OpenedModel) -> None:
        loaded = LoadedTable.read(replace(file, options=opened.model.reading, model=opened.model))
        step = Snapshot(loaded.file, loaded.analysis.recipe, loaded.create_view())
        self._commit(loaded, step, f"Reopened the analysis of {quote(file.title)} from {quote(opened.name)}.")
        # New rows are now scored with the analysis on screen, whatever is changed in it.
        self.opened_model = None

    def _reload_file(self, file: InputFile) -> None:
        if file.data is not self.file.data:
            return
        before, table = self.loaded.analysis, file.open()
        has_same_rows = (
            table.row_count == before.table.row_count
            and table.is_transposed == before.table.is_transposed
            and all(file.options.get(name) == self.file.options.get(name) for name in ("sheet", "pivot"))
        )
        analysis, dropped_fields = transfer_recipe(before, table, has_same_rows)
        loaded = LoadedTable(file, analysis)
        if table.holds_counts and not has_same_rows:
            loaded = LoadedTable.open(file, analysis.recipe, table)
            file, analysis = loaded.file, loaded.analysis
        view = copy.deepcopy(self.view)
        if not has_same_rows:
            view.selected_rows, view.outlier_row, view.card_row = (), None, None
        has_new_sheet = file.sheet is not None and file.sheet is not self.file.sheet
        if has_new_sheet or (view.label_column is not None and view.label_column not in table.column_index):
            view.label_column = loaded.analysis.schema.label_roles.default_label
        removed_names = get_removed_names(self.recipe, analysis.recipe)
        notice = changes.describe_rereading(dropped_fields, removed_names)
        if has_new_sheet:
            notice = " ".join(table.metadata_notes if has_same_rows else [*table.metadata_notes, notice])
        self._commit(loaded, self._create_step(file, self.recipe, analysis, view), notice)

    def _refit(self, update: Callable[[Recipe], Recipe], shown_file: InputFile) -> None:
        requested, loaded = update(self.recipe), self.loaded
        # Rows and columns that were chosen on a table which has been replaced since would mean other ones.
        if requested == self.recipe or shown_file is not self.file:
            return
        analysis, change = align_components(loaded.analysis, loaded.refit(requested))
        loaded.analysis = analysis
        notice = changes.describe_refit(change, get_removed_names(requested, analysis.recipe))
        self._commit(loaded, self._create_step(self.file, requested, analysis, self.view), notice)

    def _create_step(self, file: InputFile, requested: Recipe, analysis: Analysis, view: ViewState) -> Snapshot:
        aligned_flips = self.history.current.aligned_flips ^ set(requested.flip) ^ set(analysis.recipe.flip)
        return Snapshot(file, analysis.recipe, view, aligned_flips)

    def _load_step(self, step: Snapshot) -> LoadedTable:
        if not (self._loaded and self._loaded.file is step.file):
            return LoadedTable.read(step.file, step.recipe)
        self._loaded.analysis = self._loaded.refit(step.recipe)
        return self._loaded

    def _push(self, step: Snapshot) -> None:
        self._commit(self._load_step(step), step)

    def _move(self, offset: int) -> None:
        if step := self.history.get_neighbor(offset):
            self._set_loaded(self._load_step(step))
            earlier, later = (step, self.history.current) if offset < 0 else (self.history.current, step)
            self.history.index += offset
            self.notice = f"{'Undid' if offset < 0 else 'Redid'} {_describe_step(earlier, later)}."
            self.notice_offset = -offset


def _describe_step(earlier: Snapshot, later: Snapshot) -> str:
    if later.file is earlier.file:
        return changes.describe_recipe_change(earlier.recipe, later.recipe)
    if later.file.model:
        return "the reopening of the saved analysis"
    return "the new reading" if later.file.data is earlier.file.data else f"the opening of {quote(later.file.title)}"
