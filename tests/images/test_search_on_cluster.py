import json
import subprocess

from tests.images.kit import write_bars
from tests.sources.shop import TRAINER
from tests.training.test_cluster import on_loopback


def test_the_search_finds_the_same_on_a_cluster(tmp_path):
    """Each is a process of its own, since this one's TensorFlow may already work with several threads."""
    (tmp_path / "bars").mkdir()
    search = [TRAINER, "search-images", write_bars(tmp_path / "bars"), "--network", "paper-cnn"]
    search += ["--size", "32", "--epochs", "1", "--trials", "2"]

    def trials(name, *options):
        subprocess.run([*search, "--out", tmp_path / name, *options], check=True, capture_output=True)
        return json.loads((tmp_path / name / "trials.json").read_text())["trials"]

    with on_loopback() as cluster:
        shared = trials("shared", "--cluster", cluster.scheduler_address)
    assert len(shared) == 2
    assert shared == trials("alone", "--jobs", "1")
