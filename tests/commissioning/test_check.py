import json
import os
import tempfile
import tomllib
from pathlib import Path

import pytest

from edge_agent.commissioning import layout
from edge_agent.commissioning.check import press
from edge_agent.commissioning.check.measure import Reading
from edge_agent.commissioning.check.survey import survey
from edge_agent.errors import InputError
from edge_agent.messages.reports import SensorHealth, SourceHealth
from edge_agent.service.config import load_config
from edge_agent.store.files import sole_use
from edge_agent.types import Signal
from tests.agent.rig import BUNDLE, Rig, ask_agent, write_config
from tests.commissioning.kit import SIMULATOR, check, cli, process
from tests.mosquitto import Mosquitto, wait_until
from tests.sources.bench import Fake, Tape, steady_press


@pytest.mark.parametrize("kind", ["dataq", "labamp", "ni", "serial", "file", "simulator"])
def test_init_loads_as_written_and_with_its_comments_switched_on(tmp_path, kind):
    cli(path := tmp_path / "agent.toml", "init", "--source", kind)
    assert load_config(path).source.kind == kind
    written = path.read_text()
    with pytest.raises(InputError, match="exists already"):
        cli(path, "init", "--source", "simulator")
    assert path.read_text() == written
    lines = written.replace("mqtt://", "mqtts://").splitlines()
    keys = [line for line in lines if line.startswith("# [") or line.split()[2:3] == ["="]]
    keys = [line for line in keys if line.startswith("# ") and not line.startswith("# frame")]
    path.write_text("\n".join(line[2:] if line in keys else line for line in lines))
    assert load_config(path).tools["die-12"].wear_limit == 180


def test_init_follows_the_units_folders_and_refuses_bad_names(tmp_path):
    (folder := tmp_path / "etc" / "presswear").mkdir(parents=True)
    cli(folder / "p7.toml", "init")
    written = tomllib.loads((folder / "p7.toml").read_text())
    assert (written["press"], written["state_dir"]) == ("p7", str(tmp_path / "var/lib/presswear/p7"))
    for words in (("--press", 'a"b'), ("--press", "a\nb"), ("--broker", "x"), ("--source", "x")):
        with pytest.raises(InputError):
            cli(folder / "p8.toml", "init", *words)
    assert not (folder / "p8.toml").exists()


def test_a_sound_setup_passes_and_nothing_is_written_or_published(tmp_path, mosquitto, mes):
    config = write_config(tmp_path / "box", SIMULATOR, {"url": mosquitto.url}, model=str(BUNDLE))
    code, lines = check(config)
    assert code == 0
    assert " ".join(lines) == "config agent bundle device strokes speed camera broker disk clock ports page"
    assert "None is configured" in lines["camera"] and "% of one core" in lines["speed"]
    assert (list(config.parent.iterdir()), mes.received) == ([config], [])


def test_each_failure_has_its_line(tmp_path):
    (tmp_path / "a file").touch()
    with Mosquitto(tmp_path / "broker", "allow_anonymous false") as broker:
        source = {"kind": "file", "path": "missing.csv"}
        code, lines = check(write_config(tmp_path, source, {"url": broker.url}, state_dir="a file/state"))
    failed = {subject for subject, text in lines.items() if text.startswith("FAIL")}
    assert (code, failed) == (1, {"device", "broker", "disk", "ports"})
    code, lines = check(write_config(tmp_path, SIMULATOR, presss="p7"))
    assert code == 1 and "presss: unknown key" in lines["config"]
    code, lines = check(write_config(tmp_path, SIMULATOR, tools={"die": {"model": "nowhere"}}))
    assert code == 1 and "tools.die.model" in lines["bundle"]


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can act for another user.")
def test_a_file_that_only_root_can_read_fails_the_units_config(monkeypatch):
    monkeypatch.setattr(layout, "UNIT_USER", "nobody")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        (folder := Path(name)).chmod(0o755)
        mqtt = {"url": "mqtt://localhost", "username": "p7", "password_file": "secret"}
        config = write_config(folder / "etc/presswear", SIMULATOR, mqtt)
        (secret := config.with_name("secret")).touch(0o600)
        assert next(survey(config, 4)).finding == f"The service cannot read {config}, {secret}."
        monkeypatch.setattr(layout, "_HIDDEN", ())
        assert next(survey(config, 4)).finding == f"The service cannot read {secret}."
        secret.chmod(0o644)
        assert "does not let the agent write" in next(survey(config, 4)).finding


