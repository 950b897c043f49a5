"""The steps of the Learn page, in order."""

from collections.abc import Callable
from dataclasses import dataclass

from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.lessons import (
    component_count,
    dimensionality,
    eigenvectors,
    limitations,
    line_fit,
    projection,
    scores,
    standardization,
)


@dataclass(frozen=True)
class View:
    """One lesson of a step. `mathematics` is rendered as Markdown and must not contain user text."""

    build_lesson: Callable[[LessonInput], Lesson]
    mathematics: str
    name: str = ""  # required if the step has several views
    accepts_table: bool = True
    picker_count: int = 0  # number of column pickers
    supports_regression: bool = False


@dataclass(frozen=True)
class Step:
    title: str
    views: list[View]


STEPS = {
    1: Step(
        "Find the best line",
        [View(line_fit.build_lesson, line_fit.MATHEMATICS, picker_count=2, supports_regression=True)],
    ),
    2: Step(
        "Many columns, few dimensions",
        [
            View(dimensionality.build_fly_lesson, dimensionality.FLY_MATHEMATICS, "The fly", accepts_table=False),
            View(dimensionality.build_correlation_lesson, dimensionality.CORRELATION_MATHEMATICS, "Before and after"),
        ],
    ),
    3: Step("Why standardise", [View(standardization.build_lesson, standardization.MATHEMATICS)]),
    4: Step("From 3D to a plane to a line", [View(projection.build_lesson, projection.MATHEMATICS, picker_count=3)]),
    5: Step("Eigenvectors", [View(eigenvectors.build_lesson, eigenvectors.MATHEMATICS, picker_count=2)]),
    6: Step("How many to keep", [View(component_count.build_lesson, component_count.MATHEMATICS)]),
    7: Step(
        "What a score is, and what PCA cannot do",
        [
            View(scores.build_lesson, scores.MATHEMATICS, "A score"),
            View(limitations.build_mixture_lesson, limitations.MIXTURE_MATHEMATICS, "Mixtures"),
            View(limitations.build_curve_lesson, limitations.CURVE_MATHEMATICS, "Curves", accepts_table=False),
            View(limitations.build_group_lesson, limitations.GROUP_MATHEMATICS, "Groups", accepts_table=False),
        ],
    ),
}


def parse_step_number(text: str | None) -> int:
    """Parse the `step` query parameter. Return 1 if `text` is missing or invalid."""
    return {str(number): number for number in STEPS}.get(text or "", 1)


def parse_part_number(step: int, text: str | None) -> int:
    """Parse the `part` query parameter, a 1-based view number. Return 1 if `text` is missing or invalid."""
    return {str(number): number for number in range(1, len(STEPS[step].views) + 1)}.get(text or "", 1)
