"""Dates and times as people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

# Abbreviations that mean two things, such as CST and IST, are left out.
_HOURS_EAST = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2}
_HOURS_EAST |= {"EEST": 3, "JST": 9, "KST": 9, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6}
_HOURS_EAST |= {"PST": -8, "PDT": -7}
_OFFSET = r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?"
_ZONE_NAME = r"[A-Za-z]+(?:/[A-Za-z_-]+){1,2}"
_WITH_ZONE = re.compile(
    rf"(.*\d:\d\d(?:[.,]\d+)?(?: ?[AP]M)?) ?[(\[]?(?![AP]M)({_OFFSET}|{_ZONE_NAME}|[A-Z]+)[)\]]?", re.I
)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_EXCEL_DAYS, _UNIX_SECONDS = (30_000, 80_000), (1e9, 3e9)
_GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, german, german[:3])  # type: ignore[misc]
        for english, german in zip(parser.parserinfo.MONTHS, _GERMAN.split(), strict=True)
    ]


_WORDS = _Words()


@dataclass(frozen=True, slots=True)
class Moment:
    when: datetime  # with a zone only where one was written
    has_time: bool  # otherwise it is some time on this day


def parse_zone(text: str) -> tzinfo | None:
    if text.upper() in _HOURS_EAST:
        return timezone(timedelta(hours=_HOURS_EAST[text.upper()]))
    if (offset := re.fullmatch(_OFFSET, text, re.I)) and int(offset[2]) <= 14:
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if re.fullmatch(_ZONE_NAME, text):
        for spelling in (text, text.title()):
            try:
                return ZoneInfo(spelling)
            except (ZoneInfoNotFoundError, OSError):
                continue
    return None


def is_day_first(cells: Iterable[str]) -> bool | None:
    """What the cells prove of the order in 03/04/2026, if they prove just one."""
    dates = filter(None, map(_YEAR_LAST.search, cells))
    proven = {int(date[1]) > 12 for date in dates if date[2] != "." and max(int(date[1]), int(date[3])) > 12}
    return proven.pop() if len(proven) == 1 else None


def parse_moment(cell: str, day_first: bool | None) -> Moment:
    """Raises ValueError with the rest of a sentence that starts with the cell."""
    text = re.sub(r"(\d\d?)[.:](\d\d) ?(?:Uhr|h)\b", r"\1:\2", " ".join(cell.split())[:100])
    if re.fullmatch(r"\d+([.,]\d+)?", text):
        number = float(text.replace(",", "."))
        if _EXCEL_DAYS[0] < number < _EXCEL_DAYS[1]:
            seconds = round(number * 86_400)
            return Moment(datetime(1899, 12, 30) + timedelta(seconds=seconds), not text.isdecimal())
        if _UNIX_SECONDS[0] < number < _UNIX_SECONDS[1] and not re.fullmatch(r"20\d\d[01]\d{5}", text):
            return Moment(datetime.fromtimestamp(number, UTC), True)
    zone = None
    if zoned := _WITH_ZONE.fullmatch(text):  # dateutil would read UTC+1 as an hour behind
        text, zone = zoned[1], parse_zone(zoned[2])
        if zone is None:
            raise ValueError("has a time zone that is unknown or ambiguous. Write it as in +01:00")
    text = _YEAR_LAST.sub(lambda date: _year_first(date, day_first), text)
    try:  # whatever the text leaves out differs between the two
        one, other = (
            parser.parse(text, _WORDS, default=default, tzinfos=lambda _, east_s: east_s)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except (ValueError, OverflowError, ArithmeticError):
        raise ValueError("is not a date and time. Write it as in 2026-03-04 06:30") from None
    if one.date() != other.date() or not 1980 < one.year < 2200:
        raise ValueError("lacks its day, month or year. Write it as in 2026-03-04 06:30")
    return Moment(one.replace(tzinfo=zone or one.tzinfo), one.hour == other.hour)


def _year_first(date: re.Match[str], day_first: bool | None) -> str:
    first, mark, second, year = date.groups()
    if mark == "-" and len(year) == 2:
        raise ValueError("could start with the year or the day. Write it as in 2026-03-04")
    if mark != "." and day_first is None and int(first) != int(second):
        raise ValueError(
            "could have the day or the month first. Write it as in 2026-03-04, "
            "or add (dd/mm/yyyy) or (mm/dd/yyyy) to the column's name"
        )
    day, month = (first, second) if mark == "." or day_first else (second, first)
    if int(month) > 12:
        raise ValueError(f"has the month {month}. Write it as in 2026-03-04")
    return f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2}"
