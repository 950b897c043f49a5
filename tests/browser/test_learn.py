import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from pca_core.tutorial.course import STEPS
from tests.support.browser import run_server

PROJECTOR_VIEWPORT = {"width": 1280, "height": 720}
STEP_NUMBER_BY_VIEW = [number for number, step in STEPS.items() for _ in step.views]


def locate_title(tab):
    return tab.get_plot("lesson").locator('.annotation[data-index="0"]')


def drag_mouse(tab, box, *fractions):
    first, *others = [(box["x"] + box["width"] * x, box["y"] + box["height"] * y) for x, y in fractions]
    tab.page.mouse.move(*first)
    tab.page.mouse.down()
    for point in others:
        tab.page.mouse.move(*point, steps=3)
    tab.page.mouse.up()


def drag_slider(tab, position):
    drag_mouse(tab, tab.page.locator(".slider-rail-touch-rect").bounding_box(), (0.5, 0.5), (position, 0.5))


def expect_step(tab, number):
    expect(tab.page.locator(".lens-title")).to_have_text(f"{number}. {STEPS[number].title}", timeout=60_000)
    locate_title(tab).wait_for()


def test_learn_url_opens_step_one_on_cold_server(open_tab):
    with run_server() as cold_server:
        tab = open_tab("learn", url=cold_server.url)
        expect_step(tab, 1)
        assert tab.page.get_by_test_id("stTopNavLink").count() > 1


@pytest.mark.parametrize(("query", "number"), [("5", 5), ("99", 1), ("2&part=9", 2)])
def test_step_query_parameter_selects_step(open_tab, query, number):
    expect_step(open_tab(f"learn?step={query}"), number)


def test_part_query_parameter_selects_view(open_tab):
    expect(locate_title(open_tab("learn?step=2&part=2"))).to_contain_text("28 correlations")


def test_back_and_next_navigate_between_steps(open_tab):
    tab = open_tab("learn?step=3")
    for button, number, suffix in (("Next", 4, ""), ("Back", 3, ""), ("Back", 2, "&part=2")):
        tab.click(button, exact=False)
        expect_step(tab, number)
        assert tab.page.url.endswith(f"/learn?step={number}{suffix}")
    tab.click("6")
    expect_step(tab, 6)
    tab.page.go_back()
    expect_step(tab, 2)


def test_drag_and_playback_cause_no_network_traffic(open_tab):
    tab = open_tab("learn", **PROJECTOR_VIEWPORT)
    line = tab.get_plot("lesson").locator(".scatterlayer .trace").nth(2).locator("path.js-line").first
    initial_path = line.get_attribute("d")
    initial_counts = len(tab.sent), len(tab.received), len(tab.requests)

    drag_slider(tab, 1)
    expect(locate_title(tab)).to_have_text("Line at 180°")
    assert line.get_attribute("d") != initial_path
    drag_mouse(tab, tab.page.locator('.nsewdrag[data-subplot="xy"]').bounding_box(), (0.8, 0.4), (0.5, 0.1))
    expect(locate_title(tab)).to_have_text("Line at 90°")
    tab.page.locator(".updatemenu-button").click()
    expect(locate_title(tab)).to_contain_text("PC1 and PC2 as the axes", timeout=60_000)

    assert (len(tab.sent), len(tab.received), len(tab.requests)) == initial_counts


@pytest.mark.parametrize(("scheme", "source"), [("light", "Example"), ("dark", "Loaded table")])
def test_every_figure_fits_viewport_and_responds_to_slider(open_tab, scheme, source):
    tab = open_tab("learn", scheme=scheme, **PROJECTOR_VIEWPORT)
    tab.click(source)
    for index, number in enumerate(STEP_NUMBER_BY_VIEW):
        if index:
            tab.click("Next", exact=False)
        expect_step(tab, number)
        for element in (tab.page.locator(".st-key-lesson"), tab.page.get_by_text("Show the mathematics")):
            expect(element).to_be_in_viewport(ratio=1)
        screenshots = []
        for position in (0.05, 0.7):
            drag_slider(tab, position)
            tab.wait_until_idle()
            tab.page.wait_for_function("!document.querySelector('.js-plotly-plot')._transitionData._frameQueue.length")
            above_slider = {**tab.get_plot("lesson").bounding_box(), "height": 380}
            screenshots.append(tab.page.screenshot(clip={**above_slider, "y": above_slider["y"] + 50}))
        assert screenshots[0] != screenshots[1]
    expect(tab.page.get_by_role("button", name="Next")).to_be_disabled()


