"""The page's part of the health message."""

from edge_agent.messages.values import Message


class PageHealth(Message):
    url: str | None
    """Where the page listens. Null while it does not. It never holds the token."""
    problem: str | None
    """Why it does not listen, lets nobody in, or keeps no history."""
