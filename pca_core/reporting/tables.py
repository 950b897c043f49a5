"""Tables for reading on screen, in the report and in the terminal."""

from html import escape

import numpy as np
import pandas as pd
lazy from pandas.io.formats.style import Styler

from pca_core.analysis import Analysis
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.diagnostics.stability import StabilityReport
from pca_core.exploration import composition
from pca_core.exploration.tradeoff import compute_tradeoff
from pca_core.plotting.style import NEGATIVE_RGB, POSITIVE_RGB
from pca_core.projection import Projection
from pca_core.reporting.outliers import describe_outlier_kind
from pca_core.reporting.verdicts import get_verdict_title, tabulate_verdicts
from pca_core.utils.text import format_percent

# Their colors span a fixed range, up to a magnitude of 1.
UNIT_SCALE_MEASURES = ("loadings", "pattern", "cos²")


def build_shaded_styler(table: pd.DataFrame, measure: str) -> Styler:
    styles, decimals = _compute_shading(table, measure)
    rounded = table.round(decimals + 4).rename_axis("Column")
    return rounded.style.apply(lambda _: styles, axis=None).format(lambda value: f"{value:z.{decimals}f}", na_rep="")


def format_shaded_html(table: pd.DataFrame, measure: str) -> str:
    """A faster equivalent of `build_shaded_styler`, for a small `table` without NaN."""
    styles, decimals = _compute_shading(table, measure)
    header = "".join(f"<th><button>{escape(name)}</button></th>" for name in ("Column", *table.columns))
    rows = (
        f'<tr><th scope="row">{escape(name)}</th>'
        + "".join(f'<td style="{style}">{value:z.{decimals}f}</td>' for value, style in zip(*cells, strict=True))
        + "</tr>"
        for name, *cells in zip(table.index, table.to_numpy().tolist(), styles, strict=True)
    )
    return f'<table aria-label="{measure}"><thead><tr>{header}</tr></thead><tbody>{"".join(rows)}</tbody></table>'


def _compute_shading(table: pd.DataFrame, measure: str) -> tuple[np.ndarray, int]:
    """Return each cell's CSS (blue if positive, orange if negative, opacity by magnitude), and the decimal count."""
    values = table.to_numpy()
    limit = 1 if measure in UNIT_SCALE_MEASURES else np.nanmax(np.abs(values), initial=1e-300)
    levels = np.rint(np.nan_to_num(np.clip(values / limit, -1, 1)) * 10).astype(int)
    colors = {level: NEGATIVE_RGB if level < 0 else POSITIVE_RGB for level in range(-10, 11)}
    palette = [f"background-color: rgba({rgb},{abs(level) * 0.06:.2f})" for level, rgb in colors.items()]
    # A wide table's weights and contributions are all tiny.
    decimals = 2 if limit > 0.3 else int(1 - np.floor(np.log10(max(limit, 1e-9))))
    return np.array(palette, dtype=object)[levels + 10], decimals


def format_html(table: pd.DataFrame, css_class: str = "") -> str:
    """`DataFrame.to_html` is not thread-safe: it truncates cells if another call resets its global option."""
    header = "".join(f"<th>{escape(str(name))}</th>" for name in table.columns)
    rows = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in table.itertuples(index=False))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="{css_class}"><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>'


def format_variance(variance: pd.DataFrame) -> pd.DataFrame:
    """Return the statistics of R's summary(prcomp(...)), from a result's `variance` or `rotated_variance`."""
    names = {
        "std_dev": "Standard deviation",
        "share": "Share of variance",
        "cumulative": "Cumulative share",
        "eigenvalue": "Eigenvalue",
    }
    return variance[list(names)].rename(columns=names).rename_axis("Component")


def format_rotated_shares(rotated_variance: pd.DataFrame) -> pd.DataFrame:
    shares = format_variance(rotated_variance)[["Share of variance", "Cumulative share"]]
    return shares.map(format_percent).reset_index()


def format_verdicts(result: Analysis, report: StabilityReport) -> pd.DataFrame:
    table = tabulate_verdicts(result, report)
    heading, shares = "Share", result.variance["share"].iloc[: len(table)].map(format_percent).tolist()
    if report.intervals:
        heading = "Share (95% interval)"
        intervals = zip(shares, *report.intervals.shares, strict=True)
        shares = [f"{share} ({low:.1%} to {high:.1%})" for share, low, high in intervals]
    titles = [get_verdict_title(report, verdict).capitalize() for verdict in report.verdicts]
    return pd.DataFrame({"Component": table.index, heading: shares, "Verdict": titles, "Why": table["reason"].tolist()})


def format_ranked_rows(report: OutlierReport) -> pd.DataFrame:
    ranked = report.ranked
    columns = {
        "Name": ranked["name"],
        "Verdict": np.select([ranked["outlier"], ranked["unusual"]], ["Outlier", "Unusual"], "Ordinary"),
        "Why": list(map(describe_outlier_kind, ranked["along"], ranked["across"], strict=True)),
        "T²": ranked["t2"].round(2),
        "Q": ranked["q"].map(lambda value: float(f"{value:.3g}")),
        "Row": ranked["row"],
    }
    return pd.DataFrame(columns).drop(columns=[] if report.rule.has_q else ["Q"])


def format_tradeoff(result: Projection) -> pd.DataFrame:
    table = compute_tradeoff(result)
    columns = {
        "Threshold": table["target"].map("{:.0%}".format),
        "Components": table["components"],
        "They hold": table["held"].map(format_percent),
        "Table shrinks by": table["smaller"].map(format_percent),
    }
    return pd.DataFrame(columns)


def format_conventions(analysis: Analysis) -> pd.DataFrame:
    table = composition.compare_conventions(analysis).map("{:.6g}".format, na_action="ignore").fillna("–")
    return table.rename_axis("Tool").reset_index()
