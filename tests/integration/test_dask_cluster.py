"""Streamed fits on a local Dask cluster."""

import os
import signal
import threading

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from pca_core import DataError, analyze, analyze_stream
from pca_core.sources import files, workers
from tests.support.browser import find_free_port
from tests.support.streaming import STREAMED_ROW_COUNT, assert_fits_equal, make_streamed_table, write_partitions

pytestmark = pytest.mark.usefixtures("working_directory", "small_chunks")


@pytest.fixture(scope="module")
def table():
    return make_streamed_table()


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as local_cluster:
        yield local_cluster


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_cluster_fit_matches_in_memory_fit(table, cluster, suffix):
    assert_fits_equal(
        analyze_stream(write_partitions(table, suffix), scheduler=cluster.scheduler_address), analyze(table)
    )


def test_dask_dataframe_fit_matches_in_memory_fit(table, cluster):
    frame = dd.from_pandas(table, npartitions=1).repartition(divisions=[0, 5, 900, 901, 4000, STREAMED_ROW_COUNT - 1])
    with Client(cluster):
        result = analyze(frame[frame["n"] > 4])
        assert_fits_equal(result, analyze(table[5:]))
        assert_allclose(result.scores, analyze(table[5:]).scores, atol=1e-8)


def test_cluster_fit_recovers_from_killed_worker(table, cluster, monkeypatch):
    table.to_csv("t.csv", index=False)
    with Client(cluster, set_as_default=False) as client:
        worker_pid = next(iter(client.run(os.getpid).values()))
    killed, iter_chunks = threading.Event(), files.iter_chunks

    def iter_chunks_and_kill_worker(path, options, by_reference):
        for index, chunk in enumerate(iter_chunks(path, options, by_reference)):
            if by_reference and index == 20 and not killed.is_set():
                os.kill(worker_pid, signal.SIGKILL)
                killed.set()
            yield chunk

    monkeypatch.setattr(files, "iter_chunks", iter_chunks_and_kill_worker)
    assert_fits_equal(analyze_stream("t.csv", scheduler=cluster.scheduler_address), analyze(table))
    assert killed.is_set()


def test_unreachable_scheduler_raises_data_error(table, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_TIMEOUT_SECONDS", 0.5)
    table.to_parquet("t")
    with pytest.raises(DataError, match="No Dask scheduler answers"):
        analyze_stream("t", scheduler=f"tcp://127.0.0.1:{find_free_port()}")
