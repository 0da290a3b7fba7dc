import json
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.results import Wear
from edge_agent.web.history import MOST_LIVES, MOST_MARKS, MOST_POINTS, History, Mark, Trace
from edge_agent.web.history_file import FILE, FORMAT, HistoryFile


def wear(stroke, station="main", life="a", quantity="edge_radius"):
    return Wear(station, life, stroke, quantity, 1.2345, 123.45, 112.34, 134.56, "um")


def test_a_million_strokes_stay_small_and_evenly_covered(tmp_path):
    file = HistoryFile(tmp_path)
    for stroke in range(0, 1_000_001, 50):
        file.history.trace(wear(stroke)).add(wear(stroke), 0)
    file.save()
    strokes = [point.at for point in HistoryFile(tmp_path).history.trace(wear(0)).points]
    assert (strokes[0], strokes[-1]) == (0, 1_000_000)
    assert max(b - a for a, b in pairwise(strokes)) < 2.1e6 / MOST_POINTS
    assert (tmp_path / FILE).stat().st_size < 15_000


@given(st.lists(st.tuples(st.integers(-500, 5000), st.integers(1, 200)), min_size=1, max_size=8))
def test_points_stay_in_order_and_end_at_the_newest(runs):
    trace, stroke = Trace(), 0
    for jump, length in runs:
        for stroke in range(start := max(0, trace.end + jump), start + length):
            trace.add(wear(stroke), 0)
    strokes = [point.at for point in trace.points]
    assert strokes == sorted(set(strokes)) and strokes[-1] == stroke and len(strokes) <= MOST_POINTS


def test_values_of_another_quantity_never_share_a_curve():
    trace = Trace()
    trace.add(wear(1), 0)
    trace.add(wear(2, quantity="burr"), 0)
    assert [point.value for point in trace.points] == [None, 123.45]


def test_photos_are_counted_where_strokes_are_not():
    trace = Trace()
    for photos in (0, 1, 0, 3):
        trace.add(wear(0), photos)
    assert trace.by_photo and [point.at for point in trace.points] == [0, 1, 4]


def test_marks_and_lives_are_bounded_and_the_rare_ones_stay():
    history = History()
    history.trace(wear(0)).mark(Mark(1, "inspection", ""))
    for number in range(200):
        history.trace(wear(0)).mark(Mark(number, "recentred", ""))
        history.trace(wear(0, life=str(number)))
    marks = history.trace(wear(0)).marks
    assert (len(history.traces), len(marks), marks[0].kind) == (MOST_LIVES, MOST_MARKS, "inspection")


def test_an_event_is_marked_at_each_stations_own_stroke():
    history, stations = History(), (wear(10, "pierce"), wear(510, "blank", life="older"))
    state = SimpleNamespace(life="a", stroke=10, stations=stations)
    for kind, detail in (("recentred", {}), ("inspection", {"station": "blank"})):
        history.note(
            SimpleNamespace(kind=kind, detail=detail, life="a", stroke=8, time="", message=""), state
        )
    assert [[mark.at for mark in history.trace(each).marks] for each in stations] == [[8], [508, 508]]


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"format": 1, "traces": {"a": {"stride": 0}}}'])
def test_a_damaged_file_is_begun_anew(tmp_path, content):
    (tmp_path / FILE).write_bytes(content)
    file = HistoryFile(tmp_path)
    file.history.trace(wear(1)).add(wear(1), 0)
    file.save()
    assert file.problem is None and HistoryFile(tmp_path).history == file.history


def test_a_newer_file_is_left_untouched(tmp_path):
    (tmp_path / FILE).write_text(newer := json.dumps({"format": FORMAT + 1}))
    file = HistoryFile(tmp_path)
    file.history.trace(wear(1))
    file.save()
    assert "Upgrade" in file.problem and (tmp_path / FILE).read_text() == newer
