"""User-facing messages about how the data was processed, with the actions that respond to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

type StepKind = Literal[
    "condition", "ordinal", "categories", "normalization", "log", "derivative", "difference", "selection"
]
type FileKind = Literal["reading", "metadata"]  # such a note may quote any cell
type Kind = Literal["preset", "left out", "blanks", "excluded", "doubt", "question", "remark"] | StepKind | FileKind

# The keys in `DataFrame.attrs` through which `read_table` passes metadata to `analyze`.
SKIPPED_LINES_ATTRIBUTE = "pca_lens_skipped_line_count"
LABEL_COLUMNS_ATTRIBUTE = "pca_lens_label_columns"
PERCENT_COLUMNS_ATTRIBUTE = "pca_lens_percent_columns"


@dataclass(frozen=True)
class Action:
    """A change of Recipe fields, and the label of the button that applies it. The label holds no user text."""

    label: str
    changes: Mapping[str, Any]


class Note(str):
    """A str subclass, so that it prints and serializes to JSON unchanged. `brief` is its short form for a summary."""

    kind: Kind
    brief: str
    actions: tuple[Action, ...]

    def __new__(cls, text: str, kind: Kind = "remark", brief: str = "", actions: Iterable[Action] = ()) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.brief, note.actions = kind, brief, tuple(actions)
        return note


class ReadingNote(str):
    """A reading note about an inferred option that the Overview must show. `option` names the override, if any."""

    option: str

    def __new__(cls, text: str, option: str = "") -> Self:
        note = super().__new__(cls, text)
        note.option = option
        return note


class SkipNote(str):
    """A reading note about `line_count` lines of the file that did not become rows."""

    line_count: int

    def __new__(cls, text: str, line_count: int = 1) -> Self:
        note = super().__new__(cls, text)
        note.line_count = line_count
        return note


def count_skipped_lines(notes: Iterable[str]) -> int:
    return sum(note.line_count for note in notes if isinstance(note, SkipNote))
