"""Learns the pattern of the earliest strokes in a signal, which may hold those of several dies or speeds."""

from dataclasses import replace

from edge_agent.force.detect.limits import SHORTEST_CYCLE_S
from edge_agent.force.detect.pattern import Pattern
from edge_agent.force.detect.study import FEWEST_TO_REPEAT, Lesson, Study
from edge_agent.types import Floats


def learn(
    samples: Floats, sample_rate_hz: float, cam_cycle: float | None, old: Pattern | None
) -> Lesson | None:
    """The pattern of the earliest strokes in (channels, samples), or None if there are none."""
    # A sensor that has shown forces and now only shakes is on an idle press.
    study = Study(samples, sample_rate_hz, cam_cycle, old, may_vibrate=old is None or old.vibration)
    lesson = study.best()
    if lesson is None:
        return None
    if (
        not lesson.alike and len(lesson.rises) >= 2 * FEWEST_TO_REPEAT
    ):  # the speed or the die may have changed
        half = replace(study, samples=samples[:, : int(lesson.rises[len(lesson.rises) // 2])]).best()
        if half and half.alike and len(half.rises) >= FEWEST_TO_REPEAT:
            lesson = half._replace(sure=half.sure or lesson.sure)
    # Tall strokes hide those of a lighter die before them.
    earlier_end = int(lesson.rises[0] - lesson.pattern.before - lesson.pattern.margin)
    if earlier_end > FEWEST_TO_REPEAT * SHORTEST_CYCLE_S * sample_rate_hz:
        earlier = replace(study, samples=samples[:, :earlier_end], may_vibrate=False).best()
        if (
            earlier
            and len(earlier.rises) >= FEWEST_TO_REPEAT
            and earlier.alike
            and not lesson.pattern.vibration
        ):
            lesson = earlier._replace(sure=lesson.sure)
    return lesson
