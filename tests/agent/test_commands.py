import json
import subprocess

import pytest

from edge_agent.errors import InputError
from tests.agent.rig import BUNDLE, EDGE_AGENT, Rig
from tests.mosquitto import wait_until

COMMAND = "presswear/v1/p7/command"
MODEL = {"model": str(BUNDLE), "tool": "die-12", "new_tool": True}


def cli(rig, *words):
    return subprocess.run([*EDGE_AGENT, *words, "--config", rig.config], capture_output=True, text=True)


def reply_to(mes, request):
    before = len(mes.messages("reply"))
    mes.publish(COMMAND, request)
    return wait_until(lambda: mes.messages("reply")[before:])[0]


def test_wear_belongs_to_the_tool_through_swaps_and_restarts(tmp_path):
    rig = Rig(tmp_path, **MODEL, tools={"<b>/../#": {"wear_limit": 150}})
    with rig:
        rig.do("set_context", job="4711")
        worn = rig.strike(200)
        rig.do("setup_mode", on=True)
        rig.do("mount", tool="<b>/../#", wear=0.09, unit="mm")
        other = rig.state
        assert (other.stroke, other.wear.limit, other.context.job, other.setup_mode) == (0, 150, None, True)
        assert other.wear.value == pytest.approx(90, abs=5)
    with rig:
        assert (rig.state.tool, rig.state.life) == ("<b>/../#", other.life)
        rig.do("mount", tool="die-12")
        assert (rig.state.life, rig.state.stroke, rig.state.wear) == (worn.life, 200, worn.wear)
        rig.do("mount", tool="die-12", condition="unknown")
        assert rig.state.wear.value is None
    assert {path.name for path in tmp_path.iterdir()} == {"agent.toml", "state"}


def test_a_command_is_applied_once_for_each_id_even_after_a_restart(tmp_path):
    rig = Rig(tmp_path, **MODEL)
    with rig:
        first = rig.strike(30)
        assert not rig.do("regrind", id="r1").repeated
        second = rig.strike(5)
    with rig:
        assert rig.do("regrind", id="r1").repeated
        assert "another command" in rig.ask("teach", id="r1").message
        assert (rig.state.life, rig.state.stroke) == (second.life, 5)
        rig.do("undo_regrind")
        assert (rig.state.life, rig.state.stroke) == (first.life, 35)


def test_one_station_can_be_reground(tmp_path):
    stations = {"left": {"channels": ["station1"]}, "right": {"channels": ["station2"]}}
    with Rig(tmp_path, stations=2, tools={"default": {"stations": stations}}) as rig:
        rig.strike(10)
        rig.do("regrind", station="left")
        assert {wear.station: wear.stroke for wear in rig.state.stations} == {"left": 0, "right": 10}


def test_what_cannot_apply_is_refused_and_changes_nothing(tmp_path):
    with Rig(tmp_path, **MODEL) as rig:
        before = rig.strike(30)
        for command, fields, cause in [
            ("regrind", {"tool": "die-13"}, "die-12 is mounted"),
            ("regrind", {"expires": "2020-01-01T00:00:00Z"}, "expired"),
            ("regrind", {"expires": "2999-01-01T00:00:00"}, "timezone"),
            ("regrind", {"staton": "main"}, "staton: unknown key"),
            ("regrind", {"station": "left"}, "no station"),
            ("undo_regrind", {}, "no regrind"),
            ("inspect", {"wear": "80", "unit": "um"}, "wear"),
            ("inspect", {"wear": float("nan"), "unit": "um"}, "wear"),
            ("mount", {"tool": "die-13", "wear": 5, "unit": "pct"}, "measured in um"),
            ("mount", {"tool": "die-13", "wear": 5}, "go together"),
            ("mount", {"tool": "a\nb"}, "printable"),
            ("acknowledge", {"alarm": "wear_limit"}, "not active"),
            ("export_tool", {"tool": "die-13"}, "knows no tool"),
            ("explode", {}, "explode"),
        ]:
            reply = rig.ask(command, **fields)
            assert not reply.ok and cause in reply.message, reply.message
        assert rig.state.model_dump(exclude={"time"}) == before.model_dump(exclude={"time"})


