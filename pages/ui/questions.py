"""What the Overview asks: inferred settings, each with its override, and an offer to prepare the table."""

from functools import partial

import streamlit as st

from pages.ui import bindings, controls, display, reading_form, results, session
from pca_core.analysis import Analysis
from pca_core.diagnostics.categories import find_category_offer
from pca_core.notes import ReadingNote
from pca_core.recipe import Stage


def render_questions(result: Analysis) -> None:
    for note in [*result.preset_notes, *(note for note in result.preparation_notes if note.kind == "question")]:
        controls.render_note(note, "notice")
    for text in result.source.reading_notes:
        # Nobody doubts that the samples of a table of counts are in its columns.
        if isinstance(text, ReadingNote) and text.option and not (text.option == "transpose" and result.preset_notes):
            with st.container(horizontal=True, vertical_alignment="center"):
                display.render_text(text, "notice")
                if text.option == "encoding":
                    _render_encoding_picker()
                elif text.option == "transpose":
                    st.button("Do not transpose", on_click=partial(session.change_reading, transpose=False))
    _render_offer(result)


def _render_offer(result: Analysis) -> None:
    if reshaping := results.get_reshaping(result):
        name, sentence, label = "layout", reshaping.sentence, reshaping.label
        on_click = partial(session.change_reading, **reshaping.options)
    elif offer := results.get_preset_offer(result):
        name, sentence, label = offer.name, offer.sentence, "Apply the preset"
        on_click = partial(session.change_recipe, **offer.changes)
    elif note := session.get_or_compute(
        "categories", result.get_cache_key(Stage.FIT), lambda: find_category_offer(result)
    ):
        name, sentence, label = "categories", note, note.actions[0].label
        on_click = partial(session.change_recipe, **note.actions[0].changes)
    else:
        return
    if session.get_view().dismissed_offer != name:
        with st.container(horizontal=True, vertical_alignment="center"):
            display.render_text(sentence, "notice")
            st.button(label, key=f"guarded-{hash(sentence)}-offer", type="primary", on_click=on_click)
            st.button(
                "No thanks", type="tertiary", on_click=lambda: setattr(session.get_view(), "dismissed_offer", name)
            )


def _render_encoding_picker() -> None:
    labels = reading_form.get_encoding_labels(session.get_workspace().file)
    st.selectbox(
        "Encoding",
        list(labels),
        index=None,
        format_func=labels.__getitem__,
        placeholder="Choose the one that looks right",
        label_visibility="collapsed",
        width=440,
        **bindings.bind("encoding", None, lambda encoding: session.change_reading(encoding=encoding)),
    )
