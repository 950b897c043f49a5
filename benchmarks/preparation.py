"""The counts command beside a DESeq2 script, and the time and memory of each preparation step."""

import subprocess
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import EXECUTABLE
from benchmarks.inputs import TALL, Inputs, format_shape, generate_table
from benchmarks.measure import (
    format_comparison,
    format_duration,
    measure_command,
    measure_medians,
    print_header,
    print_row,
)
from pca_core import Recipe, analyze
from pca_core.preprocessing.pipeline import run_steps

GENE_COUNT, SAMPLE_COUNT = 60_000, 100
DESEQ2_SCRIPT = """
suppressMessages(library(DESeq2))
paths <- commandArgs(TRUE)
counts <- as.matrix(data.frame(data.table::fread(paths[1]), row.names = 1))
data <- DESeqDataSetFromMatrix(counts, data.frame(sample = colnames(counts)), ~1)
write.csv(plotPCA(vst(data), "sample", returnData = TRUE), paths[2])
"""
STEPS = {
    "None": Recipe(),
    **{f"`{name}`": Recipe(normalization=name) for name in ("total", "median-ratio", "clr", "snv")},
    "Log": Recipe(log=["*"], pseudocount=1),
    "Derivative": Recipe(derivative=1),
    "Log returns": Recipe(difference="log"),
    "10 most variable": Recipe(max_features=10),
}


def run_suite(inputs: Inputs) -> None:
    inputs.directory.mkdir(parents=True, exist_ok=True)
    _compare_with_deseq2(inputs.directory)
    for shape in (TALL, (SAMPLE_COUNT, GENE_COUNT)):
        table = np.exp(generate_table(shape, has_label=False).clip(-20, 20) / 5)
        print_header(f"Step, on {format_shape(shape)}", "Fit", "Copies of the table that the step adds")
        for name, recipe in STEPS.items():
            (seconds,) = measure_medians(partial(analyze, table, recipe), round_count=3)
            print_row(name, format_duration(seconds), f"{_count_copies(table, recipe):.2f}")


def _count_copies(table: pd.DataFrame, recipe: Recipe) -> float:
    """Return the largest peak allocation of any one step on the whole table, in tables."""
    steps, values, peaks = analyze(table, recipe).components.pipeline.cleaning_steps, table.to_numpy(), []
    for step in steps:
        tracemalloc.start()
        run_steps([step], values)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return max(peaks) / values.nbytes


def _compare_with_deseq2(directory: Path) -> None:
    if subprocess.run(
        ["sh", "-c", "Rscript -e 'library(DESeq2); library(data.table)'"], capture_output=True
    ).returncode:
        print("\nSkipped the counts command: it needs R with DESeq2 and data.table.")
        return
    counts_path, our_path, their_path = (directory / f"{name}.csv" for name in ("counts", "ours", "theirs"))
    _generate_counts().to_csv(counts_path)
    (script_path := directory / "deseq2.R").write_text(DESEQ2_SCRIPT)
    commands = [
        (EXECUTABLE, "fit", counts_path, "--scores", our_path),
        ("Rscript", script_path, counts_path, their_path),
    ]
    times = measure_medians(*(partial(measure_command, *command) for command in commands), round_count=3, warm_up=False)
    planes = (pd.read_csv(path)[["PC1", "PC2"]] for path in (our_path, their_path))
    ours, theirs = (np.linalg.qr(plane - plane.mean())[0] for plane in planes)
    print_header("Counts", "`pca-lens fit`", "DESeq2", "Speed-up", "Lower canonical correlation")
    agreement = np.linalg.svd(ours.T @ theirs, compute_uv=False).min()
    print_row(format_shape((GENE_COUNT, SAMPLE_COUNT)), *format_comparison(times), f"{agreement:.3f}")


def _generate_counts() -> pd.DataFrame:
    """Negative binomial counts with two planted factors and unequal depths."""
    generator = np.random.default_rng(0)
    effects = generator.normal(size=(GENE_COUNT, 2)) * (generator.random((GENE_COUNT, 2)) < 0.1) * [0.8, 0.5]
    levels = generator.normal(2, 2.5, (GENE_COUNT, 1)) + generator.normal(0, 0.4, SAMPLE_COUNT)
    means = np.exp(levels + effects @ generator.normal(size=(2, SAMPLE_COUNT)))
    genes = pd.Index([f"ENSG{number:011}" for number in range(GENE_COUNT)], name="gene")
    return pd.DataFrame(generator.negative_binomial(10, 10 / (10 + means)), genes).add_prefix("sample")
