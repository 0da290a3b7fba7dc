"""The type of message that each topic carries, for those that tell of the press."""

from edge_agent.messages import topics
from edge_agent.messages.part import PartMessage
from edge_agent.messages.reports import AlarmMessage, EventMessage, HealthMessage, StateMessage
from edge_agent.messages.stroke import StrokeMessage
from edge_agent.messages.values import Message

BY_TOPIC: dict[str, type[Message]] = {
    topics.STROKE: StrokeMessage,
    topics.PART: PartMessage,
    topics.EVENT: EventMessage,
    topics.STATE: StateMessage,
    topics.ALARM: AlarmMessage,
    topics.HEALTH: HealthMessage,
}
