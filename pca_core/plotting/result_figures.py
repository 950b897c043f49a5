"""The dashboard's main figures for Python, with a light theme."""

from collections.abc import Sequence
from numbers import Integral

import plotly.graph_objects as go

from pca_core.errors import DataError
from pca_core.exploration.composition import rank_by_magnitude
from pca_core.exploration.labels import Groups, build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.plotting import column_figures, row_figures, variance_figures
from pca_core.plotting.figure_style import build_light_template
from pca_core.plotting.map_layout import FONT_SIZE, split_figure
from pca_core.plotting.style import escape_plotly_text
from pca_core.projection import Projection

MAP_WIDTH, MAP_HEIGHT, ARROW_COUNT = 720, 520, 8


def plot_scores(
    result: Projection,
    *,
    color: str | None = None,
    shape: str | None = None,
    size: str | None = None,
    components: Sequence[int] = (1, 2),
    names: bool = False,
    arrows: bool | int = False,
    ellipses: bool = False,
    equal_scale: bool = True,
) -> go.Figure:
    """Plot the rows on two `components`, numbered from 1. `color`, `shape` and `size` are column names.

    `names` labels the rows that have room. `arrows` is True or a number of columns. `ellipses` outlines the groups.
    """
    result.source.require_rows("plot_scores")
    if not isinstance(components, Sequence) or len(set(components)) != 2 or len(components) != 2:
        raise DataError(f"components must be two different component numbers, such as (1, 2); got {components!r}.")
    _check_component_numbers(result, components)
    labels = None if color is None else build_labels(result, color)
    if ellipses and not isinstance(labels, Groups):
        raise DataError("ellipses=True outlines groups, so color must name a column of groups.")
    if arrows < 0:
        raise DataError(f"arrows must be True, False or a number of columns; got {arrows!r}.")
    score_map = ScoreMap(result, components, labels, shape=shape, size=size)
    figure = row_figures.plot_scatter(
        score_map,
        MAP_HEIGHT,
        width=MAP_WIDTH,
        equal_scale=equal_scale,
        arrows=score_map.compute_arrows(ARROW_COUNT if arrows is True else arrows) if arrows else None,
        ellipses=ellipses,
        names=names,
        legend_above=False,
    )
    return _apply_light_theme(figure, width=MAP_WIDTH)


def plot_scree(result: Projection) -> go.Figure:
    """Plot each component's share of the variance, and the cumulative share."""
    return _apply_light_theme(
        variance_figures.plot_scree(result, first=variance_figures.count_shown_components(result))
    )


def plot_loadings(result: Projection, component: int = 1, *, count: int = 15) -> go.Figure:
    """Plot the `count` largest loadings, by magnitude, of the `component` numbered from 1."""
    _check_component_numbers(result, [component])
    if not isinstance(count, Integral) or count < 1:
        raise DataError(f"count must be an integer >= 1; got {count!r}.")
    loadings = result.get_measure("loadings", [component]).iloc[:, 0]
    title = f"Loading on {escape_plotly_text(loadings.name)}"
    return _apply_light_theme(column_figures.plot_bars(rank_by_magnitude(loadings, count), title))


def _check_component_numbers(result: Projection, numbers: Sequence[int]) -> None:
    count = len(result.variance)
    if not all(isinstance(number, Integral) and 1 <= number <= count for number in numbers):
        raise DataError(f"Component numbers must be integers from 1 to {count}; got {list(numbers)!r}.")


def _apply_light_theme(figure: go.Figure, **layout: object) -> go.Figure:
    """Return a validating figure, so that a user's `update_layout` behaves as Plotly documents."""
    traces, base = split_figure(figure)
    return go.Figure(traces, base | layout | {"template": build_light_template(FONT_SIZE)})
