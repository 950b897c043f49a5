"""The table of rotated components that papers print: sorted by component, with small values hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.diagnostics.reliability import Reliability
from pca_core.stats.arrays import Mask, find_largest
from pca_core.utils.text import format_percent

MAX_LISTED_COLUMNS = 200
SHARE_ROW = 1  # the index of the footer's row that is shown in percent
# Styles are inline, as a pasted table leaves its style sheet behind. The last makes Excel read a name as text.
CELL_STYLE, RULE = "padding:2px 10px;border:none", "1px solid"
TEXT_FORMAT = "mso-number-format:'\\@'"


@dataclass(frozen=True, eq=False)
class ComponentTable:
    title: str
    body: pd.DataFrame  # columns by components, then the communality; NaN where a value is hidden
    is_member: Mask  # the cells of `body` that count towards an alpha
    footer: pd.DataFrame  # statistics by components
    column_count: int  # of the analysis, which may exceed those in `body`
    cutoff: float

    @property
    def header(self) -> list[str]:
        return ["Column", *self.body.columns]

    def to_frame(self) -> pd.DataFrame:
        """Return the body and the footer as numbers, with their labels in the first column."""
        table = pd.concat(part.set_axis(range(part.shape[1]), axis=1) for part in (self.body, self.footer))
        return table.reset_index().set_axis(self.header, axis=1)

    def format_rows(self) -> list[list[str]]:
        """Return the cells of `to_frame` as text."""
        rows = []
        for index, (label, *values) in enumerate(self.to_frame().itertuples(index=False), -len(self.body)):
            format_value = format_percent if index == SHARE_ROW else "{:z.2f}".format
            rows.append([label, *("" if np.isnan(value) else format_value(value) for value in values)])
        return rows

    def format_note(self, highlight: str = "") -> str:
        """`highlight` is the adjective for how the members are marked, if they are."""
        sentences = [f"Values smaller than {self.cutoff:g} are hidden."] if self.cutoff else []
        marking = f" ({highlight})" if highlight else ""
        sentences.append(
            f"A component’s alphas are for the columns whose largest value{marking} is shown under it, "
            "with negative ones reversed."
        )
        if len(self.body) < self.column_count:
            sentences.append(f"These are the {len(self.body):,} strongest of {self.column_count:,} columns; all count.")
        return " ".join(sentences)

    def format_text(self) -> str:
        """Mark with an asterisk what the HTML sets in bold."""
        rows = [self.header, *self.format_rows()]
        marks = np.where(self._pad_members(), "*", " ")
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        lines = (
            label.ljust(widths[0])
            + "".join(f" {cell:>{width}}{mark}" for cell, width, mark in zip(cells, widths[1:], flags, strict=True))
            for (label, *cells), flags in zip(rows, marks, strict=True)
        )
        return "\n".join([self.title, *map(str.rstrip, lines), self.format_note("starred")])

    def format_html(self) -> str:
        table = format_paper_html(self.title, [self.header, *self.format_rows()], self._pad_members(), len(self.footer))
        return f"{table}<p><small>{self.format_note('bold')}</small></p>"

    def _pad_members(self) -> Mask:
        """Extend `is_member` to the header, the footer and the communalities."""
        return np.pad(self.is_member, ((1, len(self.footer)), (0, 1)))


def build_component_table(
    result: Analysis, reliability: Reliability, max_column_count: int = MAX_LISTED_COLUMNS
) -> ComponentTable:
    """List the `max_column_count` strongest columns by component and strength, and last those without a component."""
    pattern, is_member = result.pattern, reliability.keys.to_numpy() != 0
    magnitudes = np.abs(pattern.to_numpy())
    groups = np.where(is_member.any(axis=1), is_member.argmax(axis=1), result.kept)
    strongest = find_largest(magnitudes.max(axis=1), max_column_count)
    order = strongest[np.argsort(groups[strongest], kind="stable")]
    parts = [pattern.where(magnitudes >= reliability.cutoff), result.communalities.rename("Communality")]
    body = pd.concat(parts, axis=1).set_axis(list(result.columns)).iloc[order]
    shares = result.components.get_shares(result.components.kept_numbers)
    statistics = {
        "Variance": shares * result.components.eigenvalues.sum(),
        "Share of variance": shares,
        "Cronbach’s alpha": reliability.alpha.to_numpy(),
        "Standardised alpha": reliability.standardized_alpha.to_numpy(),
    }
    title = "Pattern coefficients" if result.components.is_oblique else "Loadings"
    if result.recipe.rotation and result.kept > 1:
        title += f" after {ROTATIONS[result.recipe.rotation].methods_phrase}"
    footer = pd.DataFrame(statistics, pattern.columns).T
    return ComponentTable(title, body, is_member[order], footer, len(pattern), reliability.cutoff)


def format_paper_html(title: str, rows: Sequence[Sequence[str]], is_bold: Mask, footer_row_count: int = 0) -> str:
    """Return a titled table with horizontal rules only. `rows` starts with the header; `is_bold` omits the labels."""
    last_index = len(rows) - 1
    borders = {0: ["top", "bottom"], last_index - footer_row_count: ["bottom"], last_index: ["bottom"]}
    header, *lines = (
        _format_html_row(cells, flags, borders.get(index, []), is_header=index == 0)
        for index, (cells, flags) in enumerate(zip(rows, is_bold, strict=True))
    )
    table = f"<thead>{header}</thead><tbody>{''.join(lines)}</tbody>"
    return f'<p><b>{escape(title)}</b></p><table style="border-collapse:collapse;width:auto">{table}</table>'


def _format_html_row(cells: Sequence[str], is_bold: Mask, borders: Sequence[str], is_header: bool) -> str:
    style = CELL_STYLE + "".join(f";border-{side}:{RULE}" for side in borders)
    label, *values = map(escape, cells)
    tag, value_style = ("th", f"{style};{TEXT_FORMAT}") if is_header else ("td", style)
    contents = (f"<b>{value}</b>" if flag else value for value, flag in zip(values, is_bold, strict=True))
    value_cells = "".join(f'<{tag} style="text-align:right;{value_style}">{content}</{tag}>' for content in contents)
    return f'<tr><{tag} style="text-align:left;{style};{TEXT_FORMAT}">{label}</{tag}>{value_cells}</tr>'
