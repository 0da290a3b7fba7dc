"""The page's part of the health message."""

from edge_agent.messages.values import Message


class PageHealth(Message):
    url: str | None
    problem: str | None
