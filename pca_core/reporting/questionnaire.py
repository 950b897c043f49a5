"""What accompanies a rotation in every output: adequacy in plain words, the sorted table, and the correlations."""

from typing import Any

import numpy as np
import pandas as pd

from pca_core.analysis import Analysis
from pca_core.diagnostics.adequacy import Adequacy, assess_adequacy
from pca_core.diagnostics.groups import SIGNIFICANCE_LEVEL
from pca_core.diagnostics.reliability import assess_reliability
from pca_core.projection import Projection
from pca_core.reporting.component_table import build_component_table, format_paper_html
from pca_core.utils.text import format_count, join_quoted

MIN_KMO = 0.5
# By the least KMO, rounded as it is shown.
KMO_GRADES = {
    0.8: "good: the columns share much that components can sum up",
    0.7: "fair: the columns share enough for components to sum them up",
    0.6: "modest: only part of the correlation comes from what several columns share",
    0: "low: the correlations are weak, or mostly tie single pairs, or a total to its parts",
}
# With fewer rows a column, the χ² approximation of Bartlett's test rejects too often.
MIN_ROWS_PER_COLUMN = 5
CORRELATIONS_TITLE = "Correlations between the components"


def describe_adequacy(result: Projection, adequacy: Adequacy) -> list[str]:
    """Return a paragraph on KMO, one on Bartlett's test and one on any fills; or the reason why there is neither."""
    kmo, by_column, p_value = adequacy.kmo, adequacy.kmo_by_column, adequacy.bartlett_p_value
    if kmo is None or by_column is None or p_value is None:
        return [str(adequacy.reason)]
    grade = next(text for minimum, text in KMO_GRADES.items() if round(kmo, 3) >= minimum)
    kmo_text = f"KMO is {kmo:.3f} of 1, which is {grade}."
    if len(result.columns) == 2:
        kmo_text = "KMO is 0.5 for any two columns, so it says nothing here."
    elif len(weak := by_column[by_column.round(3) < MIN_KMO].sort_values()):
        kmo_text += f" It is below {MIN_KMO} for {join_quoted(weak.index)}."
    finding = "more" if p_value <= SIGNIFICANCE_LEVEL else "no more"
    p_text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    bartlett_text = (
        f"Bartlett’s test finds {finding} correlation than chance gives unrelated columns in independent rows: "
        f"χ²({adequacy.bartlett_df}) = {adequacy.bartlett_chi2:,.1f}, {p_text}."
    )
    if result.components.row_count < MIN_ROWS_PER_COLUMN * len(result.columns):
        bartlett_text += f" With under {MIN_ROWS_PER_COLUMN} rows for each column, p may be too low."
    if not (row_count := result.blanks.incomplete_row_count):
        return [kmo_text, bartlett_text]
    fills = f"These figures and the alphas count the filled cells of {format_count(row_count, 'row')} as real values."
    return [kmo_text, bartlett_text, fills]


def describe_rotated_count(result: Analysis) -> str:
    """Say how many components are rotated, if parallel analysis decided that or there is only one."""
    if not result.recipe.rotation:
        return ""
    is_parallel, advice = result.recipe.keep == "parallel", "The Variance page changes that."
    if result.kept == 1:
        cause = "Parallel analysis finds at most one component" if is_parallel else "Only one component is kept"
        return f"{cause}, so there is nothing to turn. {advice}"
    if not is_parallel:
        return "They are called RC1, RC2, … and their scores have a variance of 1."
    if (threshold_count := result.count_by_rule("variance")) == result.kept:
        return f"Parallel analysis keeps {result.kept} components to turn. {advice}"
    return f"Parallel analysis keeps {result.kept} components to turn, not the threshold’s {threshold_count}. {advice}"


def describe_axis_correlation(result: Projection, axes: list[int]) -> str:
    """Qualify the correlation circle of two oblique `axes`. Return an empty string if they are uncorrelated."""
    if not (correlation := round(float(result.components.get_correlations(axes)[0, 1]), 2)):
        return ""
    return (
        f"These two components correlate (r = {correlation:.2f}) but are drawn at a right angle, "
        "so angles are approximate and an arrow can pass the circle."
    )


def format_correlations(result: Projection) -> pd.DataFrame:
    return _label_rows(result.component_correlations.map("{:z.2f}".format), "Component")


def format_correlations_html(result: Projection) -> str:
    table = format_correlations(result)
    is_bold = np.zeros((result.kept + 1, result.kept), bool)
    return format_paper_html(CORRELATIONS_TITLE, [list(table), *table.to_numpy().tolist()], is_bold)


def format_terminal_sections(result: Analysis) -> list[str]:
    sections = [
        " ".join(describe_adequacy(result, assess_adequacy(result))),
        build_component_table(result, assess_reliability(result)).format_text(),
    ]
    if result.components.is_oblique:
        sections.append(f"{CORRELATIONS_TITLE}\n{format_correlations(result).to_string(index=False)}")
    return sections


def build_json_fields(result: Analysis) -> dict[str, Any]:
    """An undefined number is None, as JSON has no NaN."""
    adequacy, reliability = assess_adequacy(result), assess_reliability(result)
    by_column = None if adequacy.kmo_by_column is None else adequacy.kmo_by_column.tolist()
    fields = {
        "communalities": result.communalities.tolist(),
        "adequacy": {**vars(adequacy), "kmo_by_column": by_column},
        "keys": reliability.keys.to_dict("list"),
        "alpha": reliability.alpha.replace(np.nan, None).to_dict(),
        "standardized_alpha": reliability.standardized_alpha.replace(np.nan, None).to_dict(),
    }
    if result.components.is_oblique:
        fields["pattern"] = result.pattern.to_dict("list")
        fields["component_correlations"] = result.component_correlations.to_dict("list")
    return fields


def build_report_section(result: Analysis) -> dict[str, Any]:
    """Return the values of the template `questionnaire.html.j2`."""
    return {
        "adequacy": describe_adequacy(result, assess_adequacy(result)),
        "table": build_component_table(result, assess_reliability(result)).format_html(),
        "correlations": result.components.is_oblique and format_correlations_html(result),
    }


def build_sheets(result: Projection) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Return the workbook's sheets and notes. Adequacy and alpha describe fitted rows, so new rows have neither."""
    sheets, notes, columns = {}, [], list(result.columns)
    if result.components.is_oblique:
        sheets["Pattern"] = _label_rows(result.pattern.set_axis(columns), "Column")
        sheets["Component correlations"] = _label_rows(result.component_correlations, "Component")
    if isinstance(result, Analysis):
        adequacy = assess_adequacy(result)
        table = build_component_table(result, assess_reliability(result), len(columns))
        sheets["Sorted"] = table.to_frame()
        if adequacy.kmo_by_column is not None:
            sheets["KMO"] = pd.DataFrame({"Column": columns, "KMO": adequacy.kmo_by_column.to_numpy()})
        notes = [*describe_adequacy(result, adequacy), f"Sorted: {table.title}. {table.format_note()}"]
    return sheets, notes


def _label_rows(table: pd.DataFrame, heading: str) -> pd.DataFrame:
    return table.rename_axis(heading).reset_index(allow_duplicates=True)
