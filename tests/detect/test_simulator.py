import numpy as np
import pytest

from edge_agent.force.detect import detect
from edge_agent.simulator import FAULTS, Disturbances, Life, PressSettings
from edge_agent.types import Block, Gap


@pytest.mark.parametrize("process", ["fine", "shear"])
@pytest.mark.parametrize(("stations", "cam"), [(1, False), (3, False), (1, True)])
def test_each_simulated_stroke_is_found_once(process, stations, cam):
    settings = PressSettings(
        process=process, life_strokes=300, run_strokes=130, stations=stations, cam=cam, fault_rate=0.08
    )
    life = Life(settings, seed=1)
    visible = cam | (life.truth.fault[:, 0] != FAULTS.index("empty"))
    rate_hz = life.signal.sample_rate_hz
    peaks_s = np.array([s.time_s + s.samples.sum(axis=0).argmax() / rate_hz for s in life.strokes()])[visible]
    strokes = list(detect(life.blocks(), life.signal))
    assert len(strokes) == len(peaks_s)
    loaded = life.truth.fault[visible, 0] != FAULTS.index("empty")
    for stroke, peak_s, has_load in zip(strokes, peaks_s, loaded, strict=True):
        assert not has_load or 0 < peak_s - stroke.time_s < stroke.samples.shape[1] / rate_hz


def test_a_stroke_whose_margin_a_long_gap_cuts_is_flagged():
    life = Life(PressSettings(run_strokes=40, disturbances=Disturbances.only("noise")), 0)
    samples = np.concatenate([block.samples for block in life.blocks()])
    whole = list(detect([Block(samples, 0.0)], life.signal))
    margin_end = round(whole[19].time_s * 1000) + whole[19].samples.shape[1]
    resume = round(whole[25].time_s * 1000) + 20
    events = [Block(samples[: margin_end - 20], 0.0), Gap(0.0, None, "lost"), Block(samples[resume:], 99.0)]
    strokes = [event for event in detect(events, life.signal) if not isinstance(event, Gap)]
    assert [i for i, stroke in enumerate(strokes) if np.isnan(stroke.samples).any()] == [19, 20]
