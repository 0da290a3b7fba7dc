"""Checks each command, applies it once, and logs it."""

import hashlib
import json
import logging

from edge_agent.errors import InputError
from edge_agent.messages import requests
from edge_agent.messages.requests import Reply, Request
from edge_agent.results import Notice, Result
from edge_agent.service.clock import Clock
from edge_agent.service.health import LATCHED_ALARMS, Health
from edge_agent.service.inbox import Reloaded
from edge_agent.service.outlet import Outlet
from edge_agent.service.press import Press
from edge_agent.store.database import DiskError
from edge_agent.store.store import Store

RELOAD_REFUSED = "reload_refused"
_APPLIED = "request/"
_REMEMBERED_IDS = 100_000
_APPLIED_BETWEEN_SWEEPS = 1000


class Desk:
    def __init__(self, press: Press, outlet: Outlet, health: Health, store: Store, clock: Clock) -> None:
        self._press, self._outlet, self._health, self._store, self._clock = (
            press,
            outlet,
            health,
            store,
            clock,
        )
        self._applied = 0

    def handle(self, payload: bytes, via: str, *, retained: bool) -> Reply:
        """Only stages its changes. The caller holds the reply back until they are on disk."""
        request = None
        try:
            request = requests.parse_request(payload)
            if retained:
                raise InputError("A retained command is never applied. Clear it, and send it without retain.")
            if isinstance(request, requests.Status):
                return Reply(id=request.id, ok=True, message="Running.", status=self._overview())
            digest = hashlib.sha256(request.model_dump_json(exclude={"expires"}).encode()).hexdigest()[:16]
            reply = self._earlier_reply(request.id, digest) or self._apply_once(request, digest)
        except (InputError, DiskError) as error:
            reply = Reply(id=request.id if request else requests.id_of(payload), ok=False, message=str(error))
        command = request.command if request else None
        outcome = "repeated" if reply.repeated else "applied" if reply.ok else "refused"
        ending = "." if reply.ok else f": {reply.message}"
        self._outlet.event(
            "command",
            f"Command {command or '?'} (id {reply.id}, {via}) {outcome}{ending}",
            {"id": reply.id, "command": command, "via": via, "outcome": outcome},
            level=logging.INFO if reply.ok else logging.WARNING,
        )
        return reply

    def finish_reload(self, reloaded: Reloaded) -> Reply:
        request_id = requests.id_of(reloaded.order.payload)
        # An alarm, since a signal has no answer, and the next start would meet the same fault.
        self._outlet.set_own_alarm(RELOAD_REFUSED, None if reloaded.setups else reloaded.note)
        if reloaded.setups is None:
            return Reply(id=request_id, ok=False, message=reloaded.note)
        before = self._outlet.state()
        self._press.adopt(reloaded.setups)
        state = self._outlet.state()
        bundle = f"bundle {state.model}" if state.model else "no bundle"
        is_lost = (
            state.model and before.wear.value is not None and state.wear.quantity != before.wear.quantity
        )
        lost = " It measures another quantity, so the wear is kept aside for a rollback." if is_lost else ""
        message = f"Reloaded. Tool {state.tool} runs with {bundle}.{lost} {reloaded.note}".rstrip()
        self._outlet.event("reloaded", message, {"model": state.model, "before": before.model})
        return Reply(id=request_id, ok=True, message=message)

    def _earlier_reply(self, request_id: str, digest: str) -> Reply | None:
        if (stored := self._store.get(_APPLIED + request_id)) is None:
            return None
        earlier_digest, message = json.loads(stored)
        if earlier_digest != digest:
            raise InputError("This id was used for another command. Give each command its own.")
        return Reply(id=request_id, ok=True, message=message, repeated=True)

    def _apply_once(self, request: Request, digest: str) -> Reply:
        if request.expires:
            if self._clock.condition == "unset":
                raise InputError(
                    "The agent's clock is not set, so it cannot tell whether the command expired."
                )
            if request.expires.timestamp() < self._clock.wall():
                raise InputError(f"The command expired at {request.expires.isoformat()}.")
        if isinstance(request, requests.ExportTool):
            export = self._press.export(request.tool)
            return Reply(id=request.id, ok=True, message=f"Tool {export.tool} is exported.", export=export)
        results = self._apply(request)
        self._outlet.emit(results)
        self._outlet.follow_tool()
        message = " ".join(result.message for result in results if isinstance(result, Notice)) or "Done."
        if self._applied % _APPLIED_BETWEEN_SWEEPS == 0:
            self._store.forget_oldest(_APPLIED, _REMEMBERED_IDS)
        self._applied += 1
        self._store.put(_APPLIED + request.id, json.dumps([digest, message]).encode())
        return Reply(id=request.id, ok=True, message=message)

    def _apply(self, request: Request) -> list[Result]:
        assert not isinstance(request, requests.Status | requests.ExportTool)
        if isinstance(request, requests.Mount):
            return self._press.mount(request)
        if isinstance(request, requests.ImportTool):
            return self._press.take_over(request)
        if request.tool not in (None, mounted := self._press.mounted.state.name):
            raise InputError(f"The command is for tool {request.tool}, but {mounted} is mounted.")
        if isinstance(request, requests.Resend):
            first, last = self._store.send_again(request.topic, request.first, request.last)
            message = f"Sending {request.topic} messages {first} to {last} again."
            return [Notice("resend", message, self._clock.now(), {"first": first, "last": last})]
        if isinstance(request, requests.Acknowledge):
            alarm = self._outlet.alarms.get(request.alarm)
            if alarm and alarm.tool is None:
                self._outlet.acknowledge_own_alarm(alarm.name, ends_it=alarm.name in LATCHED_ALARMS)
                return []
        return self._press.apply(request)

    def _overview(self) -> requests.Overview:
        alarms = tuple(alarm for alarm in self._outlet.alarms.values() if alarm.active)
        return requests.Overview(state=self._outlet.state(), health=self._health.message(), alarms=alarms)
