import subprocess
import sys

import pytest

from tests.support.browser import ROOT

CONCURRENT_PROGRAM = """
import threading, warnings
from concurrent.futures import ThreadPoolExecutor
import pandas as pd, threadpoolctl
from pca_core import analyze, read_table
from pca_core.reporting.report import render_report
from pca_core.utils.threads import limit_blas_threads
from tests.support.tables import make_tracks

def build_report(_):
    table = pd.concat([make_tracks(60), make_tracks(60).iloc[:, 3:].agg(["mean"]).assign(title="Mean")])
    return render_report(analyze(read_table(table.to_csv(index=False).encode()).frame), "Report")

def get_state():
    thread_counts = [library["num_threads"] for library in threadpoolctl.threadpool_info()]
    return thread_counts, list(warnings.filters), pd.get_option("display.max_colwidth")

expected, state = build_report(0), get_state()
with ThreadPoolExecutor(6) as pool:
    assert set(pool.map(build_report, range(18))) == {expected}
    # Enter and exit the two contexts in non-nested order.
    limit = limit_blas_threads()
    pool.submit(limit.__enter__).result()
    with limit_blas_threads():
        pool.submit(limit.__exit__, None, None, None).result()
    assert get_state() == state
"""


@pytest.mark.slow
def test_concurrent_calls_restore_global_state():
    subprocess.run([sys.executable, "-c", CONCURRENT_PROGRAM], cwd=ROOT, check=True)
