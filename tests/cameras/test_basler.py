"""On pylon's own emulator, which is a transport of its own, so no network is searched."""

import sys
import time

import pytest

from edge_agent.cameras import grabber
from edge_agent.cameras.basler import BaslerCamera
from edge_agent.errors import InputError
from tests.cameras.kit import Watching, drop, settings_of, stroke_news

HEADER = "# {05D8C294-F295-4dfb-9D01-096BD04049F4}\n# GenApi persistence file (version 3.5.0)\n"


@pytest.fixture
def emulator(tmp_path, monkeypatch):
    """The table of a camera that shows three pictures in a loop."""
    monkeypatch.setenv("PYLON_CAMEMU", "2")
    (pictures := tmp_path / "pictures").mkdir()
    for number in (1, 2, 3):
        drop(pictures, number)
    features = {
        "Width": 64,
        "Height": 64,
        "TestImageSelector": "Off",
        "ImageFilename": pictures,
        "ImageFileMode": "On",
    }
    (tmp_path / "camera.pfs").write_text(HEADER + "".join(f"{k}\t{v}\n" for k, v in features.items()))
    table = {"kind": "basler", "interface": "emulator", "serial": "0815-0001", "exposure_us": 1000}
    return table | {"features_file": str(tmp_path / "camera.pfs")}


def device_of(watching):
    return watching.line._grabber._camera.device


@pytest.mark.parametrize("pixel_format", ["Mono8", "Mono12", "BayerRG8", "RGB8Packed"])
def test_it_runs_free_in_any_format_and_its_loop_is_not_frozen(emulator, pixel_format):
    with open(emulator["features_file"], "a") as file:  # noqa: PTH123
        file.write(f"PixelFormat\t{pixel_format}\n")
    with Watching(**emulator, fps=30, interval_s=0.01) as watching:
        watching.wait(lambda: {1, 2, 3} <= set(watching.marks))
    assert set(watching.marks) == {1, 2, 3} and watching.health.frame_size == (64, 64)


def test_incomplete_frames_are_counted_and_it_returns_after_being_unplugged(emulator):
    with Watching(**emulator, fps=30, trigger="software", interval_s=0.03) as watching:
        first = device_of(watching.ready())
        first.ForceFailedBufferCount.Value = 2
        first.ForceFailedBuffer.Execute()
        watching.wait(lambda: watching.health.unreadable == 2)
        first.FirePnPCallback.Execute()
        watching.wait(lambda: device_of(watching) is not first)
        before = len(watching.parts)
        watching.wait(lambda: len(watching.parts) > before + 2)


def test_a_software_trigger_takes_one_frame_at_each_wanted_moment(emulator):
    with Watching(**emulator, has_strokes=True, trigger="software", every=2, delay_ms=700) as watching:
        began_s, seq = watching.ready().now(), 0
        while len(watching.parts) < 3 and seq < 200:
            seq += 1
            time.sleep(max(0, began_s + 0.1 * seq - watching.now()))
            watching.line.hear(stroke_news(seq, began_s + 0.1 * seq, 0.1))
    assert len(watching.parts) >= 3 and watching.health.frames <= seq / 2
    for part in watching.parts:
        assert part.cut.seq % 2 == 0 and abs(part.time_s - began_s - 0.1 * part.cut.seq - 0.7) <= 0.025


def test_a_silent_hardware_trigger_is_a_fault_only_while_the_press_runs(emulator, monkeypatch):
    """The emulator takes the settings for a hardware trigger, but has no line to give one."""
    monkeypatch.setattr(grabber, "SILENCE_S", 0.1)
    keys = {"trigger": "hardware", "trigger_line": "Line2", "trigger_edge": "falling", "stale_s": 0.1}
    with Watching(**emulator, **keys, has_strokes=True) as watching:
        device = device_of(watching.ready())
        names = ("TriggerMode", "TriggerSource", "TriggerActivation")
        assert [getattr(device, name).Value for name in names] == ["On", "Line2", "FallingEdge"]
        time.sleep(0.5)
        assert device_of(watching) is device and watching.health.fault is None
        for seq in range(1, 11):
            watching.line.hear(stroke_news(seq, watching.now()))
        assert "sends no frames" in watching.wait(lambda: watching.health.fault)
        watching.wait(lambda: device_of(watching) is not device)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"serial": None}, "one of 0815-0000, 0815-0001"),
        ({"serial": "4711"}, "No Basler camera with the serial number 4711"),
        ({"exposure_us": 1e12}, "refuses a setting"),
        ({"features_file": "absent.pfs"}, "refuses a setting"),
    ],
)
def test_a_wrong_table_is_named(emulator, keys, words):
    with Watching(**emulator | keys) as watching:
        assert words in watching.wait(lambda: watching.health.fault)


def test_without_pypylon_the_extra_is_named(emulator, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypylon", None)
    with pytest.raises(InputError, match="basler"):
        BaslerCamera(settings_of(**emulator))
