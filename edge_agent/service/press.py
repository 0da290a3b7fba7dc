"""Which tool is mounted, and what the commands do to the tools."""

from dataclasses import dataclass
from typing import assert_never

from edge_agent.errors import InputError
from edge_agent.messages import requests
from edge_agent.messages.values import random_id
from edge_agent.pipeline import Setup, ToolState, commands, new_tool, step
from edge_agent.results import Context, Detail, Notice, Result
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.service.setups import Setups
from edge_agent.store.store import Store
from edge_agent.store.tools import Shelf, copy_state, export_state, import_state
from edge_agent.types import Gap, PartSeen, Stroke
from edge_agent.vision.model import VisionModel

_MOUNTED = "mounted"


@dataclass(frozen=True, slots=True)
class Mounted:
    setup: Setup
    state: ToolState


class Press:
    """A command that raises InputError has changed nothing."""

    def __init__(self, config: Config, setups: Setups, store: Store, clock: Clock) -> None:
        self._config, self._setups, self._store, self._clock = config, setups, store, clock
        self._shelf = Shelf(store)
        stored = store.get(_MOUNTED)
        name = stored.decode() if stored else config.tool
        state = self._shelf.load(name)
        # After a loss of state, the config's word that the tool was new is out of date.
        new = config.new_tool and not stored and not store.database.damage
        self.mounted = Mounted(self._setups.of(name), state or new_tool(name, random_id(), new=new))
        self._changed = state is None
        store.put(_MOUNTED, name.encode())

    def take(self, event: Stroke | PartSeen | Gap | commands.Command) -> list[Result]:
        self._changed = True
        return step(self.mounted.setup, self.mounted.state, event)

    def vision_of(self, tool: str | None) -> VisionModel | None:
        """From any thread. None is the mounted tool."""
        return (self.mounted.setup if tool is None else self._setups.of(tool)).vision

    def adopt(self, setups: Setups) -> None:
        """The tool's state follows at its next use, and its wear carries on."""
        state = self.mounted.state
        self._setups, self.mounted, self._changed = setups, Mounted(setups.of(state.name), state), True

    def stage(self) -> None:
        if self._changed:
            self._shelf.save(self.mounted.state, self._clock.wall())
            self._changed = False

    def stage_everything(self) -> None:
        """What is in memory is whole, whatever happened to the database."""
        self._shelf.forget_written()
        self._store.put(_MOUNTED, self.mounted.state.name.encode())
        self._changed = True

    def apply(self, request: requests.ToolRequest) -> list[Result]:
        return self.take(_command(request, self._clock.now()))

    def mount(self, request: requests.Mount) -> list[Result]:
        self.stage()
        name, now, before = request.tool, self._clock.now(), self.mounted.state
        setup, state = self._setups.of(name), None if request.condition == "unknown" else self._known(name)
        events: list[commands.Command] = []
        if state is None:
            state = new_tool(name, random_id(), new=request.condition == "new")
        else:
            events.append(commands.Regrind(now, random_id()) if request.condition else commands.Remount(now))
        if request.wear is not None and request.unit:
            events += [
                commands.Inspect(now, request.wear, request.unit, each.name) for each in setup.stations
            ]
        # A die is changed in setup mode, and its job of months ago is not today's.
        state.setup_mode, state.context = (
            before.setup_mode,
            before.context if name == before.name else Context(),
        )
        results = [result for event in events for result in step(setup, state, event)]
        self.mounted, self._changed = Mounted(setup, state), True
        self._store.put(_MOUNTED, name.encode())
        detail: Detail = {"before": before.name, "from_new": state.began_new}
        return [Notice("mounted", f"Tool {name} is mounted.", now, detail), *results]

    def export(self, name: str | None) -> requests.ToolExport:
        state = self._known(name or self.mounted.state.name)
        if state is None:
            raise InputError(f"This press knows no tool {name}.")
        return export_state(state, self._config.press, self._clock.wall())

    def take_over(self, request: requests.ImportTool) -> list[Result]:
        self.stage()
        state, now = import_state(request.export), self._clock.now()
        if request.tool not in (None, state.name):
            raise InputError(f"The export is of tool {state.name}, not of {request.tool}.")
        own = self._known(state.name)
        if own and own.stroke and not request.replace:
            used_since = self._shelf.last_used_s(own.name) > request.export.time.timestamp()
            if own.stroke > state.stroke if own.life == state.life else used_since:
                raise InputError(f"This press has a newer state of {own.name}. To overwrite it, set replace.")
        setup = self._setups.of(state.name)
        if state.name == self.mounted.state.name:
            state.setup_mode, state.context = self.mounted.state.setup_mode, self.mounted.state.context
            self.mounted = Mounted(setup, state)
            self.take(commands.Remount(now))
        else:
            self._shelf.save(state, request.export.time.timestamp())
        message = f"Tool {state.name} was taken over from press {request.export.press}."
        return [Notice("imported", message, now, {"tool": state.name, "press": request.export.press})]

    def _known(self, name: str) -> ToolState | None:
        return copy_state(self.mounted.state) if name == self.mounted.state.name else self._shelf.load(name)


def _command(request: requests.ToolRequest, now: float) -> commands.Command:
    match request:
        case requests.Regrind():
            return commands.Regrind(now, random_id(), request.station)
        case requests.UndoRegrind():
            return commands.UndoRegrind(now)
        case requests.SetContext():
            return commands.SetContext(now, request.job, request.coil)
        case requests.Inspect():
            return commands.Inspect(now, request.wear, request.unit, request.station)
        case requests.Teach():
            return commands.Teach(now)
        case requests.SetupMode():
            return commands.SetupMode(now, request.on)
        case requests.Acknowledge():
            return commands.Acknowledge(now, request.alarm)
        case _:
            assert_never(request)
