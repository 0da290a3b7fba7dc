"""Puts the log, the inspections and the recordings on one clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from edge_agent.errors import InputError
from trainer.dates import Moment, parse_moment

DAY_S = 86_400
_IN_A_NAME = re.compile(
    r"(?<!\d)(20\d\d)([-_.]?)([01]\d)\2([0-3]\d)[T_ -]{0,3}([0-2]\d)[-_.:h]?([0-5]\d)"
    r"(?:[-_.:m]?([0-5]\d)(?:[._]?(\d{3}|\d{6}))?)?(?!\d)(Z|\+\d\d:?\d\d)?"
)


@dataclass(frozen=True, slots=True)
class Calendar:
    zone: tzinfo | None  # of the plant
    zoned: bool  # whether the log's times carry their own zones

    def seconds(self, moment: Moment, where: str) -> float:
        """Unix time. Where nothing names a zone, all times are the wall clock's, and UTC stands in for it."""
        when = moment.when
        if self.zone is None and (when.tzinfo is not None) != self.zoned:
            raise InputError(
                f"{where} has {'no' if self.zoned else 'a'} time zone, unlike the toolroom log's first row. "
                "Add the plant's zone to the log's heading, as in 'time (Europe/Berlin)'."
            )
        when = when.replace(tzinfo=when.tzinfo or self.zone or UTC)
        if moment.has_time and when.utcoffset() != when.replace(fold=1).utcoffset():
            raise InputError(
                f"{where} falls in the hour in which the clocks change. Add its offset, as +01:00."
            )
        return when.timestamp()

    def text(self, time_s: float) -> str:
        shown = datetime.fromtimestamp(time_s, self.zone or UTC)
        return f"{shown:%Y-%m-%d %H:%M}{' UTC' if self.zoned and not self.zone else ''}"

    def of_file(self, file: Path, stated: str | None) -> float | None:
        """From what the file or its sidecar states, or else from its name. Never from the file system."""
        if stated is None and (name := _IN_A_NAME.search(file.name)):
            year, _, month, day, hour, minute, second, fraction, zone = name.groups()
            stated = f"{year}-{month}-{day}T{hour}:{minute}:{second or '00'}.{fraction or 0}{zone or ''}"
        if stated is None:
            return None
        try:
            moment = parse_moment(stated, None)
        except ValueError as error:
            raise InputError(f"{file}: its date {stated!r} {error}.") from error
        if not moment.has_time:
            raise InputError(f"{file}: its date {stated!r} needs a time of day.")
        return self.seconds(moment, f"The date of {file}")
