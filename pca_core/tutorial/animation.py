"""Figures with a slider and a Play button. All frames are sent once and animated in the browser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from pca_core.plotting.style import BLUE, TRANSLUCENT_GRAY, Spec, build_figure

HEIGHT = 570
SLIDER_START, SLIDER_LENGTH = 0.13, 0.85
SIGNIFICANT_DIGITS = 5
PAPER_ANNOTATION = {"xref": "paper", "yref": "paper", "showarrow": False}


@dataclass(frozen=True, eq=False)
class AnimationFrame:
    """The complete figure state. All frames of an animation share their traces, keys and annotation count."""

    title: str
    traces: list[Spec]
    annotations: list[Spec] = field(default_factory=list)
    layout: Spec = field(default_factory=dict)


class AnimatedFigure(go.Figure):
    """Bypasses Plotly's slow frame validation, which runs even with `_validate=False`."""

    _frames: list[Spec]

    def to_dict(self) -> Spec:
        return {**super().to_dict(), "frames": self._frames}


def build_animation(
    frames: Sequence[AnimationFrame],
    ticks: Mapping[float, str],
    *,
    start: int = 0,
    slider_frame_count: int | None = None,
    play_order: Sequence[int] = (),
    frame_duration_ms: int = 70,
    **layout: Any,
) -> AnimatedFigure:
    """`ticks` maps slider positions in [0, 1] to labels. Frames from `slider_frame_count` on are playback-only."""
    labels = [_build_tick_label(position, text) for position, text in ticks.items()]
    layouts = [
        {**frame.layout, "annotations": [_build_title(frame.title), *frame.annotations, *labels]} for frame in frames
    ]
    controls = {
        "sliders": [_build_slider(slider_frame_count or len(frames), start)],
        "updatemenus": [_build_play_button(play_order or range(len(frames)), frame_duration_ms)],
    }
    base = {"margin": {"l": 10, "r": 10, "t": 44, "b": 96}, "font": {"size": 15}, "dragmode": False, **controls}
    initial = {key: {**layout[key], **value} if key in layout else value for key, value in layouts[start].items()}
    static_figure = build_figure(frames[start].traces, HEIGHT, **{**base, **layout, **initial})
    figure = AnimatedFigure(static_figure, _validate=False)
    figure._frames = _diff_frames(frames, layouts)
    return figure


def read_keyboard_script() -> str:
    """Return JavaScript that makes the Play button and the slider operable by keyboard."""
    return files(__package__).joinpath("keyboard_controls.js").read_text()


def interpolate_keyframes(keyframes: Sequence[np.ndarray], step_count: int) -> np.ndarray:
    """Interpolate linearly, with `step_count` steps between consecutive `keyframes`."""
    transitions = (np.linspace(start, end, step_count + 1)[1:] for start, end in pairwise(keyframes))
    return np.concatenate([keyframes[0][None], *transitions])


def _diff_frames(frames: Sequence[AnimationFrame], layouts: Sequence[Spec]) -> list[Spec]:
    """Return Plotly frames that contain only the properties that differ between `frames`."""
    changed_keys = [_find_changed_keys(specs) for specs in zip(*(frame.traces for frame in frames), strict=True)]
    changed_traces = [index for index, keys in enumerate(changed_keys) if keys]
    layout_keys = _find_changed_keys(layouts)
    return [
        {
            "name": str(frame_index),
            "traces": changed_traces,
            "data": [
                {key: _round_floats(frame.traces[index][key]) for key in ("type", *changed_keys[index])}
                for index in changed_traces
            ],
            "layout": {key: layout[key] for key in layout_keys},
        }
        for frame_index, (frame, layout) in enumerate(zip(frames, layouts, strict=True))
    ]


def _find_changed_keys(specs: Sequence[Spec]) -> list[str]:
    return [key for key, value in specs[0].items() if not all(_is_equal(value, other[key]) for other in specs)]


def _is_equal(left: Any, right: Any) -> bool:
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(_is_equal(value, right[key]) for key, value in left.items())
    if isinstance(left, np.ndarray):
        return np.array_equal(left, right, equal_nan=left.dtype.kind == "f")
    return bool(left == right)


def _round_floats(value: Any) -> Any:
    """Round a float array to SIGNIFICANT_DIGITS of its largest value, to reduce the JSON size."""
    if not (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return value
    magnitude = np.abs(value[np.isfinite(value)]).max(initial=0) or 1
    return value.astype(float).round(SIGNIFICANT_DIGITS - int(np.ceil(np.log10(magnitude))))


def _build_command(frame_indices: Sequence[int], duration_ms: int) -> Spec:
    options = {"mode": "immediate", "frame": {"duration": duration_ms, "redraw": True}, "transition": {"duration": 0}}
    return {"method": "animate", "args": [[str(index) for index in frame_indices], options]}


def _build_slider(frame_count: int, start: int) -> Spec:
    return {
        "active": start,
        "steps": [{"label": " ", "value": str(index), **_build_command([index], 0)} for index in range(frame_count)],
        "x": SLIDER_START,
        "len": SLIDER_LENGTH,
        "y": 0,
        "pad": {"t": 44, "b": 0},
        "currentvalue": {"visible": False},
        "font": {"size": 1},
        "transition": {"duration": 0},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": BLUE,
        "activebgcolor": BLUE,
        "bordercolor": TRANSLUCENT_GRAY,
    }


def _build_play_button(frame_indices: Sequence[int], duration_ms: int) -> Spec:
    return {
        "type": "buttons",
        "showactive": False,
        "buttons": [{"label": "▶ Play", **_build_command(frame_indices, duration_ms)}],
        "x": 0,
        "xanchor": "left",
        "y": 0,
        "yanchor": "top",
        "pad": {"t": 40},
        # Plotly's hover background is nearly white in both themes, so the font must be dark.
        "bgcolor": "#d6e9f7",
        "bordercolor": BLUE,
        "font": {"color": "#0b3d5e", "size": 16},
    }


def _build_title(text: str) -> Spec:
    position = {"x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom", "yshift": 12}
    return {"text": f"<b>{text}</b>", "font": {"size": 18}, **PAPER_ANNOTATION, **position}


def _build_tick_label(position: float, text: str) -> Spec:
    anchor = {0.0: "left", 1.0: "right"}.get(position, "center")
    x = SLIDER_START + SLIDER_LENGTH * position
    return {"text": text, **PAPER_ANNOTATION, "x": x, "xanchor": anchor, "y": 0, "yanchor": "top", "yshift": -66}
