from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trainer.dates import is_day_first, parse_moment


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, "2026-03-04T06:30:00")
            for cell in (
                *(
                    "2026-03-04 06:30",
                    "2026/3/4 6:30:00",
                    "04.03.2026 06:30",
                    "4.3.26 6.30 Uhr",
                    "20260304T063000",
                ),
                *("March 4th, 2026 6:30 AM", "4. März 2026 06:30", "Wed 04-Mar-2026 06:30", "46085,270833"),
            )
        ),
        ("2026-03-04T06:30Z", "2026-03-04T06:30:00+00:00"),
        ("2026-03-04 6:30 pm", "2026-03-04T18:30:00"),
        ("2026-03-04 06:30 UTC+1", "2026-03-04T06:30:00+01:00"),
        ("2026-03-04 06:30:00.5-0530", "2026-03-04T06:30:00.500000-05:30"),
        ("04.07.2026 06:30 MESZ", "2026-07-04T06:30:00+02:00"),
        ("2026-07-04 06:30 (Europe/Berlin)", "2026-07-04T06:30:00+02:00"),
        ("1772605800", "2026-03-04T06:30:00+00:00"),
    ],
)
def test_spellings(cell, expected):
    moment = parse_moment(cell, None)
    assert (moment.when.isoformat(), moment.has_time) == (expected, True)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("03/04/2026 06:30", "day or the month first"),
        ("26-03-04", "year or the day"),
        ("4 March", "lacks"),
        ("06:30", "lacks"),
        ("2026-03-04 06:30 CST", "time zone"),
        ("2026-13-04", "not a date"),
        ("31.02.2026", "not a date"),
        ("", "not a date"),
    ],
)
def test_what_is_in_doubt_is_refused(cell, message):
    with pytest.raises(ValueError, match=message):
        parse_moment(cell, None)


@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y"]))
def test_one_day_over_twelve_settles_the_order_of_a_column(when, form):
    cells = [f"{each:{form}}" for each in (when, datetime(2026, 3, 13))]
    moment = parse_moment(cells[0], is_day_first(cells))
    assert (moment.when.date(), moment.has_time) == (when.date(), False)
