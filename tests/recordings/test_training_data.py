"""Recordings as the trainer reads them. Each stroke carries its true number."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.types import Gap
from tests.recordings.shop import Die, Shop, ShopClock, true_numbers
from trainer.data import load_data
from trainer.reading import Reading
from trainer.recorded import is_recorded, recorded_frames

TWO_STATIONS = {"die-12": {"stations": {"a": {"channels": ["station1"]}, "b": {"channels": ["station2"]}}}}
EVERY_FRAME = {"frame_every": 1}


def load(path, **reading):
    return load_data(path, Reading(**reading))


def readings(data):
    names = [life.name for life in data.lives]
    return [
        (names.index(each.run), each.station, each.stroke, each.wear) for each in data.inspections.readings
    ]


def is_numbered_truly(life, first=1):
    return (life.numbers + first - 1).tolist() == true_numbers(life.strokes)


def test_a_thinned_life_keeps_its_numbers_and_inspections(tmp_path):
    with Shop(tmp_path / "p1", recordings={"max_mb": 1, "quantity": "edge_radius"}) as shop:
        shop.inspect(0.02, "mm")
        shop.strike(400)
        shop.inspect(900)
        shop.inspect(90)
        shop.strike(100)
    data = load(tmp_path)
    (life,) = data.lives
    assert life.from_new and is_numbered_truly(life) and len(life.strokes) < 400 and life.numbers[-1] == 500
    assert readings(data) == [(0, None, 1, 20), (0, None, 400, 90)]
    assert (data.inspections.quantity, data.inspections.unit) == ("edge_radius", "um")
    assert data.signal == replace(shop.die.signal, has_cam=False) and data.signal.simulated
    assert is_recorded(shop.folder / shop.life) and not is_recorded(shop.folder / "life-none")


@pytest.mark.parametrize("start", ["new", "unknown", "measured", "recorded late"])
def test_only_a_life_recorded_from_its_regrind_is_from_new(tmp_path, start):
    with Shop(tmp_path / "p1", new_tool=start in ("new", "recorded late")) as shop:
        if start == "measured":
            shop.inspect(70)
        shop.strike(30)
    if start == "recorded late":
        shutil.rmtree(shop.folder)
        with Shop(tmp_path / "p1", die=shop.die) as shop:
            shop.strike(30)
            shop.inspect(70)
    (life,) = load(tmp_path).lives
    assert life.from_new == (start == "new") and is_numbered_truly(life)


def test_an_undone_regrind_is_one_life(tmp_path):
    with Shop(tmp_path / "p1", recordings=EVERY_FRAME) as shop:
        shop.inspect(20)
        shop.strike(40)
        shop.do("regrind")
        mistake = shop.folder / shop.life
        shop.inspect(20)
        shop.strike(30, photos=True)
        shop.do("undo_regrind")
        shop.strike(30)
        shop.inspect(120)
    data = load(tmp_path)
    assert [life.numbers.tolist() for life in data.lives] == [list(range(1, 101))]
    assert is_numbered_truly(data.lives[0]) and readings(data) == [(0, None, 1, 20), (0, None, 100, 120)]
    assert [frame.wear for frame in recorded_frames(tmp_path)] == pytest.approx(range(61, 91))
    shutil.rmtree(shop.folder / shop.life)
    (life,) = load(mistake).lives
    assert not life.from_new and is_numbered_truly(life)


def test_a_station_goes_on_through_the_regrind_of_another(tmp_path):
    with Shop(tmp_path / "p1", die=Die(2), tools=TWO_STATIONS, recordings=EVERY_FRAME) as shop:
        shop.inspect(20, station="b")
        shop.strike(40, photos=True)
        shop.inspect(200, station="a")
        shop.inspect(60, station="b")
        shop.do("regrind", station="a")
        shop.strike(40, photos=True)
        shop.inspect(100, station="b")
    data = load(tmp_path)
    assert [life.from_new for life in data.lives] == [True, False] and is_numbered_truly(data.lives[1], 41)
    assert [each[1:] for each in readings(data) if each[0] == 1] == [("b", 1, 60), ("b", 40, 100)]
    assert len(readings(data)) == 5
    with pytest.raises(InputError, match="--station"):
        recorded_frames(tmp_path)
    frames = recorded_frames(tmp_path, station="b")
    assert [frame.wear for frame in frames] == pytest.approx(range(21, 101))
    assert len({frame.life for frame in frames}) == 1


@pytest.mark.parametrize("state_goes_along", [True, False])
def test_a_tool_that_moves_between_presses_is_one_life(tmp_path, state_goes_along):
    both = {"die": Die(), "clock": ShopClock()}
    with Shop(tmp_path / "p2", **both) as one, Shop(tmp_path / "p1", tool="other", **both) as other:
        one.inspect(20)
        one.strike(50)
        for turn, (old, new) in enumerate([(one, other), (other, one), (one, other)]):
            exported = old.exported_tool()
            old.do("mount", tool="other")
            if state_goes_along or turn == 0:
                new.do("import_tool", export=exported)
            new.do("mount", tool="die-12")
            new.strike(30 + 5 * turn)
        new.inspect(150)
    shutil.copytree(one.folder, tmp_path / "an earlier export")
    data = load(tmp_path)
    (life,) = data.lives
    assert life.from_new and is_numbered_truly(life) and len(life.strokes) == 155
    assert readings(data) == [(0, None, 1, 20), (0, None, 155, 150)]


def test_a_count_that_falls_back_with_a_restore_goes_on(tmp_path):
    keys = {"die": Die(), "clock": ShopClock(), "recordings": EVERY_FRAME}
    with Shop(tmp_path / "p1", **keys) as shop:
        shop.inspect(0)
        shop.strike(30)
    shutil.copytree(shop.config.state_dir, tmp_path / "backup", ignore=shutil.ignore_patterns("recordings"))
    with Shop(tmp_path / "p1", **keys) as shop:
        shop.strike(40, photos=True)
    shutil.copytree(tmp_path / "backup", shop.config.state_dir, dirs_exist_ok=True)
    with Shop(tmp_path / "p1", **keys) as shop:
        shop.strike(30, photos=True)
        shop.inspect(100)
    data = load(shop.folder)
    assert is_numbered_truly(data.lives[0]) and readings(data)[-1] == (0, None, 100, 100)
    assert [frame.wear for frame in recorded_frames(shop.folder)] == pytest.approx(range(31, 101))


def test_setup_and_faulty_strokes_are_counted_and_left_out(tmp_path, caplog):
    with Shop(tmp_path / "p1") as shop:
        shop.do("setup_mode", on=True)
        shop.strike(5)
        shop.do("setup_mode", on=False)
        shop.strike(45)
        shop.strike(1, lambda samples: 1.9 * samples)
        shop.strike(1, lambda samples: np.where(samples > 0.9 * samples.max(), np.nan, samples))
        shop.outlet.event("gap", "A gap.", {"cause": "unplugged", "duration_s": 600.0})
        shop.press.take(Gap(shop.clock.now(), 600.0, "unplugged"))
        shop.strike(8)
    (life,) = load(tmp_path).lives
    assert life.from_new and is_numbered_truly(life)
    assert life.numbers.tolist() == [*range(6, 51), *range(53, 61)]
    assert "was not observed" in caplog.text


def test_a_life_whose_wear_falls_and_files_beside_are_left_out_by_name(tmp_path, caplog):
    with Shop(tmp_path / "p1") as shop:
        for wears in ((20, 190, 25), (3, 1, 180)):
            shop.do("regrind")
            for wear in wears:
                shop.inspect(wear)
                shop.strike(10)
    np.save(tmp_path / "life-9.npy", np.zeros((30, 100)))
    assert [life.name for life in load(tmp_path).lives] == [shop.life]
    assert "falls from 190 to 25 um at stroke 20" in caplog.text and "life-9.npy" in caplog.text


def test_two_dies_are_not_fitted_as_one(tmp_path):
    with Shop(tmp_path / "p1", tool="default") as shop:
        shop.strike(25)
        for tool in ("die-12", "../<b>=2"):
            shop.do("mount", tool=tool, condition="new")
            shop.strike(25, photos=True)
            shop.inspect(50)
            if tool == "die-12":
                assert len(load(tmp_path).lives) == 1  # the only one with an inspection
    for read in (load, recorded_frames):
        with pytest.raises(InputError, match="--tool"):
            read(tmp_path)
    assert true_numbers(load(tmp_path, tool="../<b>=2").lives[0].strokes)[0] == 51
    with pytest.raises(InputError, match="only of 'default', 'die-12'"):
        load(tmp_path, tool="die-13")


def test_a_changed_signal_must_be_chosen_from(tmp_path):
    die = Die(2)
    real = replace(die.signal, channels=("station2", "more"), simulated=False)
    for signal in (die.signal, real, replace(real, sample_rate_hz=2000)):
        with Shop(tmp_path / "p1", die=die, signal=signal) as shop:
            shop.strike(30)
    with pytest.raises(InputError, match=r"differ in their signal.*2000 Hz.*1000 Hz"):
        load(tmp_path)
    data = load(tmp_path, sample_rate_hz=1000, channels=["station2"])
    assert data.signal.channels == ("station2",) and data.signal.simulated
    assert data.lives[0].numbers[-1] == 60 and data.lives[0].from_new
    peaks = [stroke.samples.max() for stroke in data.lives[0].strokes[29:31]]
    source = Die(2)
    sent = [source.stroke().samples for _ in range(31)]
    assert peaks == pytest.approx([sent[29][1].max(), sent[30][0].max()])
    late = load(tmp_path, sample_rate_hz=2000)
    assert not late.lives[0].from_new and not late.signal.simulated and is_numbered_truly(late.lives[0])


def test_a_table_adds_inspections_and_settles_the_quantity(tmp_path, caplog):
    with Shop(tmp_path / "p1") as shop:
        shop.inspect(25)
        shop.strike(40)
        shop.inspect(12, "pct")
        shop.strike(40)
        shop.inspect(140)
    with pytest.raises(InputError, match=r"in um.*in pct|in pct.*in um"):
        load(tmp_path)
    table = tmp_path / "inspections.csv"
    table.write_text(
        f"run;stroke;edge_radius_mm\n{shop.life};1;0,02\n{shop.life};60;0,1\n{shop.life};900;0,3\n"
    )
    data = load(tmp_path)
    assert sorted(readings(data)) == [(0, None, 1, 0.02), (0, None, 60, 0.1), (0, None, 80, 0.14)]
    assert (data.inspections.quantity, data.inspections.unit) == ("edge_radius", "mm")
    assert "inspected at stroke 900" in caplog.text
    table.write_text("run,stroke,wear_um\nlife-1,5,30\n")
    with pytest.raises(InputError, match="none of the recorded runs"):
        load(tmp_path)


def test_frames_are_labelled_only_between_inspections_and_unless_flagged(tmp_path):
    with Shop(tmp_path / "p1", rendered=True) as shop:
        shop.strike(15, photos=True)
        shop.inspect(100)
        for quality in ("dark", "frozen", "blurred", "unfamiliar"):
            shop.strike(1)
            shop.photograph(quality)
        shop.strike(26, photos=True)
        shop.inspect(160)
        shop.strike(15, photos=True)
    frames = recorded_frames(tmp_path)
    assert [frame.wear for frame in frames] == pytest.approx([108, 128, 148])
    assert {(f.life, f.unit, f.quantity, f.simulated) for f in frames} == {(shop.life, "um", "wear", True)}
    assert np.abs(cv2.imread(frames[0].file).astype(int) - (200, 100, 0)).max() <= 2


def test_without_a_stroke_count_photos_measure_the_life(tmp_path):
    for first_start in (True, False):
        with Shop(tmp_path / "p1", recordings=EVERY_FRAME) as shop:
            if first_start:
                shop.inspect(0)
            for _ in range(10):
                shop.photograph(counted=False)
            if not first_start:
                shop.inspect(100)
                shop.photograph(counted=False)
    assert [frame.wear for frame in recorded_frames(tmp_path)] == pytest.approx(range(5, 105, 5))
    with pytest.raises(InputError, match="no strokes"):
        load(tmp_path)
