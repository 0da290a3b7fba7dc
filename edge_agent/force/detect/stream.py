"""Detection as a step between a source and the pipeline."""

from collections.abc import Iterable, Iterator

from edge_agent.force.detect.detector import Detector
from edge_agent.types import Block, Gap, Signal, Stroke


def detect(events: Iterable[Block | Gap | Stroke], signal: Signal) -> Iterator[Stroke | Gap]:
    detector = Detector(signal)
    for event in events:
        yield from detector.flush() if isinstance(event, Stroke) else detector.feed(event)
        if not isinstance(event, Block):
            yield event
    yield from detector.flush()
