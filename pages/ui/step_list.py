"""The Prepare view: doubts about the data, the steps in force, and then the other steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from pages.ui import bindings, controls, display, results, session, step_controls
from pca_core.analysis import Analysis
from pca_core.notes import Note
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.presets import PRESETS
from pca_core.reporting.findings import describe_omitted_rows


@dataclass(frozen=True)
class StepRow:
    title: str
    kind: str  # of the notes that describe its effect. It is in force if there are any.
    purpose: str = ""  # without one, the row is shown only while it is in force
    render_control: Callable[[Analysis], None] | None = None  # None: its notes' own buttons
    applies_to: Callable[[Analysis], object] = lambda _: True


def _has_text(result: Analysis) -> bool:
    return len(result.table.numeric_names) < len(result.table.all_names)


# In the order in which they run.
STEP_ROWS = [
    StepRow("Reading", "reading", render_control=step_controls.render_reading),
    StepRow("Transpose", "transpose", "For a table whose samples are its columns.", step_controls.render_transposition),
    StepRow("Long to wide", "pivot", "For a table with one value on each row.", step_controls.render_pivot, _has_text),
    StepRow("Sample sheet", "metadata", "Adds labels from a second file, by ID.", step_controls.render_sheet),
    StepRow("Rows by condition", "condition", "Such as one year, or one site.", step_controls.render_conditions),
    StepRow("Omitted rows", "excluded"),
    StepRow(
        "Ordered answers", "ordinal", "Scores answers such as Never to Often.", step_controls.render_ordinal, _has_text
    ),
    StepRow("Categories", "categories", "Fits columns of categories too.", step_controls.render_categories, _has_text),
    StepRow("Omitted columns", "left out"),
    StepRow("Normalise rows", "normalization", "Removes each row’s size or level.", step_controls.render_normalization),
    StepRow("Log", "log", "Usual for counts and for money.", step_controls.render_log),
    StepRow("Derivative", "derivative", "Removes the baseline of spectra.", step_controls.render_derivative),
    StepRow("Changes over time", "difference", "Removes trends from a series.", step_controls.render_difference),
    StepRow("Most variable", "selection", "Keeps the columns that vary most.", step_controls.render_selection),
    StepRow("Blanks", "blanks", "This table has none, but new rows may.", step_controls.render_imputation),
    StepRow("Scaling", "scaling", render_control=step_controls.render_scaling),
    StepRow("Remarks", "remark"),
]


def render_steps(result: Analysis) -> None:
    with st.spinner("Checking the columns…"):
        notes = results.get_notes(result)
    if doubts := [note for note in notes if note.kind in ("doubt", "question")]:
        display.render_heading("Worth a look")
        for note in doubts:
            controls.render_note(note)
    effects = _group_effects(result, notes)
    with st.container(horizontal=True, vertical_alignment="center"):
        display.render_heading("Steps in force")
        _render_preset_picker()
    for note in result.preset_notes:
        controls.render_note(note)
    _render_rows(result, [row for row in STEP_ROWS if row.kind in effects], effects)
    display.render_heading("Other steps")
    _render_rows(
        result, [row for row in STEP_ROWS if row.kind not in effects and row.purpose and row.applies_to(result)], {}
    )


def _group_effects(result: Analysis, notes: Sequence[Note]) -> dict[str, list[Note]]:
    table, recipe, effects = result.table, result.recipe, dict[str, list[Note]]()
    for note in notes:
        effects.setdefault(note.kind, []).append(note)
    effects["reading"] = [Note(text) for text in table.reading_notes or ["Nothing had to be guessed."]]
    effects["scaling"] = [Note(f"The columns were centred {SCALINGS[recipe.scaling].methods_phrase}.")]
    if table.is_transposed:
        effects["transpose"] = [Note("Each column of the file became a row.")]
    if "pivot" in table.reading_options:
        effects["pivot"] = [effects["reading"].pop()]
    if recipe.max_features:
        effects.setdefault("selection", [Note(f"There are at most {recipe.max_features:,} columns, so all are kept.")])
    if sentences := describe_omitted_rows(result):
        effects.setdefault("excluded", []).extend(map(Note, sentences))
    return effects


def _render_preset_picker() -> None:
    titles = {name: preset.title for name, preset in PRESETS.items()}
    st.selectbox(
        "Preset",
        list(titles),
        index=None,
        format_func=titles.__getitem__,
        placeholder="Start from a preset",
        label_visibility="collapsed",
        width=220,
        **bindings.bind("preset", None, lambda name: session.get_workspace().apply_preset(name)),
    )


def _render_rows(result: Analysis, rows: Sequence[StepRow], effects: dict[str, list[Note]]) -> None:
    with st.container(gap="xsmall"):
        for row in rows:
            with st.container(horizontal=True, vertical_alignment="center", key=f"step-{row.kind.replace(' ', '-')}"):
                display.render_text(row.title, "strong", width=140)
                with st.container(gap="xsmall"):
                    for note in effects.get(row.kind, ()):
                        # The controls of the other steps do what their notes' buttons would.
                        controls.render_note(note if row.kind == "blanks" or not row.render_control else Note(note))
                    if row.kind not in effects:
                        display.render_text(row.purpose, "small")
                if row.render_control:
                    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=400):
                        row.render_control(result)
