"""The toolroom's log: `time,press,tool,event`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.readers.formats import is_table
from edge_agent.readers.headings import fold
from edge_agent.readers.table import first_rows
from trainer.dated_table import read_dated_table, role_of
from trainer.toolroom.calendar import Calendar

_ROLES = ("time", "tool", "event")
_EVENTS = {  # in the order in which those of one minute happen
    "unmount": r"(un|dis|de)-?mount(ed)?|removed?|ausbau|ausgebaut|abrüsten",
    "regrind": r"(re-?)?(grind(ing)?|ground)|(re-?)?sharpen(ed|ing)?|new"
    r"|(nach)?(schliff|schleifen)|(nach)?geschliffen",
    "mount": r"(re-?)?mount(ed)?|install(ed)?|einbau|eingebaut|rüsten",
    "unrecorded": r"unrecorded|not recorded",
    "": r"inspect(ed|ion)?|note|coil( change)?|clean(ed|ing)?",
}


@dataclass(frozen=True, slots=True)
class Entry:
    where: str  # the file and line
    time_s: float
    has_time: bool  # otherwise `time_s` is the start of the day
    press: str  # folded, and empty where the log names none
    tool: str  # as the log first spells it
    event: str


@dataclass(frozen=True, slots=True)
class Log:
    path: Path
    calendar: Calendar
    entries: tuple[Entry, ...]  # in the order of time


def find_logs(entries: list[Path]) -> list[Path]:
    """Among hundreds of files, only the unnumbered ones are opened."""
    few = len(entries) < 200
    return [
        each
        for each in entries
        if (few or re.fullmatch(r"\D*|.*(log|tool).*", fold(each.stem))) and _is_log(each)
    ]


def _is_log(path: Path) -> bool:
    """Whatever it is called, if it has the columns. A file called toolroom is one in any case."""
    if not is_table(path):
        return False
    with suppress(InputError):
        if any(set(_ROLES) <= {role_of(fold(cell)) for cell in row.cells} for row in first_rows(path)):
            return True
    return bool(re.match(r"tool[ _-]?room", path.name, re.I))


def read_log(path: Path) -> Log:
    dated = read_dated_table(path, _ROLES)
    table, records = dated.named.table, dated.named.records
    calendar = Calendar(dated.zone, any(moment.when.tzinfo for moment in dated.moments[:1]))
    entries, spelled = [], dict[str, str]()
    for (line, cells), moment in zip(records, dated.moments, strict=True):
        word, tool = dated.cell(cells, "event"), dated.cell(cells, "tool")
        event = next((name for name, spelling in _EVENTS.items() if re.fullmatch(spelling, fold(word))), None)
        if event is None:
            raise table.fault(line, f"{word[:40]!r} is none of mount, unmount, regrind, unrecorded and note")
        if event and not tool:
            raise table.fault(line, "the tool is empty. Name it on every row")
        if event == "regrind" and cells.get("station"):
            raise table.fault(line, "lives are cut for whole tools, so a regrind cannot be of one station")
        if event:
            where, press = f"{path}, line {line}", fold(dated.cell(cells, "press"))
            time_s, tool = calendar.seconds(moment, where), spelled.setdefault(fold(tool), tool)
            entries.append(Entry(where, time_s, moment.has_time, press, tool, event))
    mounts = [entry for entry in entries if entry.event == "mount"]
    if not mounts:
        raise InputError(f"{path} has no mount, so it does not say which tool was in the press.")
    if any(each.press for each in mounts) and (bare := next((m for m in mounts if not m.press), None)):
        raise InputError(f"{bare.where}: the press is empty. Name it for every mount.")
    return Log(path, calendar, tuple(sorted(entries, key=lambda e: (e.time_s, list(_EVENTS).index(e.event)))))
