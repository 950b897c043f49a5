"""The group test beside vegan's adonis2, and the cost of the associations."""

import subprocess

from benchmarks.inputs import TALL, Inputs, format_shape, generate_table
from benchmarks.measure import format_comparison, format_duration, measure_medians, print_header, print_row
from pca_core import analyze
from pca_core.diagnostics.associations import AssociationReport

SHAPE = (1000, 50)
# Prints the seconds of the test alone, without starting R, reading the file or computing the distances.
ADONIS_SCRIPT = """
library(vegan)
table <- read.csv(file("stdin"))
distances <- dist(scale(table[names(table) != "genre"]))
cat(system.time(adonis2(distances ~ genre, table, permutations = 999))[["elapsed"]])
"""


def run_suite(inputs: Inputs) -> None:
    frame = generate_table(SHAPE)
    (seconds,) = measure_medians(lambda: analyze(frame).compare_groups("genre"))
    try:
        command = ["Rscript", "-e", ADONIS_SCRIPT.strip().replace("\n", "; ")]
        output = subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True, check=True)
        cells = format_comparison([seconds, float(output.stdout)])
    except FileNotFoundError, subprocess.CalledProcessError:
        cells = [format_duration(seconds), "needs R with vegan", ""]
    print_header("Feature", "PCA Lens", "Peer", "Ratio")
    print_row(f"Fit and group test, {format_shape(SHAPE)}, against `adonis2`", *cells)

    tall = analyze(generate_table(TALL))
    tasks = {
        "Group test": lambda: tall.compare_groups("genre"),
        "The same with 28 pairs": lambda: tall.compare_groups("genre").pairwise,
        "What the components follow": lambda: AssociationReport(tall).links,
        "Table of associations": lambda: AssociationReport(tall).table,
    }
    print_header(f"Feature, {format_shape(TALL)}", "Cost")
    for title, seconds in zip(tasks, measure_medians(*tasks.values(), round_count=1, warm_up=False), strict=True):
        print_row(title, format_duration(seconds))
