"""An MQTT 3.1.1 broker on loopback, in a process of its own so that it takes no time from the agent."""

import asyncio
import logging
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from edge_agent.errors import InputError


@contextmanager
def embedded_broker() -> Iterator[str]:
    """Yields its URL. It ends when its standard input closes, so it cannot outlive the demo."""
    command = [sys.executable, "-P", "-W", "ignore", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True) as process:
        try:
            if not (url := process.stdout and process.stdout.readline().strip()):
                raise InputError("The embedded broker did not start. Name another with --broker.")
            yield url
        finally:
            process.kill()


async def _serve() -> None:
    from amqtt.broker import Broker

    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    plugins = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
    await Broker({"listeners": {"default": {"type": "tcp", "bind": address}}, "plugins": plugins}).start()
    print(f"mqtt://{address}", flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    asyncio.run(_serve())
