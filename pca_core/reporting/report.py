"""One HTML file that opens offline, for a reader who has never heard of PCA."""

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from pca_core.analysis import Analysis
from pca_core.decomposition.retention import get_retention_rule
from pca_core.diagnostics.outliers import OutlierReport
from pca_core.diagnostics.stability import StabilityReport
from pca_core.exploration.composition import select_strongest_rows
from pca_core.exploration.labels import Groups, Labels, build_labels
from pca_core.exploration.maps import ScoreMap
from pca_core.plotting import column_figures, variance_figures
from pca_core.plotting.map_layout import compute_responsive_layouts
from pca_core.plotting.style import read_toolbar_script
from pca_core.plotting.text_metrics import FONT_FAMILY
from pca_core.reporting import questionnaire, sentences, tables
from pca_core.reporting.associations import describe_association_figure, describe_associations
from pca_core.reporting.cross_validation import describe_cross_validation
from pca_core.reporting.curves import Section, build_report_sections
from pca_core.reporting.findings import describe_omitted_rows, summarize_fit
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.groups import describe_comparison, render_group_tests
from pca_core.reporting.outliers import describe_outliers
from pca_core.reporting.story import Story
from pca_core.reporting.templating import render_template
from pca_core.reporting.verdicts import describe_resampling, summarize_noise
from pca_core.utils.text import quote

MAX_DESCRIBED_COMPONENTS, MAX_HEATMAP_COMPONENTS, MAX_HEATMAP_COLUMNS = 5, 8, 30
EXTREME_ROW_COUNT = 3
LAYOUT_TEMPLATE = {
    "font": {"family": FONT_FAMILY, "color": "#1d2733"},
    "xaxis": {"gridcolor": "#e8ecf0"},
    "yaxis": {"gridcolor": "#e8ecf0"},
}


def render_report(
    result: Analysis,
    title: str,
    *,
    label: str | Labels | None = None,
    with_rows: bool = True,
    stability: StabilityReport | None = None,
) -> bytes:
    """`label` is a column's name or any labeling of the used rows, and colors the scatter.

    Without `with_rows`, the scatter is left out, and so are the names of rows and the reading notes, which quote cells.
    """
    sample = result.sample
    stability = stability or result.stability
    labels = build_labels(sample, label) if isinstance(label, str) else label
    story, findings = Story(result, labels), _list_findings(sample, stability, labels)
    if comparison := story.comparison:
        findings.append(describe_comparison(comparison))
    notes = [str(note) for note in result.notes if note.kind != "reading" and (with_rows or note.kind != "metadata")]
    # The extremes of a stream's sample are not the table's.
    if has_all_rows := sample is result:
        findings.append(describe_outliers(OutlierReport(result), with_rows))
        notes += describe_omitted_rows(result) if with_rows else []
    loadings = sample.get_measure("loadings", range(1, min(result.kept, MAX_HEATMAP_COMPONENTS) + 1))
    loadings = select_strongest_rows(loadings, MAX_HEATMAP_COLUMNS)
    figures = {
        "scree_plot": variance_figures.plot_scree(sample, first=variance_figures.count_shown_components(sample)),
    }
    sections = build_report_sections(sample, labels, with_rows)
    if get_retention_rule(result.recipe.keep).needs_cross_validation:
        caption = f"{explain_terms('cross-validation')} {describe_cross_validation(result)}"
        figure = variance_figures.plot_prediction_errors(result.cross_validation)
        sections["cross_validation"] = Section("How many components help to predict", caption, figure)
    figures |= {name: section.figure for name, section in sections.items()}
    if result.associations.columns:
        findings.append(describe_associations(result.associations))
        figures["associations"] = column_figures.plot_associations(result.associations)
    map_text, rotated = "", result.rotated_variance
    if with_rows:
        figures["scatter"], map_text = story.plot_map(480), _describe_scatter(story.score_map, has_all_rows)
    page = render_template(
        "report.html.j2",
        title=title,
        scripts=[get_plotlyjs(), read_toolbar_script()],
        explain=explain_terms,
        story=[
            *result.preset_notes,
            *(note for note in result.preparation_notes if note.kind == "condition"),
            *(story.list_sentences(stability) if with_rows else ()),
        ],
        findings=findings,
        loading_table=tables.format_shaded_html(loadings, "loadings"),
        figures={name: _to_json(figure) for name, figure in figures.items()},
        sections=sections,
        map_text=map_text,
        associations_text="associations" in figures and describe_association_figure(result.associations),
        group_tests=comparison and render_group_tests(comparison, with_rows),
        rotated_text=sentences.describe_rotated_shares(result),
        rotated_table=rotated is not None and tables.format_html(tables.format_rotated_shares(rotated)),
        questionnaire=rotated is not None and questionnaire.build_report_section(result),
        excerpt_text=sentences.describe_excerpt(loadings, result),
        resampling_text=describe_resampling(sample, stability),
        verdict_table=tables.format_html(tables.format_verdicts(sample, stability)),
        notes=notes,
        reading_notes=result.source.reading_notes if with_rows else (),
        methods=sentences.describe_methods(result),
    )
    return page.encode()


def _list_findings(analysis: Analysis, stability: StabilityReport, labels: Labels | None) -> list[str]:
    # The composition of noise components is not reported.
    signal_count = max((verdict.number for verdict in stability.verdicts if verdict.kind != "noise"), default=0)
    numbers = range(1, min(analysis.kept, signal_count, MAX_DESCRIBED_COMPONENTS) + 1)
    findings = [
        " ".join(summarize_fit(analysis)),
        *(sentences.describe_component(analysis, number) for number in numbers),
        f"{summarize_noise(analysis, stability)} {explain_terms('noise line')}",
    ]
    if isinstance(labels, Groups) and labels.is_clustering:
        findings.append(f"The {len(labels.names)} clusters come from k-means, which splits any table, grouped or not.")
    return findings


def _describe_scatter(score_map: ScoreMap, has_all_rows: bool) -> str:
    plotted, row_count = score_map.plotted, score_map.analysis.blanks.statistics.row_count
    parts = ["Each point is a row, and rows that lie close together are alike on these two components."]
    if plotted.labels:
        parts.append(f"The colour shows {quote(plotted.labels.name)}.")
    if len(plotted.points) < row_count:
        parts.append(f"Showing a sample of {len(plotted.points):,} of {row_count:,} rows.")
    if plotted.names and has_all_rows:
        for axis, name in enumerate(score_map.titles):
            parts.append(sentences.describe_extremes(name, *score_map.get_extreme_names(axis, EXTREME_ROW_COUNT)))
    return " ".join(parts)


def _to_json(figure: go.Figure) -> str:
    specification = figure.to_dict()
    specification["layout"]["template"] = {"layout": LAYOUT_TEMPLATE}
    return to_json_plotly(specification | {"layouts": compute_responsive_layouts(figure)})
