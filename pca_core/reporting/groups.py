"""Sentences that describe group comparisons, contrasts and cluster suggestions."""

import numpy as np
import pandas as pd

from pca_core.diagnostics.clusters import ClusterSuggestion
from pca_core.diagnostics.groups import SIGNIFICANCE_LEVEL, GroupComparison
from pca_core.exploration.ordered_columns import OrderedColumns
from pca_core.reporting.sentences import describe_contrast_ranges
from pca_core.reporting.tables import format_html
from pca_core.utils.text import format_count, format_percent, join_items, join_names, join_quoted, quote, shorten_name
lazy from pca_core.reporting.templating import render_template

MAX_SMALL_R_SQUARED = 0.06  # where Cohen's medium effect starts
MIN_NOTABLE_DIFFERENCE, MAX_NAMED_DIFFERENCES = 0.3, 4
MAX_NAMED_PAIRS = 3


def describe_verdict(comparison: GroupComparison) -> str:
    """Return a sentence without its evidence or its full stop."""
    test, groups = comparison.test, f"{comparison.group_count:,} groups of {quote(comparison.label)}"
    if comparison.is_fitted:
        return f"The {groups} helped to make the components, so no test applies"
    if comparison.is_separated:
        return f"The {groups} are separated"
    if test.is_significant and comparison.is_classifiable:
        return f"The {groups} appear to lie apart, but the evidence is weak"
    if test.is_significant and comparison.r_squared < MAX_SMALL_R_SQUARED:
        return f"The {groups} show a small difference, beyond chance, and overlap"
    if test.is_significant:
        return f"The {groups} differ beyond chance, but overlap"
    if test.min_p_value > SIGNIFICANCE_LEVEL:
        units = "subjects" if comparison.subject_column else "rows"
        return f"The {groups} have too few {units} to tell a difference from chance"
    if comparison.p_value <= SIGNIFICANCE_LEVEL:
        return f"It is not clear that the {groups} differ on average"
    return f"On average, the {groups} differ no more than random groups would"


def describe_comparison(comparison: GroupComparison) -> str:
    test = comparison.test
    lead = f"{describe_verdict(comparison)}: the label explains {format_percent(comparison.r_squared)} of the variance"
    if comparison.is_fitted:
        return f"{lead}."
    is_unclear = not test.is_significant and test.min_p_value <= comparison.p_value <= SIGNIFICANCE_LEVEL
    sentences = [f"{lead} (p = {comparison.p_value:.3f}){', but unequal spread can give that' if is_unclear else ''}."]
    if test.is_significant:
        pair = join_items(comparison.explained.index[number - 1] for number in comparison.best_pair)
        sentences.append(f"It shows best on {pair}.")
    if test.is_significant and comparison.chance_accuracy < 1:
        sentences.append(
            f"On the leading components, {comparison.accuracy:.0%} of a group’s rows lie nearest to the rest of their "
            f"own group, against {comparison.chance_accuracy:.0%} by chance."
        )
    if comparison.has_unequal_dispersion:
        sentences.append("Some groups spread more widely than others.")
    if comparison.subject_column:
        sentences.append(f"The test counts each {quote(comparison.subject_column)} once.")
    elif comparison.has_serial_dependence and test.is_significant:
        sentences.append(
            "The test takes rows to be independent, but these resemble their neighbours: p may be too low."
        )
    return " ".join(sentences)


def describe_group_test(comparison: GroupComparison) -> str:
    text = (
        "Pseudo-F sets the variance between the groups against that within them. p is the share of 999 seeded "
        "reshuffles of the label that explain as much (PERMANOVA on all used columns). "
        "A small dispersion p means that the groups differ in spread."
    )
    test = comparison.test
    if test.permuted_count < test.unit_count:
        return f"{text} The reshuffles use a sample of {test.permuted_count:,} of the {test.unit_count:,} compared."
    return text


def describe_pairs(comparison: GroupComparison) -> str:
    """Return an empty string if no pairs were compared."""
    if (table := comparison.pairwise).empty:
        return ""

    def join_pairs(pairs: pd.DataFrame) -> str:
        return "; ".join(map(join_quoted, zip(pairs["first"], pairs["second"], strict=True)))

    distinct, unclear = table[table["is_significant"]], table[~table["is_significant"]]
    tests, count = comparison.pair_tests.values(), f"Of the {len(table)} pairs of groups compared"
    if unclear.empty:
        closest = join_pairs(table.nsmallest(1, "r_squared"))
        text = f"{count}, all differ beyond chance. The label explains least between {closest}."
    elif distinct.empty and all(test.min_p_value > SIGNIFICANCE_LEVEL for test in tests):
        text = "The groups are too small to compare in pairs."
    elif distinct.empty:
        text = f"{count}, none differs clearly."
    else:
        text = f"{count}, {len(distinct)} {'differs' if len(distinct) == 1 else 'differ'} beyond chance"
        if len(distinct) <= min(len(unclear), MAX_NAMED_PAIRS):
            text += f": {join_pairs(distinct)}"
        elif len(unclear) <= MAX_NAMED_PAIRS:
            text += f". No clear difference was found between {join_pairs(unclear)}"
        text += "."
    if comparison.has_serial_dependence and len(distinct):
        text += " As the rows resemble their neighbours, these p may be too low."
    return text


