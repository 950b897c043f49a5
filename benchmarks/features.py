"""Individual features that have their own baseline or performance budget."""

import io

from benchmarks.inputs import TALL, TRACKS, Inputs, format_shape, generate_table
from benchmarks.measure import Task, format_comparison, format_duration, measure_medians, print_header, print_row
from benchmarks.peers import COMPONENT_COUNT, run_naive_parallel_analysis
from pca_core import Recipe, analyze
from pca_core.diagnostics.stability import assess_stability
from pca_core.reporting.datasets import ExportOptions, build_dataset, write_dataset
from pca_core.reporting.report import render_report
from pca_core.stats import noise


def run_suite(inputs: Inputs) -> None:
    frame = generate_table(TRACKS)
    tracks, tall = analyze(frame), analyze(generate_table(TALL), Recipe(keep=COMPONENT_COUNT))
    scores = build_dataset(tall, ExportOptions())
    print_header("Feature", "PCA Lens", "Peer", "Ratio")
    times = measure_medians(
        _disable_cache(lambda: tracks.noise_line), lambda: run_naive_parallel_analysis(*TRACKS), round_count=3
    )
    print_row(f"Parallel analysis, {format_shape(TRACKS)}, against 100 plain simulations", *format_comparison(times))
    times = measure_medians(
        lambda: write_dataset(tall, ExportOptions(), io.BytesIO(), "csv"),
        lambda: scores.to_csv(io.BytesIO(), index=False),
        round_count=1,
    )
    print_row("Writing a million rows of scores, against `DataFrame.to_csv`", *format_comparison(times))

    stability_seconds, fit_seconds = measure_medians(
        _disable_cache(lambda: assess_stability(tracks)),
        lambda: analyze(frame, Recipe(keep=COMPONENT_COUNT)).scores,
        round_count=3,
    )
    print_header("Feature", "Cost")
    cost = f"{format_duration(stability_seconds)}, or {stability_seconds / fit_seconds:.0f} fits"
    print_row(f"Verdicts with the noise line, {format_shape(TRACKS)}", cost)
    report_bytes = len(render_report(tall, "Report", label="genre"))
    print_row(f"Report, {format_shape(TALL)}", f"{report_bytes / 1e6:.1f} MB")


def _disable_cache(task: Task) -> Task:
    def run_uncached() -> object:
        noise._simulate_quantiles.cache_clear()
        return task()

    return run_uncached
