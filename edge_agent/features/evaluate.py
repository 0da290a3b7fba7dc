"""Runs the feature functions that a set of keys needs."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edge_agent.errors import InputError
from edge_agent.features.catalogue import check_key, feature_keys, groups, tsfel_name
from edge_agent.features.limits import checked_array, checked_rate, finite_float64
from edge_agent.features.power import frame_length
from edge_agent.features.rows import Features
from edge_agent.features.segments import Segments
from edge_agent.types import Floats, Ints

SAMPLES_AT_ONCE = 2**15  # of a batch; bounds the memory and keeps the intermediates in the processor's cache


class Plan(NamedTuple):
    steps: tuple[tuple[Callable[[Segments], Features], slice], ...]  # each function and the slots it fills
    slots: int  # one more follows them, and holds NaN
    picks: Ints  # the slot of each key


def extract(signal: ArrayLike, sample_rate_hz: float) -> dict[str, float]:
    """All features of a 1-D signal, by TSFEL's column name without its `0_` prefix."""
    samples = checked_array(signal, ("samples",))
    sample_rate_hz = checked_rate(sample_rate_hz)
    names, plan = _named_plan(frame_length(len(samples)), sample_rate_hz)
    return dict(zip(names, _run(plan, samples, sample_rate_hz).tolist(), strict=True))


def compute(segments: ArrayLike, sample_rate_hz: float, keys: Sequence[str]) -> Floats:
    """(batch, samples) to (batch, len(keys)), with NaN where TSFEL has no value."""
    batch = checked_array(segments, ("batch", "samples"))
    sample_rate_hz = checked_rate(sample_rate_hz)
    rows, length = batch.shape
    plan = _plan(frame_length(length), tuple(keys))
    values = np.empty((rows, len(keys)))
    at_once = max(1, SAMPLES_AT_ONCE // length)
    for start in range(0, rows, at_once):
        part = start if min(at_once, rows - start) == 1 else slice(start, start + at_once)
        values[part] = _run(plan, batch[part], sample_rate_hz).T
    return values


@np.errstate(all="ignore")  # 0/0 arises on silence, and each feature then gives what TSFEL gives
def _run(plan: Plan, samples: Floats, sample_rate_hz: float) -> Floats:
    segments = Segments(finite_float64(samples), sample_rate_hz)
    values = np.empty((plan.slots + 1, *segments.batch_shape))
    values[-1] = np.nan
    for function, slots in plan.steps:
        values[slots] = function(segments)
    return values[plan.picks]


@lru_cache(maxsize=256)
def _plan(frame: int, keys: tuple[str, ...]) -> Plan:
    for key in keys:
        check_key(key)
    wanted = set(keys)
    steps = []
    slot_of: dict[str, int] = {}
    for group in groups("combined", frame):
        if not wanted.isdisjoint(group.keys):
            start = len(slot_of)
            slot_of.update({key: slot for slot, key in enumerate(group.keys, start)})
            steps.append((group.function, slice(start, len(slot_of))))
    return Plan(tuple(steps), len(slot_of), np.array([slot_of.get(key, -1) for key in keys], np.intp))


@lru_cache(maxsize=64)
def _named_plan(frame: int, sample_rate_hz: float) -> tuple[tuple[str, ...], Plan]:
    keys = feature_keys("combined", frame)
    name_of = {key: tsfel_name(key, sample_rate_hz) for key in keys}
    if len(set(name_of.values())) < len(keys):
        raise InputError(
            f"At a sample rate of {sample_rate_hz:g} Hz, TSFEL's names, which give frequencies to 0.01 Hz, "
            "are not distinct. Use a rate of 3 Hz or more, or `compute` with keys."
        )
    in_tsfel_order = tuple(sorted(keys, key=name_of.__getitem__))
    return tuple(name_of[key] for key in in_tsfel_order), _plan(frame, in_tsfel_order)
