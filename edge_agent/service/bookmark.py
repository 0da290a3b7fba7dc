"""Where the source was and when the agent last ran, from which a start knows what it missed."""

import json
import time

from pydantic import BaseModel, Field

from edge_agent.errors import InputError
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.sources.base import Position
from edge_agent.store.seq_mark import boot_id
from edge_agent.store.store import Store
from edge_agent.types import Gap

_KEY = "bookmark"
_POSITION_KEY = "position"  # kept apart, since a live source's is large and seldom changes


class Bookmark(BaseModel):
    press: str
    source: str
    position: Position | None = Field(default=None, exclude=True)
    wall_s: float
    boot: str
    monotonic_s: float

    def downtime(self, clock: Clock) -> Gap:
        """Across a reboot only the wall clock could give its length, and wear must not rest on that."""
        if self.boot != boot_id():
            return Gap(min(self.wall_s, clock.now()), None, "reboot")
        duration_s = max(0.0, time.monotonic() - self.monotonic_s)
        return Gap(clock.now() - duration_s, duration_s, "restart")

    def clock_step_s(self, clock: Clock) -> float:
        """Across a reboot, only a step back can be seen."""
        step_s = clock.wall() - self.wall_s
        return step_s - (time.monotonic() - self.monotonic_s) if self.boot == boot_id() else min(0.0, step_s)


def read_bookmark(store: Store, config: Config) -> Bookmark | None:
    if (stored := store.get(_KEY)) is None:
        return None
    bookmark = Bookmark.model_validate_json(stored)
    if bookmark.press != config.press and store.health().waiting:
        raise InputError(
            f"press: {config.state_dir} holds unsent messages of press {bookmark.press}. "
            "Let them be delivered under that name first, or use another state_dir."
        )
    if bookmark.source == config.source.kind:
        bookmark.position = json.loads(store.get(_POSITION_KEY) or "null")
    return bookmark


def stage_position(store: Store, position: Position | None) -> None:
    store.put(_POSITION_KEY, json.dumps(position).encode())


def stage_bookmark(store: Store, config: Config, clock: Clock) -> None:
    bookmark = Bookmark(
        press=config.press,
        source=config.source.kind,
        wall_s=round(clock.wall(), 3),
        boot=boot_id(),
        monotonic_s=round(time.monotonic(), 3),
    )
    store.put(_KEY, bookmark.model_dump_json().encode())
