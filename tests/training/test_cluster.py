"""The commands on a real Dask cluster, which listens on loopback only."""

import os
import time

import pytest
from distributed import LocalCluster

from edge_agent.errors import InputError
from tests.training.commands import trainer
from trainer import cluster, parallel
from trainer.parallel import open_workers


def on_loopback(**options):
    return LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # where its health pages go
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address="127.0.0.1:0",
        **options,
    )


@pytest.fixture(scope="module")
def local():
    with on_loopback() as running:
        yield running


@pytest.mark.parametrize(
    "command",
    [
        ["fit", "--method", "pca", "--segment", "stripping"],
        [
            "study",
            "--method",
            "pca",
            "--template",
            "spectral",
            "--segment",
            "stripping",
            "--estimator",
            "change",
        ],
    ],
    ids=lambda command: command[0],
)
def test_a_cluster_and_the_cache_give_the_same_files_as_one_process(
    local, short_lives, tmp_path, monkeypatch, command
):
    def files(*options):
        trainer(*command, short_lives, "--out", tmp_path / "out", *options)
        return {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}

    def tasks_done():
        return local.scheduler.n_tasks

    alone = files("--jobs", 1)
    monkeypatch.setattr(parallel, "_WORTH_WORKERS_S", 0)
    shared = "--cluster", local.scheduler_address, "--cache", tmp_path / "cache"
    before = tasks_done()
    assert files(*shared) == alone
    cold = tasks_done()
    assert files(*shared) == alone
    assert tasks_done() - cold < cold - before


def test_the_work_is_done_there_and_a_worker_with_other_code_is_refused(local, monkeypatch):
    with open_workers(None, local.scheduler_address, None) as workers:
        assert os.getpid() not in list(workers.map(os.getpid, [()] * 2))
    monkeypatch.setattr(cluster, "code_version", lambda: "another")
    with (
        pytest.raises(InputError, match="another version"),
        open_workers(None, local.scheduler_address, None),
    ):
        pass


def test_a_cluster_that_goes_away_is_reported():
    with (
        on_loopback(processes=False) as doomed,
        pytest.raises(InputError, match="went away"),
        open_workers(None, doomed.scheduler_address, None) as workers,
    ):
        results = workers.map(time.sleep, [(0.1,)] * 1000)
        next(results)
        doomed.close()
        list(results)
