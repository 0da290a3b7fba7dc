import json
import subprocess
import sys

import numpy as np
import pytest

from edge_agent.simulator import Life, PressSettings
from tests.agent.rig import BUNDLE, EDGE_AGENT, simulated, write_config
from tests.mosquitto import wait_until

ROWS = ["--layout", "rows", "--sample-rate", "1000"]


def edge_agent(*words, **options):
    return subprocess.run([*EDGE_AGENT, *words], capture_output=True, text=True, timeout=120, **options)


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def measured(message):
    varying = dict.fromkeys(["id", "press", "life", "time"])
    return message | varying | {"wear": message["wear"] | {"life": None}}


@pytest.fixture
def rows(tmp_path):
    np.save(tmp_path / "rows.npy", np.array([stroke.samples[0] for stroke in simulated()[1]]))
    return tmp_path / "rows.npy"


def test_run_publishes_what_replay_prints_and_measures_nothing_twice(tmp_path, mosquitto, mes):
    life = Life(PressSettings(run_strokes=60), seed=1)
    np.save(tmp_path / "stream.npy", np.concatenate([block.samples for block in life.blocks()]))
    printed = lines(edge_agent("replay", tmp_path / "stream.npy", "--sample-rate", "1000"))
    source = {"kind": "file", "path": "stream.npy", "sample_rate_hz": 1000}
    config = write_config(tmp_path, source, {"url": mosquitto.url, "overlap_s": 0})
    assert edge_agent("run", "--config", config).returncode == 0
    assert "already measured" in edge_agent("run", "--config", config).stderr
    wait_until(lambda: [event["kind"] for event in mes.messages("event")].count("started") == 2)
    assert len(printed) == 60
    assert [measured(m) for m in mes.messages("stroke")] == [measured(m) for m in printed]


def test_another_recording_carries_on_after_a_gap(tmp_path, rows):
    source = {"kind": "file", "path": "rows.npy", "sample_rate_hz": 1000, "layout": "rows"}
    config = write_config(tmp_path, source)
    edge_agent("run", "--config", config)
    np.save(rows, np.load(rows)[100:130])
    assert "not observed" in edge_agent("run", "--config", config).stderr
    assert "at stroke 430" in edge_agent("run", "--config", config).stderr


def test_measured_profiles_give_400_strokes(outside_data):
    printed = lines(edge_agent("replay", outside_data / "measured" / "profiles.csv", *ROWS))
    assert [message["stroke"] for message in printed] == list(range(1, 401))


def test_a_simulated_bundle_gives_a_value_only_for_a_simulated_signal(rows):
    done = edge_agent("replay", rows, *ROWS, "--model", BUNDLE, "--new-tool")
    assert "trained on simulated data" in done.stderr
    assert {message["wear"]["value"] for message in lines(done)} == {None}
    rows.with_suffix(".json").write_text('{"format_version": 1, "simulated": true}')
    done = edge_agent("replay", rows, *ROWS, "--model", BUNDLE, "--new-tool", "--wear-limit", "150")
    wear = lines(done)[-1]["wear"]
    assert wear["low"] < wear["value"] < wear["high"] < wear["limit"] == 150


def test_no_strokes_give_a_hint(tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).normal(size=(20_000, 1)))
    done = edge_agent("replay", tmp_path / "noise.npy", "--sample-rate", "1000")
    assert (lines(done), "--layout rows" in done.stderr) == ([], True)


def test_a_closed_pipe_is_no_traceback(rows):
    pipe = subprocess.PIPE
    with subprocess.Popen([*EDGE_AGENT, "replay", rows, *ROWS], stdout=pipe, stderr=pipe) as replay:
        replay.stdout.readline()
        replay.stdout.close()
        said = replay.stderr.read()
    assert b"Error" not in said and b"Traceback" not in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("replay missing.csv", "missing.csv"),
        ("replay rows.npy --layout rows", "--sample-rate"),
        ("replay rows.npy --layout rows --sample-rate 1000 --model .", "manifest"),
        ("run --config missing.toml", "missing.toml"),
        ("run --config rows.npy", "rows.npy"),
        ("run", "source.sample_rate_hz"),
        ("regrind", "No agent is running"),
        ("demo --broker nonsense", "mqtt://HOST"),
    ],
)
def test_bad_input_ends_in_one_sentence(tmp_path, rows, words, cause):
    write_config(tmp_path, {"kind": "file", "path": "rows.npy", "layout": "rows"})
    done = edge_agent(*words.split(), cwd=tmp_path)
    assert done.returncode != 0 and done.stdout == ""
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_help_needs_no_heavy_import():
    check = "import sys, edge_agent.cli; sys.exit(bool({'numpy', 'pydantic', 'paho'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
