import csv
import threading
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from edge_agent.cameras.base import Link
from edge_agent.cameras.simulator import SimulatorCamera
from edge_agent.errors import InputError
from edge_agent.simulator import Life, PressSettings
from edge_agent.simulator.edge import Strip, cut_edge
from edge_agent.simulator.parts import render_empty, render_part, render_stroke
from edge_agent.types import Cut
from trainer.commands.simulate import simulate_parts
from trainer.images.labels import read_labels
from trainer.images.listing import list_photos
from trainer.images.options import PhotoReading


def burr_mm(radius_um, part_seed=1, view=0):
    return cut_edge(radius_um, part_seed, view, Strip(), np.linspace(-2, 2, 272)).burr_mm.mean()


def apart(first, second):
    return np.abs(first.astype(int) - second)


@settings(max_examples=20)
@given(st.floats(0, 800), st.integers(0, 2**63), st.integers(0, 3), st.integers(32, 300))
def test_a_picture_repeats_and_is_continuous_in_the_radius(radius_um, seed, view, size_px):
    picture = render_part(radius_um, seed, view, size_px)
    assert (picture.shape, picture.dtype) == ((size_px, size_px, 3), np.uint8)
    np.testing.assert_array_equal(picture, render_part(radius_um, seed, view, size_px))
    assert apart(picture, render_part(radius_um + 0.5, seed, view, size_px)).mean() < 0.5


def test_the_radius_shows_on_the_part_alone():
    sharp, worn = render_part(20, 7), render_part(200, 7)
    assert apart(sharp, worn).mean() > 3
    assert not apart(sharp, worn)[-15:].any()  # the belt, with its light and noise
    assert render_empty(7).std() < sharp.std() / 4


def test_the_burr_grows_and_levels_off():
    growth = np.diff([burr_mm(radius_um) for radius_um in range(0, 801, 100)])
    assert (growth > 0).all() and (np.diff(growth) < 0).all() and growth[-1] < growth[0] / 4


def test_views_differ_and_share_the_parts_scatter():
    burrs = np.array([[burr_mm(200, part, view) for view in range(4)] for part in range(150)])
    assert burrs.std(axis=1).min() > 0
    assert burrs.mean(axis=1).std() > 1.3 * burrs.std(axis=1, ddof=1).mean() / 2


def test_the_papers_radii_read_back_with_no_options(tmp_path):
    simulate_parts(tmp_path, parts=1, size=32)
    listing = list_photos(tmp_path, PhotoReading())
    labels, _ = read_labels([photo.label for photo in listing.photos], None)
    assert (labels.unit, labels.values) == ("mm", (0, *(n / 100 for n in range(10, 81, 5))))
    assert (len(listing.photos), len({photo.group for photo in listing.photos})) == (64, 16)
    assert listing.simulated
    with pytest.raises(InputError, match="not an empty folder"):
        simulate_parts(tmp_path)
    with pytest.raises(InputError, match="The limit is"):
        simulate_parts(tmp_path / "more", parts=10**9)


def test_lives_reach_from_new_to_beyond_the_limit(tmp_path):
    simulate_parts(tmp_path, parts=20, views=1, lives=2, size=32)
    assert list_photos(tmp_path, PhotoReading()).grouped_by == "life"
    rows = list(csv.DictReader((tmp_path / "index.csv").read_text().splitlines()))
    for life in ("life-1", "life-2"):
        radii_um = [float(row["label"].removesuffix("um")) for row in rows if row["life"] == life]
        assert radii_um == sorted(radii_um) and 20 <= radii_um[0] < 35 and radii_um[-1] > 200


def camera(**own):
    return SimulatorCamera(SimulatorCamera.Settings(kind="simulator", **own))


class Clock(threading.Event):
    time_s = 0.0

    def wait(self, seconds):
        self.time_s += seconds + 1e-9


def test_the_camera_sees_the_sources_life_even_after_a_regrind():
    press = {"process": "shear", "life_strokes": 500, "faults": [{"kind": "empty", "stroke": 9}]}
    truth, cuts = Life(PressSettings(**press), 5).truth, [Cut(n, "die", "second", 1) for n in (400, 9, 9999)]
    link = Link(lambda: 0.0, Clock(), True, lambda: False, iter([None, *cuts]).__next__)
    idle, *shots = islice(camera(seed=5, **press).shots(link), 4)
    assert idle is None and [shot.cut for shot in shots] == cuts
    np.testing.assert_array_equal(shots[0].read(), render_stroke(truth, 5, 400))
    assert shots[1].read().mean() < 70 and shots[2].read().mean() < 70  # the bare belt


def test_alone_the_camera_keeps_the_pace_of_the_press():
    clock = Clock()
    link = Link(lambda: clock.time_s, clock, False, lambda: False, lambda: None)
    shots = [shot for shot in islice(camera(run_strokes=5, speed=2).shots(link), 40) if shot]
    assert [shot.time_s for shot in shots] == pytest.approx([0.6, 1.2, 1.8, 2.4, 3.0])
    np.testing.assert_array_equal(shots[4].read(), camera(run_strokes=5).picture(5))


@pytest.mark.parametrize("kind", ["dirty_lens", "no_parts", "other_parts"])
def test_a_spell_spoils_its_strokes_only(kind):
    clean, spoiled = camera(), camera(spells=[{"kind": kind, "first": 11, "last": 12}])
    differs = [bool(apart(clean.picture(n), spoiled.picture(n)).any()) for n in range(10, 14)]
    assert differs == [False, True, True, False]


def test_the_camera_cannot_pass_for_real_or_watch_a_missing_station():
    for wrong in ({"simulated": False}, {"station": 1}):
        with pytest.raises(ValidationError):
            camera(**wrong)
