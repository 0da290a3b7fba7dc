"""The `[mqtt]` table of the config."""

import ipaddress
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from edge_agent.messages.config_table import ConfigPath, Table
from edge_agent.messages.topics import Level
from edge_agent.messages.values import Name

_PORTS = {"mqtt": 1883, "mqtts": 8883}


def _no_wildcard(name: str) -> str:
    if set(name) & set("+/#"):
        raise ValueError("must not hold '+', '/' or '#'")
    return name


SparkplugId = Annotated[Name, AfterValidator(_no_wildcard)]


class SparkplugSettings(Table):
    group: SparkplugId
    node: SparkplugId | None = None  # the press's name if left out
    primary_host: SparkplugId | None = None


class MqttSettings(Table):
    url: str
    version: Literal["5", "3.1.1"] = "5"
    client_id: Name | None = None
    username: Name | None = None
    password_file: ConfigPath | None = None
    password_credential: Level | None = None  # the id in systemd's LoadCredential=
    allow_unencrypted_password: bool = False
    ca_file: ConfigPath | None = None
    cert_file: ConfigPath | None = None
    key_file: ConfigPath | None = None
    commands: bool = False
    timeout_s: float = Field(default=10.0, ge=0.5, le=600)
    overlap_s: float = Field(default=3.0, ge=0, le=3600)
    max_messages_per_s: int = Field(default=5000, ge=1)
    sparkplug: SparkplugSettings | None = None

    @field_validator("url")
    @classmethod
    def _is_a_broker(cls, url: str) -> str:
        if "@" in url:
            raise ValueError("must not hold a user or password; use username and password_file")
        try:
            parts = urlsplit(url)
            valid = parts.scheme in _PORTS and parts.port != 0 and (parts.hostname or "").encode("idna")
        except ValueError:
            valid = False
        if not valid or parts.path.strip("/") or parts.query or parts.fragment or " " in url:
            raise ValueError("must be mqtt://HOST[:PORT], or mqtts://HOST[:PORT] for TLS")
        return url

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        has_password = self.password_file or self.password_credential
        if self.password_file and self.password_credential:
            raise ValueError("give password_file or password_credential, not both")
        if has_password and not self.username:
            raise ValueError("a password needs a username")
        if has_password and not (self.tls or self._is_local or self.allow_unencrypted_password):
            raise ValueError(
                "the password would cross the network unencrypted; "
                "use an mqtts:// url, or set allow_unencrypted_password = true"
            )
        if (self.ca_file or self.cert_file or self.key_file) and not self.tls:
            raise ValueError("ca_file, cert_file and key_file need an mqtts:// url")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme == "mqtts"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        parts = urlsplit(self.url)
        return parts.port or _PORTS[parts.scheme]

    @property
    def _is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"
