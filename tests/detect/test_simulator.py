import numpy as np
import pytest

from edge_agent.force.detect import detect
from edge_agent.simulator import FAULTS, Life, PressSettings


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
