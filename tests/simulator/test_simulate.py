import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.readers import is_recording, open_recording
from edge_agent.simulator import PressSettings
from trainer.commands.simulate import simulate
from trainer.inspections import read_inspections
from trainer.simulate import Order


def test_thinned_lives_read_back_with_no_options(tmp_path):
    simulate(tmp_path, lives=2, strokes=30_000, keep_every=500, stations=3, seed=4)
    assert sorted(p.name for p in tmp_path.iterdir() if is_recording(p)) == ["life-1.npy", "life-2.npy"]
    life = Order(PressSettings(life_strokes=30_000, stations=3), seed=4).life(1)
    recording = open_recording(tmp_path / "life-2.npy")
    assert recording.signal == life.signal and recording.signal.simulated
    strokes = list(recording.events())
    numbers = np.cumsum([stroke.elapsed for stroke in strokes])
    assert (numbers[1], numbers[-1]) == (501, len(life))
    np.testing.assert_array_equal([s.samples for s in strokes], [s.samples for s in life.strokes(numbers)])

    inspections = read_inspections(tmp_path / "inspections.csv")
    assert (inspections.quantity, inspections.unit, len(inspections.readings)) == ("edge_radius", "um", 30)
    errors_um = []
    for reading in inspections.readings:
        with np.load(tmp_path / f"truth/{reading.run}.npz") as truth:
            station = life.signal.channels.index(reading.station)
            errors_um.append(reading.wear - truth["radius_um"][reading.stroke - 1, station])
    assert 1 < np.sqrt(np.mean(np.square(errors_um))) < 5


def test_a_stream_reads_back_with_its_cam(tmp_path):
    simulate(tmp_path, lives=1, strokes=300, layout="stream", cam=True, inspections=0)
    life = Order(PressSettings(life_strokes=300, cam=True)).life(0)
    recording = open_recording(tmp_path / "life-1.npy")
    assert recording.signal == life.signal and not (tmp_path / "inspections.csv").exists()
    for name in ("samples", "cam"):
        read, made = (
            np.concatenate([getattr(b, name) for b in s]) for s in (recording.events(), life.blocks())
        )
        np.testing.assert_allclose(read, made, atol=1e-4)


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "inspections.csv").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        simulate(tmp_path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("inspections.csv", "mine")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "stream", "keep_every": 2}, "cannot be thinned"),
        ({"cam": True}, "--layout stream"),
        ({"without": ["rain"]}, "no disturbance 'rain'"),
        ({"sample_rate": 5.0}, "sample_rate_hz"),
        (
            {"strokes": 10**6, "lives": 1, "sample_rate": 1e5, "strokes_per_minute": 10, "stations": 8},
            "GB are free",
        ),
    ],
)
def test_an_impossible_order_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        simulate(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
