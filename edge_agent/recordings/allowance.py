"""The bytes that may be written, so that a day's stay within a bound however fast the press runs."""

from collections.abc import Iterable

_DAY_S = 86_400
_SAVED_SHARE = 0.25  # of a day's bytes can be spent at once; the rest comes in evenly
_THRIFTY_BELOW = 0.75  # of the savings
_WIDEST_STEP = 0.25  # of a life's strokes so far
_DEEPEST_DEBT = 0.02  # ten minutes. Files that were copied here look as if all were just written


class Allowance:
    def __init__(self, daily_bytes: float, now_s: float, share_left: float = 1.0) -> None:
        self._most = _SAVED_SHARE * daily_bytes
        self._left, self._at_s = share_left * self._most, now_s
        self._bytes_per_s = (1 - _SAVED_SHARE) * daily_bytes / _DAY_S

    def share_left(self, now_s: float) -> float:
        """Any is enough for the next file, whose size is only known once it is made."""
        self.spend(0, now_s)
        return self._left / self._most

    def spacing(self, age: int, now_s: float) -> float:
        """Widens as the savings run down, or a short life would spend them all on its first strokes."""
        return _WIDEST_STEP * age * max(0.0, 1 - self.share_left(now_s) / _THRIFTY_BELOW)

    def spend(self, size_bytes: int, now_s: float) -> None:
        earned = max(0.0, now_s - self._at_s) * self._bytes_per_s
        self._left, self._at_s = min(self._most, self._left + earned) - size_bytes, now_s


def share_left_after(written: Iterable[tuple[float, int]], daily_bytes: float, now_s: float) -> float:
    """`written` has the time and size of each file, oldest first."""
    allowance = Allowance(daily_bytes, now_s)
    for time_s, size_bytes in written:
        allowance.spend(size_bytes, time_s)
    return max(-_DEEPEST_DEBT, allowance.share_left(now_s))
