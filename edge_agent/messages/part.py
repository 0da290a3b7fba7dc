"""The message for one photo of a part."""

from edge_agent.messages.stroke import Context, Wear
from edge_agent.messages.values import Message, Number, Time, timestamp
from edge_agent.results import PartResult


class PartMessage(Message):
    """One photo of a part."""

    id: str
    """Unique among all messages. A duplicate has the same id."""
    seq: int
    """Counts this press's part messages from 1."""
    press: str
    tool: str
    life: str
    stroke: int | None
    """The stroke of this life that cut the part. Null where nothing counts strokes."""
    stroke_seq: int | None
    """The `seq` of that stroke's message. Null without a force source."""
    time: Time
    """Of the photo, in UTC."""
    model: str | None
    context: Context
    label: str | None
    confidence: Number
    """The calibrated chance that `label` is right."""
    quantity: str | None
    value: Number
    """The wear that this one photo shows, for a model with ordered labels."""
    low: Number
    """With `high`, a 90 % interval for `value`."""
    high: Number
    unit: str | None
    wear: Wear
    """The station that the camera watches, with this photo and all before it taken in."""
    quality: tuple[str, ...]
    """Why the photo has no label, or did not count towards the wear. New words may be added."""


def part_message(result: PartResult, time_s: float, *, press: str, message_id: str, seq: int) -> PartMessage:
    part = result.part
    return PartMessage.model_validate(
        {
            "id": message_id,
            "seq": seq,
            "press": press,
            "stroke_seq": part.cut.seq if part.cut else None,
            "time": timestamp(time_s),
            "model": part.model,
            **{key: getattr(part.sighting, key) for key in ("label", "confidence", "value", "low", "high")},
            **{
                key: getattr(result, key)
                for key in ("tool", "life", "stroke", "context", "quantity", "unit", "wear", "quality")
            },
        }
    )
