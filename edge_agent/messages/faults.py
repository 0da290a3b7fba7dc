"""pydantic's findings as a short text that names each key and repeats no value, which might be a secret."""

from pydantic import ValidationError

_MOST_FAULTS = 5
_LONGEST_FAULT = 300
_WORDING = {"extra_forbidden": "unknown key", "missing": "required"}


def name_faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors(include_url=False, include_input=False)[:_MOST_FAULTS]:
        key = ".".join(str(part) for part in fault["loc"])
        reason = _WORDING.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        text = f"{key}: {reason}" if key else reason
        faults.append("".join(c if c.isprintable() else "?" for c in text[:_LONGEST_FAULT]))
    return "; ".join(faults)
