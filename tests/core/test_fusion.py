"""Made-up sightings through `step`, alone and beside simulated strokes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.pipeline import Setup, dump_state, load_state, standing
from edge_agent.pipeline.commands import Inspect, Regrind
from edge_agent.pipeline.settings import ToolSettings
from edge_agent.simulator import Life, PressSettings
from edge_agent.types import Cut, PartSeen, Sighting
from edge_agent.wear.photos import PhotoScale
from tests.core.press import Tool, bundle, life

RADIUS = PhotoScale("edge_radius", "um", 20, 200, bias_spread=3)
SIGNAL, STROKES, TRUTH = life(3)
TRUE_UM = TRUTH.radius_um[:, 0].astype(float)


class Watched(Tool):
    def __init__(self, *, force=True, scale=RADIUS, **settings):
        super().__init__(SIGNAL)
        vision = SimpleNamespace(id="eye", spec=SimpleNamespace(scale=scale, simulated=False))
        self.setup = Setup(SIGNAL, ToolSettings(**settings), bundle("fine") if force else None, vision)

    @property
    def wear(self):
        return standing(self.setup, self.state)[0]

    def sees(self, value, spread=8.0, *, cut=None, elapsed=0, quality=()):
        self.run([PartSeen(0, Sighting(value=value, spread=spread, quality=quality), "eye", cut, elapsed)])
        return self.wear

    def cuts(self, until, photo=lambda true_um: (true_um,), every=10):
        """Runs on to that stroke, thinned, with a photo of each part."""
        for stroke in range(self.state.stroke + every, until + 1, every):
            self.run([replace(STROKES[stroke - 1], elapsed=every)])
            if photo:
                self.sees(*photo(TRUE_UM[stroke - 1]), cut=Cut(0, "die", self.state.life, stroke))
        return self.wear


def test_the_surer_sensor_has_more_say():
    shares = []
    for bias_spread in (2, 20):
        wear = Watched(scale=replace(RADIUS, bias_spread=bias_spread)).cuts(600, lambda um: (um + 10,))
        shares.append((wear.value - wear.force.value) / (wear.camera.value - wear.force.value))
        assert wear.high - wear.low < min(each.high - each.low for each in (wear.force, wear.camera))
        assert wear.remaining_low <= wear.remaining_strokes <= wear.remaining_high
    assert 0 < shares[1] < 0.1 and 0.5 < shares[0] < 1


def test_a_weak_camera_moves_the_figure_by_its_lasting_difference():
    lasting, recent = (Watched(scale=replace(RADIUS, bias_spread=8)) for _ in range(2))
    lasting.cuts(1000, lambda um: (um + 20,))
    recent.cuts(1000)
    wears = [tool.cuts(1200, lambda um: (um + 20,)) for tool in (lasting, recent)]
    shifts = [wear.value - wear.force.value for wear in wears]
    assert 0 < shifts[1] < 0.6 * shifts[0]


def test_a_camera_that_reads_more_wear_shortens_the_remaining_life():
    less, more = (Watched().cuts(600, lambda um, off=off: (um + off,)) for off in (-8, 8))
    assert more.remaining_strokes < less.remaining_strokes - 100


def test_another_quantity_is_published_beside_and_never_mixed():
    tool = Watched(scale=PhotoScale("burr_height", "um", 0, 400, 3))
    wear = tool.cuts(400, lambda _: (300,))
    assert (wear.camera.quantity, wear.camera.value) == ("burr_height", pytest.approx(300))
    assert replace(wear, camera=None) == Watched().cuts(400, None)
    assert tool.alarms("sensors_disagree") == tool.alarms("wear_limit") == []


def test_millimetres_fuse_as_micrometres_do():
    in_mm = Watched(scale=PhotoScale("edge_radius", "mm", 0.02, 0.2, 0.003))
    got, expected = in_mm.cuts(400, lambda um: (um / 1000, 0.008)), Watched().cuts(400)
    assert (got.unit, got.camera.unit) == ("um", "um")
    assert (got.value, got.high) == pytest.approx((expected.value, expected.high), rel=1e-4)


def test_a_disagreement_is_raised_withholds_the_figure_and_clears():
    tool = Watched()
    tool.cuts(500)
    wear = tool.cuts(700, lambda um: (um + 70,))
    assert tool.alarms("sensors_disagree") == [True]
    assert (wear.value, wear.high, wear.remaining_strokes) == (None, None, None)
    assert wear.camera.value - wear.force.value == pytest.approx(70, abs=10)
    assert tool.cuts(900).value == pytest.approx(TRUE_UM[899], abs=4)
    assert tool.alarms("sensors_disagree") == [True, False]


def test_either_of_two_sensors_that_disagree_raises_the_wear_limit():
    tool = Watched()
    tool.cuts(500)
    assert tool.cuts(700, lambda _um: (210,)).value is None
    assert tool.alarms("wear_limit") == [True]
    tool.cuts(900)
    assert tool.alarms("wear_limit") == [True, False]


def test_an_inspection_settles_the_figure_but_not_the_disagreement():
    tool = Watched()
    tool.cuts(500, lambda um: (um + 70,))
    tool.run([Inspect(0, TRUE_UM[499], "um")])
    assert tool.wear.value == pytest.approx(TRUE_UM[499], abs=3)
    assert tool.alarms("sensors_disagree") == [True]


def test_stray_flagged_and_earlier_photos_change_nothing():
    tool = Watched()
    before = tool.cuts(400)
    assert tool.sees(195) == before
    assert tool.sees(before.value + 10, quality=("blurred",)) == before
    assert tool.sees(before.value + 10, cut=Cut(0, "die", "the one before", 400)) == before
    assert tool.sees(before.value + 10).value > before.value


def test_a_stray_first_photo_gives_no_figure():
    tool = Watched(force=False)
    values = [tool.sees(um, elapsed=10).value for um in (190, 40, 41, 42)]
    assert values == [None, None, None, pytest.approx(41, abs=2)]


@pytest.mark.parametrize("told", [True, False])
def test_a_regrind_starts_afresh(told):
    tool = Watched(force=False, wear_limit=200)
    for um in range(170, 215):
        tool.sees(um, elapsed=10)
    assert tool.alarms("wear_warning") == tool.alarms("wear_limit") == [True]
    if told:
        tool.run([Regrind(0, "second")])
        assert tool.wear.value is None
    for _ in range(8):
        tool.sees(22, elapsed=10)
    assert tool.wear.value == pytest.approx(22, abs=1)
    assert tool.alarms("wear_limit") == [True, False]


@pytest.mark.parametrize("step_um", [-40, 40])
def test_a_step_in_the_photos_is_not_overshot(step_um):
    tool = Watched(force=False)
    values = [tool.sees(um, elapsed=10).value for um in [80] * 60 + [80 + step_um] * 20]
    assert max(abs(value - 80) for value in values if value) == pytest.approx(40, abs=1)


def test_noise_alone_is_not_taken_for_wear():
    tool = Watched(force=False)
    values = [tool.sees(um, elapsed=10).value for um in np.random.default_rng(0).normal(80, 8, 1500).tolist()]
    assert np.mean(values[100:]) == pytest.approx(80, abs=1)


def test_a_dead_camera_fades_out():
    tool = Watched()
    widths = [(wear := tool.cuts(500)).camera.high - wear.camera.low]
    widths.append((wear := tool.cuts(800, None)).camera.high - wear.camera.low)
    assert widths[1] > 2 * widths[0]
    assert tool.cuts(2000, None) == Watched().cuts(2000, None)
    assert tool.alarms("sensors_disagree") == []


def test_an_inspection_corrects_a_camera_that_works_alone():
    tool = Watched(force=False)
    for _ in range(20):
        tool.sees(80, elapsed=10)
    tool.run([Inspect(0, 0.1, "mm")])
    assert tool.sees(80, elapsed=10).value == pytest.approx(100, abs=1)


def test_state_survives_dump_and_load():
    kept, stored = Watched(), Watched()
    for tool in (kept, stored):
        tool.cuts(300, lambda um: (um + 70,))
    stored.state = load_state(*dump_state(stored.state))
    assert stored.state.stations["main"].disagree
    assert stored.cuts(400, lambda um: (um + 75,)) == kept.cuts(400, lambda um: (um + 75,))


@pytest.mark.parametrize(
    ("life_strokes", "every", "counted"), [(3000, 10, True), (1_000_000, 2500, True), (3000, 20, False)]
)
def test_the_camera_alone_follows_a_life_of_any_length(life_strokes, every, counted):
    true_um = Life(PressSettings(life_strokes=life_strokes), 1).truth.radius_um[::every, 0]
    tool, seen_um = Watched(force=False), true_um + np.random.default_rng(0).normal(0, 8, len(true_um))
    wears = [tool.sees(um, elapsed=every * counted) for um in seen_um.tolist()][2:]
    value, low, high = np.array([(wear.value, wear.low, wear.high) for wear in wears]).T
    assert np.sqrt(np.mean((value - true_um[2:]) ** 2)) < 5
    assert np.mean((low <= true_um[2:]) & (true_um[2:] <= high)) > 0.9


@given(st.lists(st.tuples(st.floats(0, 800), st.floats(0, 300), st.integers(0, 10**7)), max_size=25))
def test_any_photos_give_an_ordered_interval_or_nothing(sightings):
    tool = Watched(force=False)
    for value, spread, elapsed in sightings:
        wear = tool.sees(value, spread, elapsed=elapsed)
        assert wear.value is None or 0 <= wear.low <= wear.value < wear.high < np.inf
