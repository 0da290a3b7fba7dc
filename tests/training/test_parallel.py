import os
import socket
from dataclasses import dataclass

import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.plain import Array
from trainer import cache as cache_module
from trainer import cluster, parallel
from trainer.cache import Cache
from trainer.parallel import Workers, open_workers


@dataclass(frozen=True)
class Doubled:
    values: Array
    missing: float


calls = []


def double(values):
    calls.append(values[0])
    if values[0] < 0:
        raise KeyboardInterrupt
    return Doubled(2 * values, np.nan)


def doubled(workers, *firsts):
    calls.clear()
    results = list(workers.map(double, [(np.full(1000, each * 1.0),) for each in firsts], cache_as=Doubled))
    assert [each.values[-1] for each in results] == [2 * each for each in firsts]
    assert all(np.isnan(each.missing) for each in results)
    return list(calls)


def test_only_a_large_job_leaves_the_process_and_its_order_is_kept():
    workers = Workers(jobs=2)
    assert set(workers.map(os.getpid, [()] * 3, seconds_each=0.1)) == {os.getpid()}
    assert os.getpid() not in set(workers.map(os.getpid, [()] * 3))
    assert list(workers.map(pow, [(n, 2) for n in range(20)])) == [n * n for n in range(20)]


def test_the_cache_goes_by_content_and_code_and_keeps_what_was_done_before_an_interruption(
    tmp_path, monkeypatch
):
    workers = Workers(cache=Cache(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        doubled(workers, 1, 2, -1)
    assert doubled(workers, 3, 2, 1, 4) == [3, 4]
    monkeypatch.setattr(cache_module, "code_version", lambda: "later")
    assert doubled(workers, 1) == [1]


@pytest.mark.parametrize("harm", ["empty", "cut", "flipped", "pickle"])
def test_a_damaged_entry_is_computed_again(tmp_path, harm):
    workers = Workers(cache=Cache(tmp_path))
    doubled(workers, 1)
    (entry,) = tmp_path.iterdir()
    content = entry.read_bytes()
    harmed = {"empty": b"", "cut": content[:-40], "flipped": content[:900] + b"x" + content[901:]}
    if harm == "pickle":
        np.savez(entry, document=np.array([{}], dtype=object))
    else:
        entry.write_bytes(harmed[harm])
    assert doubled(workers, 1) == [1]
    assert doubled(workers, 1) == []


def test_the_cache_is_bounded_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "life.npz").write_bytes(bytes(100_000))
    workers = Workers(cache=Cache(tmp_path, most_bytes=40_000))
    doubled(workers, *range(12))
    assert 0 < sum(each.stat().st_size for each in tmp_path.glob("presswear-*")) <= 40_000
    assert (tmp_path / "life.npz").stat().st_size == 100_000
    with pytest.raises(InputError, match="names a folder"):
        Cache(tmp_path / "life.npz")


def test_a_cluster_that_is_not_there_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_S", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), open_workers(None, address, None):
            pass
        monkeypatch.setattr(parallel, "find_spec", lambda name: None)
        with pytest.raises(InputError, match="needs Dask"), open_workers(None, address, None):
            pass


def test_a_worker_that_dies_is_reported():
    with pytest.raises(InputError, match="Lower --jobs"):
        list(Workers(jobs=2).map(os._exit, [(9,)] * 2))
