"""The columns that the toolroom's log and dated inspections share: when, and which tool."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from edge_agent.readers.columns import NamedTable, read_named_table
from trainer.dates import Moment, is_day_first, parse_moment, parse_zone

_REMARKS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SPELLINGS = {
    "time": r"time|date|date[ _/]*(and |& )?time|time[ _]?stamp|when|datum|(uhr)?zeit(punkt)?",
    "tool": r"(tool|die|werkzeug)([ _-]?(no|nr|id|name|number))?\.?",
    "press": r"(press|machine|presse|maschine)([ _-]?(no|nr|id|name|number))?\.?",
    "event": r"event|action|activity|what|type|ereignis|aktion|vorgang",
}


def role_of(column: str) -> str:
    name = _REMARKS.sub("", column).strip()
    return next((role for role, spelling in _SPELLINGS.items() if re.fullmatch(spelling, name)), column)


@dataclass(frozen=True, slots=True)
class DatedTable:
    named: NamedTable
    moments: list[Moment]  # one a record
    zone: tzinfo | None  # from the time's heading

    def cell(self, cells: dict[str, str], role: str) -> str:
        return next((cell for column, cell in cells.items() if role_of(column) == role), "")


def read_dated_table(path: Path, roles: Collection[str]) -> DatedTable:
    """The date and the time of day may stand in one column or in two."""
    named = read_named_table(path, roles, role_of)
    columns = [column for column in named.columns if role_of(column) == "time"]
    zone, day_first = None, None
    for remark in (
        r.strip() for column in columns for each in _REMARKS.findall(column) for r in each.split(",")
    ):
        if order := re.match(r"(dd?|tt|mm?)[./-](mm?|dd?)", remark):
            day_first = not order[1].startswith("m")
        elif remark not in ("local", "hh:mm", "hh:mm:ss") and not remark.startswith(("yy", "jj")):
            zone = parse_zone(remark)
            if zone is None:
                raise named.table.fault(
                    named.header_line, f"{remark!r} is no time zone such as Europe/Berlin"
                )
    texts = [" ".join(sorted((cells[c] for c in columns), key=_is_time_of_day)) for _, cells in named.records]
    day_first = is_day_first(texts) if day_first is None else day_first
    moments = [
        named.table.parse(line, text.strip(), lambda cell, _: parse_moment(cell, day_first))
        for (line, _), text in zip(named.records, texts, strict=True)
    ]
    return DatedTable(named, moments, zone)


def _is_time_of_day(cell: str) -> bool:
    return bool(re.match(r"\d\d?:\d\d|.*Uhr$", cell))