def describe_pair_tests(comparison: GroupComparison) -> str:
    text = (
        "Adjusted p allows for the number of pairs (Benjamini-Hochberg). "
        "A pair differs only if that also holds when each group has its own spread."
    )
    if any(test.permuted_count < test.unit_count for test in comparison.pair_tests.values()):
        return f"{text} The reshuffles of a large pair use a sample."
    return text


def render_group_tests(comparison: GroupComparison, with_names: bool) -> str:
    """Return the report's section. The pairs need `with_names`, as a group's name may identify a row."""
    has_pairs = with_names and comparison.has_pairs
    return render_template(
        "group_tests.html.j2",
        label=quote(comparison.label),
        test_text=describe_group_test(comparison),
        test_table=format_html(format_group_test(comparison)),
        pair_text=has_pairs and f"{describe_pairs(comparison)} {describe_pair_tests(comparison)}",
        pair_table=has_pairs and format_html(format_pairs(comparison)),
    )


def tabulate_group_test(comparison: GroupComparison) -> pd.DataFrame:
    """With a `subject_column`, every number describes the subjects' means."""
    names = ["r_squared", "pseudo_f", "p_value", "dispersion_p_value"]
    return pd.DataFrame([{"column": comparison.label} | {name: getattr(comparison.test, name) for name in names}])


def format_group_test(comparison: GroupComparison) -> pd.DataFrame:
    test, units = comparison.test, " between subjects" if comparison.subject_column else ""
    cells = {
        "Pseudo-F": f"{test.pseudo_f:,.2f}",
        f"R² (share of the variance{units})": format_percent(test.r_squared),
        "p": f"{test.p_value:.3f}",
        "Dispersion p": format_p_value(test.dispersion_p_value),
    }
    return pd.DataFrame([cells])


def format_pairs(comparison: GroupComparison) -> pd.DataFrame:
    table = comparison.pairwise
    columns = {
        "Group": table["first"].map(shorten_name),
        "Against": table["second"].map(shorten_name),
        "Pseudo-F": table["pseudo_f"].map("{:,.2f}".format),
        "R²": table["r_squared"].map(format_percent),
        "p": table["p_value"].map("{:.3f}".format),
        "Adjusted p": table["adjusted_p_value"].map("{:.3f}".format),
        "Differ": table["is_significant"].map({True: "Yes", False: "Not clearly"}),
    }
    return pd.DataFrame(columns)


def format_p_value(p_value: float) -> str:
    if np.isnan(p_value):
        return "–"
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def describe_contrast(
    subject: str, contrast: pd.Series, chance_difference: float = 0, ordered: OrderedColumns | None = None
) -> str:
    """`contrast` holds standardized differences, largest first. Those within `chance_difference` are not named."""
    if contrast.empty:
        return f"{subject}: there are no other rows to compare with."
    largest = abs(contrast.iloc[0])
    if largest < MIN_NOTABLE_DIFFERENCE:
        return f"{subject}: on average, much like the rest in every column."
    if largest <= chance_difference:
        return f"{subject}: no column differs from the rest by more than it could for rows picked at random."
    return f"{subject}, against the rest: {describe_differences(contrast, chance_difference, ordered)}."


def describe_differences(
    contrast: pd.Series,
    chance_difference: float,
    ordered: OrderedColumns | None,
    max_count: int = MAX_NAMED_DIFFERENCES,
) -> str:
    """Return a clause such as "higher tempo, and lower energy", or "" if no difference is notable."""
    threshold = max(MIN_NOTABLE_DIFFERENCE, chance_difference)
    if contrast.empty or (largest := abs(contrast.iloc[0])) < threshold:
        return ""
    if ordered:
        return describe_contrast_ranges(ordered, contrast, max(threshold, largest / 2))
    named = contrast.iloc[:max_count]
    named = named[named.abs() >= max(threshold, largest / 3)]
    sides = {"higher": named.index[named > 0], "lower": named.index[named < 0]}
    return ", and ".join(f"{side} {join_names(names)}" for side, names in sides.items() if len(names))


def describe_clusters(suggestion: ClusterSuggestion) -> str:
    lead = f"{format_count(suggestion.count, 'cluster')} fit best (silhouette {suggestion.silhouette:.2f} of 1)"
    if suggestion.mode_count == 1:
        return f"{lead}, but no clear gap was found between them: k-means splits even a single cloud of rows."
    if suggestion.mode_count < suggestion.count:
        return f"{lead}. Gaps part them into {suggestion.mode_count} distinct clumps; other splits may be arbitrary."
    return f"{lead}, and with that many the rows form distinct clumps, with gaps between them."
