"""A text file with one column a channel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from edge_agent.readers.cells import marks_that_fit, parse_clock_time
from edge_agent.readers.clock import counts_rows, epoch_date, is_ramp, measure_clock, time_unit_s
from edge_agent.readers.contents import Contents, Piece
from edge_agent.readers.facts import stated_date, stated_rate_hz, stated_unit, with_unit
from edge_agent.readers.headings import split_heading
from edge_agent.readers.roles import COMMENT, is_counter, is_named, is_time
from edge_agent.readers.table import Row, Table
from edge_agent.readers.text_header import Header, date_in
from edge_agent.readers.text_numbers import check_ending, parse_cells, parse_lines


@dataclass(frozen=True, slots=True)
class _Plan:
    header: Header
    headings: list[str]
    channels: list[int]
    time: int | None
    clock_times: list[int]  # the columns with times of day
    top: list[Row]  # all above the samples


def read_stream(table: Table, header: Header) -> Contents:
    filled = {i for row in header.rows for i, cell in enumerate(row.cells) if cell}
    width = max(max(filled) + 1, len(header.headings))
    headings = header.headings + [""] * (width - len(header.headings))
    named = {i for i, heading in enumerate(headings) if heading and not is_named(COMMENT, heading)}
    columns = sorted((filled | named) - header.text_columns)
    cells = header.rows[0].cells
    clock_times = [i for i in columns if i < len(cells) and parse_clock_time(cells[i]) is not None]
    times = [i for i in columns if is_time(headings[i])] or list(clock_times)
    times.sort(key=lambda i: i in clock_times)  # elapsed time is finer than the time of day
    channels = [i for i in columns if i not in {*times, *clock_times} and not is_counter(headings[i])]
    while len(channels) > 1 and not split_heading(headings[channels[0]])[1]:
        values = parse_cells(table, header.rows, channels[:1], width)[:, 0]
        if not is_ramp(values):
            break
        column = channels.pop(0)
        times += [] if counts_rows(values) else [column]
    plan = _Plan(header, headings, channels, next(iter(times), None), clock_times, _top(table, header)[:-1])
    return _contents(table, plan, header.rows[0])


def _top(table: Table, header: Header) -> list[Row]:
    """The rows down to the first of samples."""
    return list(table.split(1, table.first_lines(header.rows[0].line)))


def _contents(table: Table, plan: _Plan, first_row: Row) -> Contents:
    channels, time, facts = plan.channels, plan.time, plan.header.facts
    columns = channels if time is None else [*channels, time]

    def pieces() -> Iterator[Piece]:
        for first_line, text in table.chunks(first_row.line):
            values = parse_lines(table, first_line, text, columns, len(plan.headings), plan.clock_times)
            if len(values):
                yield Piece(values[:, : len(channels)], None if time is None else values[:, -1])

    def alike(path: Path) -> Contents | None:
        if path.suffix != table.path.suffix:
            return None
        other = replace(table, path=path)
        *top, row = _top(other, plan.header) or [first_row._replace(cells=[])]
        if top != plan.top or [*map(_form, row.cells)] != [*map(_form, first_row.cells)]:
            return None
        check_ending(other)
        return _contents(other, plan, row)

    clock, date = None, date_in(first_row.cells) or stated_date(facts)
    if time is not None:
        times = next(piece.times for piece in pieces() if piece.times is not None)
        of_day = time in plan.clock_times
        clock = measure_clock(
            table.path, times, 1.0 if of_day else time_unit_s(table.path, plan.headings[time])
        )
        clock = clock and replace(clock, time_of_day=of_day)
        date = date or epoch_date(times[0], clock)
    headings = tuple(
        with_unit(plan.headings[i], None if split_heading(plan.headings[i])[1] else stated_unit(facts))
        for i in channels
    )
    return Contents(headings, pieces, clock, stated_rate_hz(facts), date, alike=alike)


def _form(cell: str) -> tuple[bool, bool]:
    """Whether it is a number, and whether it has a comma."""
    return bool(marks_that_fit(cell)), "," in cell
