import numpy as np
import pytest

from edge_agent.spreads import REACH_90
from edge_agent.vision.readout import Gauge, Readout, softmax
from trainer.images.calibrate import bias_spread, fit_gauge, fit_temperature
from trainer.images.labels import Labels
from trainer.images.method.repeat import summarize, welch

BINS = Labels(tuple(map(str, range(16))), tuple(np.linspace(20, 200, 16)), "um", continuous=True)


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = 2 * random.standard_normal((4000, 5))
    classes = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(3 * logits, classes) == pytest.approx(3, rel=0.1)


def test_twenty_right_answers_give_no_certainty():
    classes = np.arange(20) % 2
    logits = 5 * np.eye(2)[classes]
    assert softmax(logits, fit_temperature(logits, classes)).max() == pytest.approx(21 / 22, abs=0.01)


def test_the_spread_is_the_error_even_where_the_network_is_too_sure():
    random = np.random.default_rng(0)
    truth = random.uniform(50, 170, 2000)
    logits = -0.5 * ((np.array(BINS.values) - random.normal(truth, 15)[:, None]) / 7) ** 2
    value, spread = fit_gauge(logits[:1000], truth[:1000], BINS).read(logits[1000:, None])
    assert np.median(spread) == pytest.approx(15, rel=0.1)
    assert np.mean(np.abs(value - truth[1000:]) < REACH_90 * spread) == pytest.approx(0.9, abs=0.03)


def test_the_bias_holds_what_photos_do_not_average_away():
    random = np.random.default_rng(0)
    truth, lives, noise = random.uniform(20, 200, 4000), np.arange(4000) % 4, random.normal(0, 10, 4000)
    assert bias_spread(noise, truth, BINS, lives) < 1.5
    assert 6 < bias_spread(noise + np.where(lives % 2, 6, -6), truth, BINS, lives) < 7.5
    steps = Labels(("0", "60"), (0.0, 60.0), "um")
    assert bias_spread(np.zeros(2), np.array([0.0, 60.0]), steps, None) == pytest.approx(60 / 12**0.5)


def test_views_that_disagree_give_a_wide_answer():
    readout, labels = Readout(1.0, Gauge((0.0, 1.0, 2.0), floor=0.1)), ("a", "b", "c")
    agreed, split = (readout.sighting(20 * np.eye(3)[views], labels) for views in ([1, 1], [0, 2]))
    assert agreed.value == pytest.approx(split.value)
    assert (agreed.spread, split.spread, split.confidence) == pytest.approx((0.1, 1.005, 0.5), abs=1e-3)


def test_welchs_test_on_the_papers_table_4():
    runs = np.random.default_rng(0).standard_normal(100)
    runs = (runs - runs.mean()) / runs.std(ddof=1)
    mobilenet, own = (98.94 + 0.24 * runs).tolist(), (98.80 + 0.37 * runs).tolist()
    test = welch(mobilenet, own)
    assert int(test.degrees_of_freedom) == 169
    assert (test.t, test.t_critical) == pytest.approx((3.13, 2.35), rel=0.02)
    assert round(test.p, 3) == 0.001
    assert welch(own, mobilenet).p > 0.99
    assert welch([1.0, 1.0], [0.5, 0.5]) is None
    assert summarize(mobilenet).reach_95 == pytest.approx(1.984 * 0.024, rel=1e-3)
