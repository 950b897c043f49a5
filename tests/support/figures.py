"""A simulated table with long names, and measurements of the text in a rendered figure."""

from itertools import combinations

import numpy as np
import pandas as pd

GROUP_NAMES = [f"{side} Highland Province {kind}" for side in ("North", "South", "East", "West") for kind in "ABW"]
MARKUP_NAME = "<b>x</b> &amp; $y$"
AXIS_ENDS = [
    ("high birth rate, high infant mortality", "high life expectancy, many physicians a head"),
    ("low population, low emissions of CO2", "high population, high emissions of CO2"),
]
# A box includes its font's line gap, so it is trimmed to the height of the glyphs.
MEASURE_TEXTS = """root => {
    const frame = root.getBoundingClientRect();
    const texts = [...root.querySelectorAll('text')].filter((text) => text.textContent.trim()
        && getComputedStyle(text).opacity !== '0' && text.getBoundingClientRect().width);
    return {width: frame.width, height: frame.height, texts: texts.map((text) => {
        const box = text.getBoundingClientRect(), {a, b} = text.getScreenCTM();
        const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b), trim = 0.08 * size;
        return {text: text.textContent, kind: text.getAttribute('class'), points: size * 0.75,
            left: box.left - frame.left, right: box.right - frame.left,
            top: box.top - frame.top + trim, bottom: box.bottom - frame.top - trim};
    })};
}"""


def make_regions(row_count=180):
    rng = np.random.default_rng(5)
    codes = np.arange(row_count) % len(GROUP_NAMES)
    factors = rng.normal(size=(len(GROUP_NAMES), 3))[codes] + 0.5 * rng.normal(size=(row_count, 3))
    values = factors @ rng.normal(size=(3, 9)) + 0.4 * rng.normal(size=(row_count, 9))
    table = pd.DataFrame(values, columns=[MARKUP_NAME, *(f"Household measure {letter}" for letter in "ABCDEFGH")])
    table.insert(0, "name", [f"Station {index}" for index in range(row_count)])
    return table.assign(region=np.array(GROUP_NAMES)[codes], coast=np.where(codes % 3, "inland", "coastal"))


def measure_svg(browser, path):
    page = browser.new_page(offline=True)
    page.goto(path.as_uri())
    measurement = page.evaluate(f"({MEASURE_TEXTS})(document.documentElement)")
    page.close()
    return measurement


def find_text_faults(measurement):
    """Return the texts that cross the edge of the figure, and the pairs that overlap."""
    texts, width, height = (measurement[key] for key in ("texts", "width", "height"))
    clipped = [
        text["text"]
        for text in texts
        if min(text["left"], text["top"], width - text["right"], height - text["bottom"]) < -0.5
    ]
    overlapping = [
        (first["text"], second["text"])
        for first, second in combinations(texts, 2)
        if min(first["right"], second["right"]) - max(first["left"], second["left"]) > 0.5
        and min(first["bottom"], second["bottom"]) - max(first["top"], second["top"]) > 0.5
    ]
    return clipped + overlapping


def get_texts(measurement, kind):
    return [text["text"] for text in measurement["texts"] if text["kind"] == kind]
