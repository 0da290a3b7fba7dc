"""Detection as a step between a source and the pipeline."""

from collections import deque
from collections.abc import Iterable, Iterator

from edge_agent.force.detect.detector import Detector
from edge_agent.types import Block, Gap, Signal, Stroke


def detect(events: Iterable[Block | Gap | Stroke], signal: Signal) -> Iterator[Stroke | Gap]:
    """The strokes in the blocks, with the gaps and ready-cut strokes in their places between them."""
    detector = Detector(signal)
    gaps: deque[tuple[int, Gap]] = deque()  # these wait for the strokes that ended before them

    def in_order(strokes: list[tuple[int, Stroke]]) -> Iterator[Stroke | Gap]:
        for end, stroke in strokes:
            while gaps and gaps[0][0] < end:
                yield gaps.popleft()[1]
            yield stroke
        while gaps and gaps[0][0] <= detector.settled:
            yield gaps.popleft()[1]

    for event in events:
        if isinstance(event, Stroke):
            yield from in_order(detector.flush_placed())
            yield event
            continue
        if isinstance(event, Gap):
            gaps.append((detector.position, event))
        yield from in_order(detector.feed_placed(event))
    yield from in_order(detector.flush_placed())
