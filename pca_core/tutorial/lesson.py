"""The input and output types of the lesson builders."""

from collections.abc import Sequence
from dataclasses import dataclass

from pca_core.analysis import Analysis
from pca_core.tutorial.animation import AnimatedFigure


@dataclass(frozen=True, eq=False)
class LessonInput:
    """If `analysis` is None, the lesson uses its example dataset."""

    analysis: Analysis | None = None
    columns: Sequence[str] = ()
    show_regression: bool = False
    title: str = "The loaded table"


@dataclass(frozen=True, eq=False)
class Lesson:
    """`sentences` and `source` are plain text, because they may contain user-supplied column names."""

    figure: AnimatedFigure
    sentences: list[str]
    source: str
