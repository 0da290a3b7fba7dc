"""Passes a button's command to the pipeline, and its reply back."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

from edge_agent.errors import InputError
from edge_agent.messages import requests
from edge_agent.service.control import Submit
from edge_agent.web.view import View

PATIENCE_S = 10.0
_JSON = "application/json"


async def pass_on(request: Request, view: View, submit: Submit) -> Response:
    # No form can send this type, and a script of another site must ask first, which is never granted.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
        return PlainTextResponse(f"A command must be {_JSON}.", 415)
    try:
        payload = _checked(await request.body(), request.query_params.get("press"), view)
    except ClientDisconnect:
        return Response(status_code=400)
    except InputError as error:
        return PlainTextResponse(str(error), 400)
    loop, replies = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def answer(reply: bytes) -> None:
        with suppress(RuntimeError):  # the page has stopped; this is the pipeline's thread
            loop.call_soon_threadsafe(replies.put_nowait, reply)

    submit(payload, answer)
    try:
        reply = await asyncio.wait_for(replies.get(), PATIENCE_S)
    except TimeoutError:
        return PlainTextResponse("The agent has not confirmed it. Sending it again is safe.", 504)
    view.refresh()
    return Response(reply, media_type=_JSON)


def _checked(payload: bytes, press: str | None, view: View) -> bytes:
    if press != view.state.press:  # agents without a set port can swap theirs at a restart
        raise InputError(f"The command is not for this press, which is {view.state.press}.")
    command = requests.parse_request(payload)
    if not isinstance(command, requests.Mount | requests.ToolRequest):
        raise InputError(f"The page does not take the command {command.command}.")
    if view.health().clock == "unset":  # the agent would refuse any command that expires
        return payload
    # So that a pipeline which was stuck does not apply it long after the operator has given up.
    expires = datetime.now(UTC) + timedelta(seconds=PATIENCE_S)
    return command.model_copy(update={"expires": expires}).encode()
