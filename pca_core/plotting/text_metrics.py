"""Estimates of the pixel size of Plotly text, without a browser."""

import html
import re
import unicodedata

FONT_FAMILY = "Arial, Helvetica, Liberation Sans, sans-serif"
LINE_HEIGHT = 1.3  # Plotly's line spacing, in em
# Upper bounds of the advance widths in FONT_FAMILY, in em. The dashboard's font is narrower.
CHARACTERS_BY_WIDTH = {
    0.23: "ijl'",
    0.28: " !,./:;I[]\\ft|",
    0.34: "()-`r{}",
    0.5: '"*Jcksvxyz',
    0.56: "#$0123456789?L_abdeghnopqu",
    0.67: "&+<=>ABEFKPSTVXYZ^~−",
    0.73: "CDHNRUw",
    0.78: "GOQ",
    0.89: "%Mm",
}
WIDTHS = {character: width for width, characters in CHARACTERS_BY_WIDTH.items() for character in characters}
BOLD_RATIO = 1.12


def measure_text(text: str, font_size: float) -> tuple[float, float]:
    """Return the width and height of `text`, which may hold Plotly's tags and entities."""
    lines = [unicodedata.normalize("NFD", html.unescape(re.sub("<[^>]*>", "", line))) for line in text.split("<br>")]
    width = max(sum(map(_get_character_width, line)) for line in lines) * (BOLD_RATIO if "<b>" in text else 1)
    return width * font_size, len(lines) * LINE_HEIGHT * font_size


def wrap_text(text: str, max_width: float, font_size: float) -> str:
    """Break the escaped `text` into lines of at most `max_width`: at spaces, or inside a word that is too wide."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and measure_text(f"{lines[-1]} {word}", font_size)[0] <= max_width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for token in re.findall("&[^;]*;|<[^>]*>|.", word):
            if lines[-1] and measure_text(lines[-1] + token, font_size)[0] > max_width:
                lines.append("")
            lines[-1] += token
    return "<br>".join(lines)


def _get_character_width(character: str) -> float:
    if character in WIDTHS:
        return WIDTHS[character]
    if unicodedata.combining(character):
        return 0
    return 0.7 if character.islower() else 1.02
