"""One line of the check."""

from typing import Literal, NamedTuple


class Line(NamedTuple):
    verdict: Literal["ok", "warn", "FAIL", "skip"]
    subject: str
    finding: str
    fix: str | None = None

    def __str__(self) -> str:
        head = f"{self.verdict:<5}{self.subject:<9}"
        return f"{head}{self.finding}" + (f"\n{'':<{len(head)}}Fix: {self.fix}" if self.fix else "")


def ok(subject: str, finding: str) -> Line:
    return Line("ok", subject, finding)


def skip(subject: str, finding: str) -> Line:
    return Line("skip", subject, finding)


def warn(subject: str, finding: str, fix: str) -> Line:
    return Line("warn", subject, finding, fix)


def fail(subject: str, finding: str, fix: str) -> Line:
    return Line("FAIL", subject, finding, fix)