def test_the_device_is_left_alone_while_a_silent_agent_holds_the_state(tmp_path):
    (tmp_path / "state").mkdir()
    with sole_use(tmp_path / "state", ""):
        code, lines = check(write_config(tmp_path, SIMULATOR))
    assert code == 1 and lines["device"].startswith("skip")


def test_another_box_with_this_name_fails_the_check(tmp_path, mosquitto, mes):
    with Rig(tmp_path / "other", {"url": mosquitto.url}) as other:
        wait_until(lambda: mes.latest("health") and mes.latest("status"))
        code, lines = check(write_config(tmp_path, SIMULATOR, {"url": mosquitto.url}))
        assert code == 1 and "is online as press p7" in lines["broker"]
        assert other.health.broker.last_problem is None


def test_a_dataq_is_checked_alone_and_beside_its_agent(tmp_path, mosquitto, mes):
    made = steady_press(stations=2, sample_rate_hz=10_000, strokes_per_minute=600, run_strokes=50)
    with Fake("dataq", tmp_path, Tape(tmp_path / "tape.npy", made, step=16)) as fake:
        shear = str(BUNDLE.parent / "shear")
        config = write_config(tmp_path, fake.table(), {"url": mosquitto.url}, model=shear)

        def undisturbed_check():
            """A busy machine can starve the fake, which the check rightly reports."""
            code, lines = check(config)
            return lines["device"].startswith("ok") and "Hz" in lines.get("rate", "") and (code, lines)

        code, lines = wait_until(
            lambda: (r := undisturbed_check()) and "a minute" in r[1]["strokes"] and r, 120
        )
        assert code == 1 and "trained on simulated data" in lines["bundle"]
        assert "configured 10000 Hz" in lines["rate"] and "at 600 a minute" in lines["strokes"]
        assert lines["sensor"].count("of the range used") == 2
        with process(config):
            wait_until(lambda: mes.unique("stroke"), 120)
            _, lines = wait_until(undisturbed_check, 120)
            assert "Running" in lines["agent"] and lines["strokes"].startswith("ok")
            assert lines["sensor"].count("of the range used") == 2 and lines["broker"].startswith("ok")
            assert json.loads(cli(config, "status").stdout)["health"]["source"]["measured_rate_hz"]
            assert ask_agent(tmp_path, "status").status.health.broker.last_problem is None
            assert not [e for e in mes.unique("event") if e["detail"].get("cause") in ("busy", "unplugged")]
            fake.unplug()
            wait_until(lambda: mes.latest("alarm/device_lost").get("active"), 120)
            fake.plug()
            wait_until(lambda: not mes.latest("alarm/device_lost")["active"], 120)


@pytest.mark.parametrize(
    ("source", "sensor", "reading", "subject", "verdict"),
    [
        ({}, {}, {}, None, None),
        ({"connected": False, "fault": "Gone.", "measured_rate_hz": None}, {}, {}, "device", "FAIL"),
        ({"gaps": 2}, {}, {}, "device", "FAIL"),
        ({"kind": "ni"}, {}, {}, "device", "warn"),
        ({"measured_rate_hz": 5000}, {}, {}, "rate", "FAIL"),
        ({}, {"findings": {"dead": "Check it."}}, {}, "sensor", "FAIL"),
        ({}, {"range_share": 0.95}, {}, "sensor", "warn"),
        ({}, {"range_share": 0.05}, {}, "sensor", "warn"),
        ({}, {"noise_kn": 20}, {}, "sensor", "warn"),
        ({}, {}, {"strokes": 0, "core_share": None}, "strokes", "warn"),
        ({}, {}, {"core_share": 0.6}, "speed", "warn"),
        ({}, {}, {"core_share": 0.9}, "speed", "FAIL"),
    ],
)
def test_a_reading_is_judged(tmp_path, source, sensor, reading, subject, verdict):
    cli(tmp_path / "agent.toml", "init", "--source", "dataq")
    sound = {"name": "punch", "noise_kn": 0.2, "range_share": 0.6, "drift_kn_per_s": None, "findings": {}}
    health = {"kind": "dataq", "simulated": False, "gaps": 0, "connected": True, "fault": None}
    health |= {"sample_rate_hz": 1e4, "measured_rate_hz": 10_001, "sensors": [SensorHealth(**sound | sensor)]}
    figures = {"strokes": 50, "strokes_per_minute": 300, "core_share": 0.1} | reading
    lines = press.lines(
        load_config(tmp_path / "agent.toml"),
        Signal(1e4, ("punch",), "kN", (1000.0,)),
        Reading(SourceHealth(**health | source), **figures),
    )
    found = [(line.subject, line.verdict) for line in lines if line.fix]
    assert found == ([(subject, verdict)] if subject else [])
