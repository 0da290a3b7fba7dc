"""The LabAmp's REST calls. Each reply is checked against the fields that are used."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from edge_agent.acquisition.driver import SILENCE_S, DeviceFault

LARGEST_REPLY_BYTES = 1 << 20


class Refusal(DeviceFault):
    """The device understood a call and said no."""


class Reply(BaseModel):
    result: int = 0  # the reference's examples for param/get leave it out


class Parameter(BaseModel):
    name: str
    value: str


class Parameters(Reply):
    params: list[Parameter]


class Client(Reply):
    id: str = Field(alias="clientId")


class OpenStream(Reply):
    id: int = Field(alias="streamId")
    port: int = Field(ge=1, le=65_535)


class StreamedSignal(BaseModel):
    source: str
    unit: str
    offset: int
    data_type: str = Field(alias="dataType")


class Provider(BaseModel):
    sample_rate_hz: float = Field(alias="samplingRate")
    signals: list[StreamedSignal]


class Metadata(Reply):
    provider: Provider = Field(
        validation_alias=AliasChoices(  # the reference shows both
            AliasPath("metadata", "signalProvider"), AliasPath("metadata", "measurement", "signalProvider")
        )
    )


R = TypeVar("R", bound=Reply)


class Rest:
    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port

    def ask(self, kind: type[R], path: str, **body: object) -> R:
        try:
            with closing(HTTPConnection(self._host, self._port, timeout=SILENCE_S)) as connection:
                payload = json.dumps(body) if body else None
                connection.request("POST", f"/api/{path}", payload, {"Content-Type": "application/json"})
                response = connection.getresponse()
                content = response.read(LARGEST_REPLY_BYTES)
            if response.status in (401, 403):
                raise DeviceFault("no_access", "The LabAmp asks for a login, which is not supported.")
            if response.status != 200 or Reply.model_validate_json(content).result:
                reason = f"HTTP {response.status}, {content[:200].decode(errors='replace')!r}"
                raise Refusal("wrong_setup", f"The LabAmp refuses {path}: {reason}.")
            return kind.model_validate_json(content)
        except ConnectionError:
            raise  # a hang-up is an HTTPException too, but says nothing of what the device is
        except (HTTPException, ValidationError):
            raise DeviceFault(
                "wrong_device", f"{self._host} does not answer {path} as a LabAmp does."
            ) from None

    def do(self, path: str, **body: object) -> None:
        self.ask(Reply, path, **body)

    def set(self, name: str, value: int) -> None:
        self.do("param/set", params=[{"name": name, "value": str(value)}])

    def get(self, name: str) -> str:
        parameters = self.ask(Parameters, "param/get", params=[name]).params
        if len(parameters) != 1:
            raise DeviceFault("wrong_device", f"{self._host} has no parameter {name}.")
        return parameters[0].value
