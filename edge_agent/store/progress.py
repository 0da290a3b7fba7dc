"""How far each topic has been delivered, and which delivered messages are old enough to delete."""

from pydantic import BaseModel, Field

from edge_agent.messages.topics import QUEUED

KEY = "progress"
_MILESTONES = 24  # a message is kept at most this share of the set time longer


class Cursor(BaseModel):
    """The publisher moves `acked` and `settled` forward, and nothing else."""

    topic: str
    settled: int = 0  # the broker has had time to save these, so a new connection starts here
    acked: int = 0
    last: int | None = None  # the end of a range that is sent again


class Progress(BaseModel):
    cursors: dict[str, Cursor] = Field(default_factory=lambda: {t: Cursor(topic=t) for t in QUEUED})
    resends: list[Cursor] = []
    dropped: int = 0
    jumps: list[tuple[str, int, int]] = []  # a topic, and the first and last seq that it left out
    running_s: float = 0.0  # age is counted in running time, which no clock step can change
    milestones: list[tuple[int, dict[str, int]]] = []  # what was settled at a running time

    def note_jumps(self, stored: dict[str, int], newest: dict[str, int]) -> None:
        open_jumps = [(t, first, last) for t, first, last in self.jumps if self.cursors[t].acked < last]
        earlier = [(t, first, last) for t, first, last in open_jumps if first <= stored[t]]
        self.jumps = earlier + [(t, stored[t] + 1, newest[t]) for t in stored if newest[t] > stored[t]]

    def unacknowledged(self, topic: str, oldest: int, newest: int) -> int:
        """Of the stored messages, which run from `oldest` to `newest`."""
        after = max(self.cursors[topic].acked, oldest - 1)
        jumps = [(max(first - 1, after), min(last, newest)) for t, first, last in self.jumps if t == topic]
        return max(0, newest - after) - sum(max(0, last - before) for before, last in jumps)

    def expired(self, keep_s: float) -> dict[str, int]:
        """By topic, the newest message that has been settled for `keep_s` and is not being sent again."""
        if not self.milestones or self.running_s - self.milestones[-1][0] > keep_s / _MILESTONES:
            settled = {topic: cursor.settled for topic, cursor in self.cursors.items()}
            self.milestones.append((int(self.running_s) + 1, settled))
        old = [milestone for milestone in self.milestones if self.running_s - milestone[0] >= keep_s]
        if not old:
            return {}
        del self.milestones[: len(old) - 1]
        return {
            topic: min([seq, *(cursor.settled for cursor in self.resends if cursor.topic == topic)])
            for topic, seq in old[-1][1].items()
        }
