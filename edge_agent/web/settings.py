"""The `[web]` table of the config."""

import ipaddress
import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from edge_agent.messages.config_table import ConfigPath, Table


def _host_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,253}", name):
        raise ValueError("must be a host name, without scheme, port or wildcard")
    return name.lower()


class WebSettings(Table):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=1, le=65535)  # None: the first free one from the default
    names: tuple[Annotated[str, AfterValidator(_host_name)], ...] = ()  # by which browsers reach the box
    token_file: ConfigPath | None = None
    cert_file: ConfigPath | None = None
    key_file: ConfigPath | None = None
    commands: bool = True

    @field_validator("host")
    @classmethod
    def _is_an_address(cls, host: str) -> str:
        try:
            return str(ipaddress.ip_address("127.0.0.1" if host == "localhost" else host))
        except ValueError:
            raise ValueError("must be an IP address of this box, or 0.0.0.0 for all of them") from None

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        # Other names on loopback mean that a proxy takes the page off the box.
        if (self.names or not self.is_local) and not self.token_file:
            raise ValueError("a page that is reached from off the box needs token_file")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self

    @property
    def is_local(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback
