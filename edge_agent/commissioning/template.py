"""Writes a first config."""

import json
import tomllib
from pathlib import Path

from edge_agent.cameras.base import camera_class
from edge_agent.commissioning.layout import unit_state_dir
from edge_agent.errors import InputError
from edge_agent.service.config import parse_config
from edge_agent.sources.base import source_class

_FIRST_CAMERA = "folder"
_TEMPLATE = """\
# presswear's config for one press. Relative paths start at this file. Test it with `edge-agent check`.
press = {press}  # its name in the topics; no other box may have it
state_dir = {state_dir}  # wear and unsent messages, on a local disk
# model = "bundle"  # or use `edge-agent bundle install`; without a bundle there is only a wear index
# tool = "die-12"  # mounted at the very first start; later, use `edge-agent mount`
# new_tool = true  # that tool is freshly ground

{source}
{camera}
[mqtt]
url = {broker}  # mqtts://HOST for TLS
# ca_file = "plant-ca.crt"
# username = {press}
# password_file = "mqtt.password"
# commands = true  # lets the MES mount tools and report regrinds

# [tools.die-12]  # a tool's own bundle and limits, which `edge-agent reload` loads
# model = "bundles/die-12"
# wear_limit = 180  # in the bundle's unit
"""


def write_first_config(path: Path, kind: str, press: str | None, broker: str) -> None:
    if (source := source_class(kind).EXAMPLE) is None:
        raise InputError(f"The source {kind} comes with no example. Its maker's docs name its keys.")
    values = {
        "press": press if press is not None else "press-1" if path.stem == "agent" else path.stem,
        "state_dir": str(unit_state_dir(path) or ("state" if path.stem == "agent" else f"{path.stem}-state")),
        "broker": broker,
    }
    if not all(value.isprintable() for value in values.values()):
        raise InputError("The file's name, the press and the broker must be printable text.")
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    camera = "".join(f"# {line}\n" for line in camera_class(_FIRST_CAMERA).EXAMPLE.splitlines())
    text = _TEMPLATE.format(source=source, camera=camera, **quoted)
    parse_config(tomllib.loads(text), path.parent)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} exists already, and is left as it is.") from None
    path.chmod(0o644)  # the agent's user must read it, and it can hold no secret
