"""Dataclasses to plain data and back: a JSON document, with its arrays kept beside it by name."""

from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar, cast

from pydantic import (
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
)

from edge_agent.errors import InputError
from edge_agent.types import Floats

Document: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, Floats]
T = TypeVar("T")


def _set_aside(array: Floats, info: SerializationInfo[Arrays]) -> str:
    name = f"a{len(info.context)}"
    info.context[name] = array
    return name


def _fetch(name: object, info: ValidationInfo[Arrays]) -> Floats:
    if not isinstance(name, str) or name not in info.context:
        raise ValueError(f"the array {name!r} is missing")
    return info.context[name]


Array: TypeAlias = Annotated[Floats, PlainValidator(_fetch), PlainSerializer(_set_aside)]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_plain(value: object, version: int) -> tuple[Document, Arrays]:
    arrays: Arrays = {}
    document = _adapter(cast(Any, type(value))).dump_python(value, mode="json", context=arrays)
    return {"format": version, **document}, arrays


def check_format(document: object, version: int, what: str) -> None:
    """Refuses a document that has no format version, or a newer one than `version`."""
    found = document.get("format") if isinstance(document, dict) else None
    if not isinstance(found, int):
        raise InputError(f"{what} has no format version.")
    if found > version:
        raise InputError(f"{what} has format {found}, but this presswear reads up to {version}. Upgrade it.")


def from_plain(kind: type[T], document: Document, arrays: Arrays, version: int, what: str) -> T:
    check_format(document, version, what)
    try:
        value: T = _adapter(cast(Any, kind)).validate_python(document, context=arrays)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{what} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from None
    return value
