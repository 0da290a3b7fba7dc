from pathlib import Path

import pytest

from edge_agent.errors import InputError
from edge_agent.service.config import load_config
from tests.agent.rig import write_config

FILE = {"kind": "file", "path": "a.csv"}
REMOTE = {"url": "mqtt://broker.invalid", "username": "p7", "password_file": "secret"}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"presss": "p7"}, "presss: unknown key"),
        *(({"press": name}, "press: must be") for name in ("a/b", "+", "#", "..", "", "p7\n", "$SYS")),
        *(({key: ""}, f"{key}: must not be empty") for key in ("state_dir", "model")),
        ({"state_dir": 7}, "state_dir"),
        ({"new_tool": "yes"}, "new_tool"),
        ({"source": {"kind": "telepathy"}}, "source.kind: must be one of .*file"),
        ({"source": {"kind": "file"}}, "source.path: required"),
        ({"source": FILE | {"sample_rate_hz": -1}}, "source.sample_rate_hz"),
        ({"source": FILE | {"sample_rate_hz": True}}, "source.sample_rate_hz"),
        ({"source": FILE | {"layout": "columns"}}, "source.layout"),
        ({"source": {"kind": "simulator", "path": "a"}}, "source.path: unknown key"),
        ({"source": "file"}, "source"),
        ({"tools": {"die": {"wear_limit": 0}}}, "tools.die.wear_limit"),
        ({"tools": {"die": {"stations": {"a": {"windo": [0, 1]}}}}}, "tools.die.stations.a.windo"),
        *(({"mqtt": {"url": url}}, "mqtt.url") for url in ("broker", "http://a", "mqtt://a:x", "mqtt://")),
        ({"mqtt": {"url": "mqtt://a..b"}}, "mqtt.url"),
        ({"mqtt": REMOTE}, "unencrypted"),
        ({"mqtt": {"url": "mqtt://a", "ca_file": "ca"}}, "need an mqtts"),
        ({"mqtt": {"url": "mqtt://a", "sparkplug": {"group": "a/b"}}}, "mqtt.sparkplug.group"),
        ({"outbox": {"max_mb": 0}}, "outbox.max_mb"),
    ],
)
def test_errors_name_the_key(tmp_path, keys, named):
    with pytest.raises(InputError, match=named):
        load_config(write_config(tmp_path, **{"source": FILE} | keys))


@pytest.mark.parametrize("mqtt", [{"url": "mqtt://p7:hunter2@a"}, {"url": "mqtt://a", "password": "hunter2"}])
def test_a_password_in_the_config_is_refused_and_not_repeated(tmp_path, mqtt):
    with pytest.raises(InputError, match="mqtt") as refusal:
        load_config(write_config(tmp_path, FILE, mqtt))
    assert "hunter2" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "change",
    [{"url": "mqtts://broker.invalid"}, {"url": "mqtt://[::1]"}, {"allow_unencrypted_password": True}],
)
def test_a_password_may_travel_encrypted_on_loopback_or_by_consent(tmp_path, change):
    assert (
        load_config(write_config(tmp_path, FILE, REMOTE | change)).mqtt.password_file == tmp_path / "secret"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_paths_start_at_the_file_however_it_was_saved(tmp_path, encoding):
    text = (
        'press = "Presse_Süd"\r\n[source]\r\nkind = "file"\r\npath = "a.csv"\r\n[tools.x]\r\nmodel = "b"\r\n'
    )
    (tmp_path / "agent.toml").write_bytes(text.encode(encoding))
    config = load_config(tmp_path / "agent.toml")
    assert config.press == "Presse_Süd"
    assert (config.state_dir, config.source.path) == (tmp_path / "state", tmp_path / "a.csv")
    assert config.tools["x"].model == tmp_path / "b"


def test_the_example_is_valid():
    assert load_config(Path(__file__).parents[2] / "examples" / "agent.toml").source.kind == "simulator"