def test_toggle_shows_mathematics(open_tab):
    tab = open_tab("learn?step=5")
    assert "Lagrange" not in tab.text
    tab.toggle("Show the mathematics")
    tab.wait_for_text("Lagrange")
    tab.page.locator(".katex").first.wait_for()
    assert not tab.page.locator(".katex-error").count()


def test_lesson_uses_loaded_table_without_modifying_analysis(open_tab, tmp_path):
    names = ["**bold** <i>x</i>", "depth", "width"]
    values = np.random.default_rng(0).normal(size=(60, 3)) * [1, 30, 2]
    pd.DataFrame(values, columns=names).to_csv(tmp_path / "mine.csv", index=False)
    tab = open_tab()
    tab.load_table(tmp_path / "mine.csv")
    tab.toggle("Standardise")
    findings = tab.page.locator(".lens-summary").first
    initial_text = findings.inner_text()

    tab.open_page("Learn")
    tab.click("Loaded table")
    tab.choose_options("First column", "width")
    tab.choose_options("Second column", names[0])
    expect(tab.get_plot("lesson").locator(".annotation-text").nth(2)).to_have_text(names[0])
    for number in ("3", "6"):
        tab.click(number)
        tab.wait_for_text("mine.csv")

    tab.open_page("Overview")
    expect(findings).to_have_text(initial_text)


def test_play_and_source_note_are_visible_in_short_viewport(open_tab):
    tab = open_tab("learn", width=1280, height=600)
    for index, number in enumerate(STEP_NUMBER_BY_VIEW):
        if index:
            tab.click("Next", exact=False)
        expect_step(tab, number)
        for selector in (".updatemenu-button", ".slider-grip-rect", ".st-key-lesson .lens-small"):
            expect(tab.page.locator(selector)).to_be_in_viewport(ratio=0.99)


def press_tab_until_focused(tab, element):
    for _ in range(20):
        if element.evaluate("element => element === document.activeElement"):
            break
        tab.page.keyboard.press("Tab")
    expect(element).to_be_focused()


def test_play_and_slider_are_operable_by_keyboard(open_tab):
    tab = open_tab("learn")
    play, slider = tab.page.get_by_role("button", name="Play"), tab.page.get_by_role("slider", name="Frame")
    tab.page.get_by_role("button", name="Next").focus()
    press_tab_until_focused(tab, slider)
    for key, angle in (
        ("Home", 0),
        ("ArrowLeft", 0),
        ("ArrowRight", 3),
        ("ArrowUp", 6),
        ("End", 180),
        ("ArrowDown", 177),
    ):
        tab.page.keyboard.press(key)
        expect(locate_title(tab)).to_have_text(f"Line at {angle}°")
        expect(slider).to_have_attribute("aria-valuenow", str(angle // 3))
        expect(slider).to_have_attribute("aria-valuetext", f"Line at {angle}°")

    for number, key, final_title in ((4, "Enter", "On the line"), (5, "Space", "Only the coloured arrows")):
        tab.click(str(number))
        expect_step(tab, number)
        press_tab_until_focused(tab, play)
        tab.page.keyboard.press(key)
        expect(locate_title(tab)).to_contain_text(final_title, timeout=60_000)
        expect(play).to_be_focused()


# Plotly draws WebGL text on a 2D canvas first, with one call for each run of equally styled characters.
RECORD_CANVAS_TEXT = """() => {
    const prototype = CanvasRenderingContext2D.prototype, { fillText } = prototype;
    window.canvasTexts = [];
    prototype.fillText = function (text, ...position) {
        canvasTexts.push(text.replaceAll("\\u200b", "").trim());
        return fillText.call(this, text, ...position);
    };
}"""


def test_3d_labels_are_literal(open_tab, save_csv):
    names = ["5% $a$ R&D", "<b>x</b>&lt;", "a<br>b %{x}"]
    tab = open_tab()
    tab.load_table(save_csv(pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=names)))
    tab.page.evaluate(RECORD_CANVAS_TEXT)
    tab.open_page("Learn")
    tab.click("Loaded table")
    tab.click("4")
    tab.page.wait_for_function("canvasTexts.includes('PC2')")
    assert set(names) <= set(tab.page.evaluate("canvasTexts"))
