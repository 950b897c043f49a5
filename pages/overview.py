"""The Overview page: the story, the map, the scree plot and the loadings."""

from collections.abc import Hashable

import streamlit as st

from pages.ui import bindings, chart, controls, display, questions, results, session, sidebar
from pca_core.analysis import Analysis
from pca_core.diagnostics.stability import StabilityReport
from pca_core.exploration.composition import select_strongest_rows
from pca_core.exploration.highlights import is_squeezed
from pca_core.exploration.rows import find_used_indices
from pca_core.notes import Action, Note
from pca_core.plotting import variance_figures
from pca_core.recipe import Stage
from pca_core.reporting import sentences, verdicts
from pca_core.reporting.findings import summarize_fit
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.row_card import RowCard, build_row_card
from pca_core.reporting.story import Story
from pca_core.utils.text import join_items, shorten_name

MAP_HEIGHT, CHART_HEIGHT = 470, 430
# A small table's sentences are ready this soon, and then need no further run of the page.
WAIT_SECONDS = 0.15
# The size of the loadings excerpt. The Loadings page shows the full table.
MAX_ROWS, MAX_COMPONENTS = 30, 10


def select_fragments(before: Analysis, after: Analysis) -> list[str]:
    """Return the keys of the fragments to rerun when `before` becomes `after`. The scatter is never included."""
    has_same_loadings = min(before.kept, MAX_COMPONENTS + 1) == min(after.kept, MAX_COMPONENTS + 1)
    return ["findings", "scree"] if has_same_loadings else ["findings", "scree", "loadings"]


@st.fragment(key="findings")
def render_findings() -> None:
    display.render_text(" ".join(summarize_fit(session.get_analysis())), "summary")


@st.fragment(key="scree")
def render_scree() -> None:
    result = session.get_analysis()
    figure = variance_figures.plot_scree(result, CHART_HEIGHT, variance_figures.count_shown_components(result))
    chart.render_chart(figure, "scree_plot")


def render_measure_picker() -> str:
    with st.container(horizontal=True, vertical_alignment="center"):
        display.render_heading("What the components are made of", "loading", "weight")
        measures, binding = ["loadings", "weights"], bindings.bind_view("overview_measure", "loadings")
        return st.segmented_control(
            "Show", measures, format_func=str.capitalize, required=True, label_visibility="collapsed", **binding
        )


@st.fragment(key="loadings")
def render_loadings(measure: str) -> None:
    result = session.get_analysis()
    table = result.get_measure(measure, range(1, min(result.kept, MAX_COMPONENTS) + 1))
    shown = select_strongest_rows(table, MAX_ROWS)
    display.render_shaded_table(shown, measure)
    caption = f"{sentences.MEASURE_CAPTIONS[measure]} {sentences.LOADINGS_OR_WEIGHTS}"
    if excerpt_note := sentences.describe_excerpt(shown, result):
        caption += f" {excerpt_note} The Loadings page has all."
    st.caption(caption)


def get_story(result: Analysis) -> Story:
    return session.get_or_compute("story", _get_story_key(result), lambda: Story(result, results.get_labels(result)))


def _get_story_key(result: Analysis) -> Hashable:
    return result.get_cache_key(Stage.ORIENTATION), results.get_label_key(result)


def select_card_row(table_rows: list[int]) -> None:
    view = session.get_view()
    view.card_row, view.selection_revision = next(iter(table_rows), None), view.selection_revision + 1


def get_card(result: Analysis) -> tuple[int, RowCard] | None:
    """Return the clicked row's index among the used rows, and its card."""
    table_row = session.get_view().card_row
    if table_row is None or not len(rows := find_used_indices(result, [table_row])):
        return None
    row, key = int(rows[0]), (result.get_cache_key(Stage.FIT), table_row)
    return row, session.get_or_compute("card", key, lambda: build_row_card(result, row))


def render_map(story: Story, row: int | None, card: RowCard | None) -> None:
    figure = session.get_or_compute(
        "overview", (story, row), lambda: story.plot_map(MAP_HEIGHT, row, card.similar_rows if card else None)
    )
    revision = session.get_view().selection_revision
    chart.render_chart(figure, "scatter", "points", lambda clicked: select_card_row(clicked.rows), revision)
    sampling_note = sentences.describe_sampling(story.score_map.plotted)
    st.caption(f"Each point is a row. Click one for its card. {sampling_note}", help=explain_terms("map", "component"))


def render_card(card: RowCard) -> None:
    display.render_text(card.name, "heading")
    for sentence in card.sentences:
        display.render_text(sentence, "story")
    names = "; ".join(map(shorten_name, card.similar_names))
    display.render_text(f"Most like it in all used columns, ringed on the map: {names}.", "story")
    st.button("Back to the findings", on_click=select_card_row, args=([],))


def render_later_sentences(result: Analysis, story: Story) -> None:
    """These are added under the first sentence as they become known, so that nothing on the page moves."""

    def render_trust(report: StabilityReport) -> None:
        display.render_text(verdicts.describe_map(result, report), "story")
        render_doubts(result, story)

    def render_groups_and_rows(group_sentence: str) -> None:
        for sentence in filter(None, [group_sentence, story.row_sentence]):
            display.render_text(sentence, "story")
        display.render_future(stability_future, render_trust, "Checking how far this map can be trusted…", WAIT_SECONDS)

    describe_groups = results.delay_for_figure(result, lambda: story.group_sentence)
    group_future = session.get_workspace().loaded.get_or_submit("group-sentence", story, describe_groups)
    stability_future = results.submit_stability(result, after_figure=True)
    display.render_future(group_future, render_groups_and_rows, "Looking for what stands out…", WAIT_SECONDS)


def render_doubts(result: Analysis, story: Story) -> None:
    doubts = [note for note in results.get_notes(result) if note.kind == "doubt"]
    skew = next((note for note in doubts if any("log" in action.changes for action in note.actions)), None)
    if skew and is_squeezed(story.score_map):
        text = "A few very large values squeeze most rows together."
        controls.render_note(Note(text, actions=[Action("Take logs", skew.actions[0].changes)]), "notice")
        doubts.remove(skew)
    if doubts:
        display.render_page_link("data", f"Worth a look: {join_items(note.brief for note in doubts)}", "lightbulb")


def render_page() -> None:
    result = sidebar.open_page(select_fragments)
    display.render_title(session.get_workspace().file.title)
    with st.container():
        questions.render_questions(result)
    story, (row, card) = get_story(result), get_card(result) or (None, None)
    story_column, map_column = st.columns([2, 3], gap="medium")
    story_panel = story_column.container(key="story", gap="xsmall")
    with story_panel:
        render_card(card) if card else display.render_text(story.axis_sentence, "story")
    with map_column:
        render_map(story, row, card)
    render_findings()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        display.render_heading("How much each component holds", "scree plot", "variance")
        render_scree()
        display.render_learn_link("component", "New to PCA? See how it works")
    with right:
        render_loadings(render_measure_picker())
    display.render_script("sorting", display.SORTING_SCRIPT)
    if not card:
        with story_panel:
            render_later_sentences(result, story)


render_page()