def test_a_tool_moves_to_another_press_by_file_and_back_over_mqtt(tmp_path, mosquitto, mes):
    home = Rig(tmp_path / "a", {"url": mosquitto.url, "commands": True}, **MODEL)
    with home, Rig(tmp_path / "b", model=str(BUNDLE), press="p8") as away:
        left, file = home.strike(100), tmp_path / "die-12.json"
        assert cli(home, "export-tool", "die-12", "--out", file).returncode == 0
        assert cli(away, "import-tool", file).returncode == 0
        away.do("mount", tool="die-12")
        assert (away.state.life, away.state.wear) == (left.life, left.wear)
        away.strike(20)
        stale = json.loads(file.read_text())
        assert "newer state" in away.ask("import_tool", export=stale).message
        assert "checksum" in away.ask("import_tool", export=stale | {"document": "{}"}).message
        assert "newer presswear" in away.ask("import_tool", export=stale | {"format_version": 2}).message
        export = json.loads(away.do("export_tool").export.encode())
        assert reply_to(mes, {"id": "back", "command": "import_tool", "export": export})["ok"]
        assert (home.state.stroke, home.state.wear) == (120, away.state.wear)
        assert reply_to(mes, {"id": "out", "command": "export_tool"})["export"]["tool"] == "die-12"


def test_commands_over_mqtt_are_off_by_default(tmp_path, mosquitto, mes):
    with Rig(tmp_path, {"url": mosquitto.url}) as rig:
        wait_until(lambda: mes.latest("state"))
        mes.publish(COMMAND, {"id": "1", "command": "set_context", "job": "4711"})
        rig.strike(3)
        wait_until(lambda: len(mes.messages("stroke")) == 3)
        assert (rig.state.context.job, mes.messages("reply")) == (None, [])


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_retained_and_broken_commands_are_refused_and_logged(tmp_path, mosquitto, mes, version):
    mes.publish(COMMAND, {"id": "old", "command": "regrind"}, retain=True)
    with Rig(tmp_path, {"url": mosquitto.url, "commands": True, "version": version}) as rig:
        life = rig.state.life
        wait_until(lambda: mes.messages("reply"))
        mes.publish(COMMAND, {"id": "live", "command": "regrind"}, retain=True)
        wait_until(lambda: len(mes.messages("reply")) == 2)
        assert all("retained" in reply["message"] for reply in mes.messages("reply"))
        for junk in (b"\xff\x00", b"[" * 100_000, b"null", b'{"command": "regrind"}'):
            assert reply_to(mes, junk)["ok"] is False
        assert reply_to(mes, {"id": "typo", "command": "regrnd"})["id"] == "typo"
        assert reply_to(mes, {"id": "good", "command": "set_context", "coil": "C-88"})["ok"]
        assert (rig.state.life, rig.state.context.coil) == (life, "C-88")
    logged = [event["detail"]["outcome"] for event in mes.unique("event") if event["kind"] == "command"]
    assert logged == ["refused"] * 7 + ["applied"]


def test_alarms_follow_the_mounted_tool(tmp_path, mosquitto, mes):
    def shown():
        alarm = mes.latest("alarm/wear_limit")
        return alarm.get("tool"), alarm.get("active"), alarm.get("acknowledged")

    with Rig(tmp_path, {"url": mosquitto.url}, **MODEL) as rig:
        rig.do("mount", tool="worn", wear=230, unit="um")
        wait_until(lambda: shown() == ("worn", True, False))
        rig.do("acknowledge", alarm="wear_limit")
        wait_until(lambda: shown() == ("worn", True, True))
        rig.do("mount", tool="die-12")
        wait_until(lambda: shown() == ("worn", False, False))
        rig.do("mount", tool="worn")
        wait_until(lambda: shown() == ("worn", True, True))


def test_the_cli_reaches_the_agent_even_in_a_deep_folder(tmp_path):
    with Rig(tmp_path / ("deep" * 30), **MODEL) as rig:
        for words in (
            "mount die-13 --new",
            "set-context --job 4711 --coil C-88",
            "regrind --tool die-13",
            "undo-regrind",
            "inspect --wear 25 --unit um",
            "teach",
            "setup-mode on",
            "resend 1 2 --topic event",
        ):
            assert (done := cli(rig, *words.split())).returncode == 0, done.stderr
        state = json.loads(cli(rig, "status").stdout)["state"]
        assert (state["tool"], state["context"]["coil"], state["setup_mode"]) == ("die-13", "C-88", True)
        assert (rig.folder / "state" / "control.sock").stat().st_mode & 0o077 == 0
        refused = cli(rig, "acknowledge", "friction")
        assert (refused.returncode, refused.stderr) == (2, "Error: The alarm 'friction' is not active.\n")
    with pytest.raises(InputError, match="No agent is running"):
        rig.ask("status")
