"""The Variance page: the retention rules, and the stability of each component."""

from concurrent.futures import Future
from functools import partial

import streamlit as st

from pages.ui import bindings, chart, display, results, session, sidebar
from pca_core.analysis import Analysis
from pca_core.decomposition.retention import RETENTION_RULES, get_retention_rule
from pca_core.diagnostics.stability import StabilityReport
from pca_core.fitting.cross_validation import CrossValidation
from pca_core.plotting import column_figures, variance_figures
from pca_core.recipe import Stage
from pca_core.reporting import sentences, tables
from pca_core.reporting.cross_validation import describe_cross_validation
from pca_core.reporting.glossary import explain_terms
from pca_core.reporting.verdicts import describe_resampling, summarize_noise

MAX_SCREE_BARS, MAX_COMMUNALITY_BARS = 30, 20


def submit_cross_validation(result: Analysis) -> Future[CrossValidation]:
    loaded, key = session.get_workspace().loaded, result.get_cache_key(Stage.FIT)
    return loaded.get_or_submit("cross-validation", key, lambda: result.cross_validation)


def render_rules(result: Analysis, has_noise_line: bool) -> None:
    validation_future = None if result.recipe.categorical else submit_cross_validation(result)
    is_validated = not validation_future or validation_future.done()
    rules = [name for name, rule in RETENTION_RULES.items() if validation_future or not rule.needs_cross_validation]
    choices: list[str | int] = [*rules, result.kept]
    columns = st.container(key="rules").columns(len(choices), gap="xsmall", border=True)
    for keep, column in zip(choices, columns, strict=True):
        rule = get_retention_rule(keep)
        with column, st.container(height="stretch", vertical_alignment="distribute", gap="xsmall"):
            if isinstance(keep, int):
                binding = bindings.bind(
                    "count", keep, lambda count: session.change_recipe(keep=count), is_continuous=True
                )
                st.number_input(rule.title, 1, result.components.rank, **binding)
            else:
                is_pending = (rule.needs_noise_line and not has_noise_line) or (
                    rule.needs_cross_validation and not is_validated
                )
                st.metric(rule.title, "…" if is_pending else result.count_by_rule(keep))
            st.caption(rule.help)
            is_in_use = rule.title == get_retention_rule(result.recipe.keep).title
            key = f"rule-{'count' if isinstance(keep, int) else keep}"
            on_click = partial(session.change_recipe, keep=keep)
            st.button("In use" if is_in_use else "Use", key=key, disabled=is_in_use, width="stretch", on_click=on_click)
    with st.container(key="validation-progress"):
        if validation_future and not is_validated:
            display.render_progress(validation_future, "Hiding cells and predicting them…")


def render_cross_validation(result: Analysis) -> None:
    """`render_rules` shows the progress, and reruns the page when the result is there."""
    if (future := submit_cross_validation(result)).done():
        display.render_text(describe_cross_validation(result))
        chart.render_chart(variance_figures.plot_prediction_errors(future.result()), "cross_validation")
    st.caption(explain_terms("cross-validation"))


def render_verdicts(result: Analysis) -> None:
    def render_report(report: StabilityReport) -> None:
        display.render_text_table(tables.format_verdicts(result, report))
        st.caption(f"{explain_terms('bootstrap')} {describe_resampling(result, report)}")

    display.render_future(results.submit_stability(result), render_report, "Drawing the rows again to see what holds…")


def render_summary(result: Analysis) -> None:
    table = tables.format_variance(result.variance)
    formats = {name: st.column_config.NumberColumn(format="%.4f" if "hare" in name else "%.5g") for name in table}
    st.dataframe(table, column_config=formats, alt="summary")
    st.caption(f"The figures of R’s summary(prcomp(…)). {explain_terms('eigenvalue')}")
    if (rotated := result.rotated_variance) is not None:
        display.render_text(sentences.describe_rotated_shares(result))
        display.render_text_table(tables.format_rotated_shares(rotated))


def render_trade_off(result: Analysis) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        display.render_heading("What each threshold takes", "threshold")
        display.render_text_table(tables.format_tradeoff(result))
        display.render_learn_link("threshold", "How many should I keep?")
    with right:
        display.render_heading("How well each column is rebuilt")
        lowest = result.communalities.nsmallest(MAX_COMMUNALITY_BARS)
        figure = column_figures.plot_bars(lowest, "Share of its variance in the kept components", as_share=True)
        chart.render_chart(figure, "rebuilt_columns")
        if len(lowest) < len(result.columns):
            st.caption(f"The {len(lowest)} worst of {len(result.columns):,} columns. All of them:")
            percentages = (100 * result.communalities).rename("Rebuilt").rename_axis("Column")
            column_config = {"Rebuilt": st.column_config.NumberColumn(format="%.1f%%")}
            st.dataframe(percentages, column_config=column_config, height=240)


def render_page() -> None:
    result = sidebar.open_page()
    display.render_title("Variance")
    noise_future, stability_future = results.submit_noise_count(result), results.submit_stability(result)
    report = stability_future.result() if stability_future.done() else None
    with st.container():
        display.render_future(
            noise_future,
            lambda _: display.render_text(f"{summarize_noise(result, report)} You keep {result.kept:,}.", "lead"),
            "Simulating noise…",
            timeout_seconds=0.5,
        )
    count = len(result.variance)
    with st.container():
        label = f"Show all {count:,} components"
        shows_all = count <= MAX_SCREE_BARS or st.toggle(label, **bindings.bind_view("show_all_components", False))
    has_noise_line = noise_future.done()
    shown_count = None if shows_all else max(MAX_SCREE_BARS, result.above_noise + 5 if has_noise_line else 0)
    intervals = report.intervals if report else None
    figure = variance_figures.plot_scree(result, 300, shown_count, noise=has_noise_line, intervals=intervals)
    chart.render_chart(figure, "scree_plot_with_noise")
    st.caption(explain_terms("noise line"))
    render_rules(result, has_noise_line)
    renderers = {
        "Verdicts": render_verdicts,
        "Summary table": render_summary,
        "Trade-off": render_trade_off,
        "Cross-validation": render_cross_validation,
    }
    if result.recipe.categorical:
        del renderers["Cross-validation"]
    display.render_views(result, "variance_view", renderers)


render_page()
