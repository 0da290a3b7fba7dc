import json

import numpy as np
import pytest

from edge_agent.errors import InputError
from trainer.data import load_data
from trainer.reading import Reading

RATE_HZ = 100
CYCLE = np.exp(-(np.linspace(-9, 9, RATE_HZ) ** 2))  # one stroke a second
LOG = """Time;Press;Tool;Event
02.03.2026 05:00;p7;A;Regrind
02.03.2026 05:30;p7;A;Mount
02.03.2026 06:02;p7;B;mount
03.03.2026 05:30;p7;a;mount
03.03.2026 06:02;p7;A;regrind
"""
INSPECTIONS = """date,time,die,wear_um
2026-03-02,05:10,A,20
2026-03-02,12:00,A,90
2026-03-03,06:02,A,200
2026-03-03,06:02,A,21
2026-03-04,,A,70
"""


def save_shift(path, *runs):
    """Each run is a force and a count of strokes. The next starts three minutes after it."""
    force = np.concatenate([np.r_[np.tile(CYCLE * kn, n), np.zeros((180 - n) * RATE_HZ)] for kn, n in runs])
    path.parent.mkdir(exist_ok=True)
    np.save(
        path, np.r_[np.zeros(RATE_HZ), force] + np.random.default_rng(0).normal(0, 0.2, len(force) + RATE_HZ)
    )


@pytest.fixture
def shop(tmp_path):
    save_shift(tmp_path / "p7/2026-03-02_0600.npy", (300, 40), (200, 30))
    save_shift(tmp_path / "p7/20260303-060000.npy", (310, 25), (290, 35))
    (tmp_path / "toolroom.csv").write_text(LOG)
    (tmp_path / "inspections.csv").write_text(INSPECTIONS)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def lives_of(shop, tool=None, layout=None):
    data = load_data(shop, Reading(RATE_HZ, layout, tool=tool))
    lives = {
        life.name: (
            int(life.numbers[-1]),
            life.from_new,
            {round(np.nanmax(s.samples), -1) for s in life.strokes},
        )
        for life in data.lives
    }
    return lives, [
        (r.run[2:], r.stroke, r.wear) for r in data.inspections.readings
    ] if data.inspections else []


CUT = (
    {"A life 1": (65, True, {300, 310}), "A life 2": (35, True, {290})},
    [("life 1", 1, 20), ("life 1", 40, 90), ("life 1", 65, 200), ("life 2", 1, 21), ("life 2", 35, 70)],
)


def test_interleaved_dies_are_cut_into_lives(shop):
    assert lives_of(shop) == CUT
    assert lives_of(shop, "b") == ({"B life 0": (30, False, {200})}, [])


def test_an_entry_made_while_the_press_ran_moves_to_the_stop(shop, caplog):
    edit(shop / "toolroom.csv", "02.03.2026 06:02", "02.03.2026 06:00")
    (shop / "p7/2026-03-02_0600.npy").rename(shop / "p7/2026-03-02_05-59-25.npy")
    assert lives_of(shop) == CUT
    assert "line 4: the press was running then" in caplog.text


def test_a_late_entry_does_not_move_to_the_stop_of_another_mount(shop):
    edit(shop / "toolroom.csv", "02.03.2026 06:02", "02.03.2026 06:03")
    (shop / "p7/2026-03-02_0600.npy").rename(shop / "p7/2026-03-02_05-59-35.npy")
    assert lives_of(shop) == CUT


def test_a_recording_in_utc_needs_the_plant_s_zone(shop):
    (shop / "p7/20260303-060000.npy").rename(shop / "p7/late.npy")
    with pytest.raises(InputError, match=r"late\.npy does not say when"):
        lives_of(shop)
    (shop / "p7/late.json").write_text(
        json.dumps({"format_version": 1, "start_time": "2026-03-03T05:00:00Z"})
    )
    with pytest.raises(InputError, match="Add the plant's zone"):
        lives_of(shop)
    edit(shop / "toolroom.csv", "Time;", "Time (Europe/Berlin);")
    assert lives_of(shop) == CUT


@pytest.mark.parametrize("row", ["02.03.2026 14:00;p9;A;mount", "03.03.2026 05:40;p7;A;unrecorded"])
def test_strokes_that_nobody_counted_split_the_life(shop, row):
    (shop / "toolroom.csv").write_text(LOG + row)
    lives, inspections = lives_of(shop)
    assert (lives["A life 1"], lives["A life 1 part 2"]) == ((40, True, {300}), (25, False, {310}))
    assert inspections[1:3] == [("life 1", 40, 90), ("life 1 part 2", 25, 200)]


def test_a_die_that_was_mounted_long_before_the_first_recording_is_of_unknown_age(shop):
    edit(shop / "toolroom.csv", "02.03.2026 05", "20.02.2026 05")
    assert [from_new for _, from_new, _ in lives_of(shop)[0].values()] == [False, True]


def test_a_life_goes_on_in_another_press(shop):
    (shop / "p7/20260303-060000.npy").rename(shop / "P9 20260303-060000.npy")
    edit(shop / "toolroom.csv", "p7;a;", "p9;a;")
    assert lives_of(shop) == CUT


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("toolroom.csv", "03.03.2026 05:30", "02/03/2026 05:30", "line 5: .* day or the month first"),
        ("toolroom.csv", "A;regrind", "A;regrnd", "line 6: 'regrnd' is none of"),
        ("toolroom.csv", "03.03.2026 06:02", "03.03.2026", "line 6: .* needs a time of day"),
        ("toolroom.csv", "2026", "2027", "Check the dates"),
        ("inspections.csv", "12:00,A", "12:00,B", "name it with --tool"),
        ("inspections.csv", "12:00,A", "12:00,C", "'C' is not in the log"),
        ("inspections.csv", "12:00,A", ",A", "line 3: .* needs a time of day"),
        ("inspections.csv", "06:02,A,200", "06:02:30,A,200", "give it the regrind's time"),
    ],
)
def test_what_is_in_doubt_is_refused(shop, file, old, new, message):
    edit(shop / file, old, new)
    if new == ",A":
        edit(shop / "toolroom.csv", "02.03.2026 05:00", "01.03.2026 05:00")
    with pytest.raises(InputError, match=message):
        lives_of(shop)


def test_a_copy_of_a_shift_is_not_counted_twice(shop):
    save_shift(shop / "p7/2026-03-02_0600 copy.npy", (300, 40))
    with pytest.raises(InputError, match=r"before .* ends"):
        lives_of(shop)


def test_strokes_that_carry_their_own_times(shop):
    """As rows with a time column on one day, and as files with the time in their names on the next."""
    for file in (shop / "p7").iterdir():
        file.unlink()
    runs = {2: ((300, 40), (200, 30)), 3: ((310, 25), (290, 35))}
    strokes = {day: [(3 * i, s, kn) for i, (kn, n) in enumerate(runs[day]) for s in range(n)] for day in runs}
    rows = (
        f"02.03.2026 06:0{m}:{s:02}," + ",".join(f"{v:.1f}" for v in CYCLE * kn) for m, s, kn in strokes[2]
    )
    (shop / "p7/monday.csv").write_text("\n".join(rows))
    (shop / "p7/tuesday").mkdir()
    for minute, second, kn in strokes[3]:
        np.save(shop / f"p7/tuesday/20260303_060{minute}{second:02}.npy", CYCLE * kn)
    assert lives_of(shop, layout="rows") == CUT
