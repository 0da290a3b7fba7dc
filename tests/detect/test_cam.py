from dataclasses import replace

import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.force.detect import Detector

from .streams import assert_found, fine, idle, press, shear, twin, with_cam

CAMS = [(0.05, 0.0), (0.2, 0.6), (0.45, 0.3), (0.9, 0.03)]  # where in the cycle it closes, and for how much


@pytest.mark.parametrize("shape", [fine, shear, twin])
@pytest.mark.parametrize(("phase", "share"), CAMS)
def test_empty_strokes_count(shape, phase, share):
    heights = np.ones(30)
    heights[[0, 10, 11, 20, 29]] = 0
    assert_found(with_cam(press(shape, 0.4, heights=heights), phase, share))


@pytest.mark.parametrize(("phase", "share"), CAMS)
def test_an_inverted_analog_cam_that_bounces_through_stops_and_speeds(phase, share):
    pauses_s = np.zeros(30)
    pauses_s[[3, 15, 16]] = 2, 9, 1
    stream = press(fine, np.repeat([0.4, 0.8, 0.3], 10), pauses_s=pauses_s)
    assert_found(with_cam(stream, phase, share, low=24, high=2, bounce=True, noise=0.3))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_shortest_recordings(count):
    assert_found(with_cam(press(fine, np.full(count, 0.4)), 0.2, 0.6))


@pytest.mark.parametrize(("cycle_s", "count"), [(0.04, 60), (6.0, 8)])
def test_the_fastest_and_the_slowest_press(cycle_s, count):
    assert_found(with_cam(press(shear, np.full(count, cycle_s), rate=4000), 0.1, 0.5))


def test_a_press_that_only_runs_empty():
    strokes = with_cam(press(fine, np.full(80, 0.4), heights=0), 0.05, 0.1).strokes()
    assert len(strokes) == 80
    assert [stroke.period_s for stroke in strokes[1:]] == pytest.approx([0.4] * 79)


def test_a_load_without_a_turn_is_no_stroke():
    stream = with_cam(press(fine, np.full(30, 0.4)), 0.2, 0.3)
    stream.cam[20 * 800 : 21 * 800] = 0
    assert_found(replace(stream, loads=np.delete(stream.loads, 20, axis=0)))


@pytest.mark.parametrize("hum", [0, 3])
def test_a_cam_at_rest_makes_no_strokes(hum):
    stream = idle(30)
    cam = idle(30, seed=2).samples[:, 0] + hum * np.sin(np.arange(60_000) * np.pi / 20)
    assert replace(stream, cam=cam).strokes() == []


def test_a_block_without_its_cam_is_refused():
    stream = press(fine, [0.4])
    with pytest.raises(InputError, match="cam"):
        Detector(with_cam(stream, 0.2, 0.3).signal).feed(next(stream.blocks()))
