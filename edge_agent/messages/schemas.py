"""JSON Schemas and the AsyncAPI document, made from the message types."""

from typing import Any

from edge_agent.messages import topics
from edge_agent.messages.kinds import BY_TOPIC
from edge_agent.messages.reports import StatusMessage
from edge_agent.messages.requests import REQUEST, Reply
from edge_agent.messages.values import Message

_PUBLISHED: dict[str, type[Message]] = {**BY_TOPIC, topics.STATUS: StatusMessage, topics.REPLY: Reply}
_RETAINED = (topics.STATE, topics.ALARM, topics.HEALTH, topics.STATUS)
# Draft 7 is the one that AsyncAPI tools must support.
_DRAFT, _REFERENCE = "http://json-schema.org/draft-07/schema#", "#/definitions/{model}"


def documents() -> dict[str, dict[str, Any]]:
    """By file name. The AsyncAPI document refers to the schemas beside it."""
    schemas = {
        name: kind.model_json_schema(ref_template=_REFERENCE, mode="serialization")
        for name, kind in _PUBLISHED.items()
    }
    command = REQUEST.json_schema(ref_template=_REFERENCE)
    del command["discriminator"]  # OpenAPI's keyword, which AsyncAPI defines otherwise
    schemas[topics.COMMAND] = {"description": "A command to the agent.", **command}
    for schema in schemas.values():
        schema["definitions"] = schema.pop("$defs", {})
    files = {f"{name}.json": {"$schema": _DRAFT, **schema} for name, schema in schemas.items()}
    return {**files, "asyncapi.json": _asyncapi(schemas)}


def _asyncapi(schemas: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "presswear edge agent", "version": "1"},
        "defaultContentType": "application/json",
        "channels": {name: _channel(name, schema["description"]) for name, schema in schemas.items()},
        "operations": {
            name: {
                "action": "send" if name in _PUBLISHED else "receive",
                "channel": {"$ref": f"#/channels/{name}"},
                "bindings": {"mqtt": {"qos": 1, "retain": name in _RETAINED}},
            }
            for name in schemas
        },
    }


def _channel(name: str, description: str) -> dict[str, Any]:
    parameters = {"press": {"description": "`press` in the agent's config."}}
    address = topics.full_topic("{press}", name)
    if name == topics.ALARM:
        address += "/{name}"
        parameters["name"] = {"description": "The alarm's name."}
    payload = {
        "schemaFormat": "application/schema+json;version=draft-07",
        "schema": {"$ref": f"./{name}.json"},
    }
    return {
        "address": address,
        "description": description,
        "parameters": parameters,
        "messages": {name: {"payload": payload}},
    }
