"""The part of Sparkplug B's protobuf payload that an edge node needs, described at run time."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

REBIRTH = "Node Control/Rebirth"
Value: TypeAlias = bool | int | float | str | None


class Datatype(IntEnum):
    INT64 = 4
    DOUBLE = 10
    BOOLEAN = 11
    STRING = 12
    DATETIME = 13


class Metric(NamedTuple):
    name: str
    datatype: Datatype
    value: Value
    time_ms: int


_VALUE_FIELDS = {
    Datatype.INT64: "long_value",
    Datatype.DOUBLE: "double_value",
    Datatype.BOOLEAN: "boolean_value",
    Datatype.STRING: "string_value",
    Datatype.DATETIME: "long_value",
}
_FIELDS = {
    "Metric": {
        "name": (1, "STRING"),
        "timestamp": (3, "UINT64"),
        "datatype": (4, "UINT32"),
        "is_historical": (5, "BOOL"),
        "is_null": (7, "BOOL"),
        "long_value": (11, "UINT64"),
        "double_value": (13, "DOUBLE"),
        "boolean_value": (14, "BOOL"),
        "string_value": (15, "STRING"),
    },
    "Payload": {"timestamp": (1, "UINT64"), "seq": (3, "UINT64")},
}


def _payload_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug_b.proto", syntax="proto2")
    for message_name, fields in _FIELDS.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            message.field.add(name=name, number=number, type=f"TYPE_{kind}", label="LABEL_OPTIONAL")
    message.field.add(
        name="metrics", number=2, type="TYPE_MESSAGE", type_name="Metric", label="LABEL_REPEATED"
    )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Payload"))


_Payload = _payload_class()


def encode(metrics: Iterable[Metric], time_ms: int, seq: int | None, *, historical: bool = False) -> bytes:
    payload = _Payload(timestamp=time_ms, seq=seq)
    for name, datatype, value, metric_ms in metrics:
        metric = payload.metrics.add(name=name, timestamp=metric_ms, datatype=datatype)
        if historical:
            metric.is_historical = True
        if value is None:
            metric.is_null = True
        else:
            setattr(metric, _VALUE_FIELDS[datatype], value % 2**64 if type(value) is int else value)
    encoded: bytes = payload.SerializeToString()
    return encoded


def asks_for_rebirth(payload: bytes) -> bool:
    try:
        return any(
            metric.name == REBIRTH and metric.boolean_value for metric in _Payload.FromString(payload).metrics
        )
    except DecodeError:
        return False
