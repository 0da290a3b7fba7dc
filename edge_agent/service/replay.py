"""A recording through the pipeline, with no state, broker or thread."""

import time
from typing import BinaryIO, TextIO

from threadpoolctl import threadpool_limits

from edge_agent.force.detect import detect
from edge_agent.messages.reports import describe_alarm, describe_gap
from edge_agent.messages.stroke import stroke_message
from edge_agent.messages.values import random_id
from edge_agent.pipeline import Setup, new_tool, step
from edge_agent.readers import Recording
from edge_agent.results import Alarm, Notice, StrokeResult, Wear
from edge_agent.types import Gap

_NO_STROKES = (
    "No stroke was found. If each row is one stroke, use --layout rows. Otherwise check --sample-rate "
    "and --channel: strokes are looked for at 10 to 1,500 a minute, and it takes a few to recognise them."
)


def print_messages(recording: Recording, setup: Setup, out: BinaryIO, notes: TextIO, *, new: bool) -> None:
    state, start_id = new_tool("default", random_id(), new=new), random_id()
    strokes, anomalous, wear = 0, 0, None
    with threadpool_limits(1):
        for event in detect(recording.events(time.time()), recording.signal):
            if isinstance(event, Gap):
                print(f"After stroke {state.stroke}: {describe_gap(event)}", file=notes)
            for result in step(setup, state, event):
                if isinstance(result, StrokeResult):
                    strokes, anomalous, wear = strokes + 1, anomalous + bool(result.anomalies), result.wear
                    message = stroke_message(
                        result, press="replay", message_id=f"{start_id}-{strokes}", seq=strokes
                    )
                    out.write(message.encode() + b"\n")
                elif isinstance(result, Alarm | Notice):
                    text = describe_alarm(result) if isinstance(result, Alarm) else result.message
                    print(f"Stroke {state.stroke}: {text}", file=notes)
    out.flush()
    print(f"{strokes} strokes, {anomalous} anomalous. {_describe(wear)}" if wear else _NO_STROKES, file=notes)


def _describe(wear: Wear) -> str:
    if wear.value is not None:
        return f"Wear at the end: {wear.value:.3g} {wear.unit} ({wear.low:.3g} to {wear.high:.3g})."
    return "No wear value." + ("" if wear.index is None else f" Wear index at the end: {wear.index:.3g}.")
