"""The page's listening socket."""

import errno
import ipaddress
import socket
from contextlib import suppress
from typing import Any

from edge_agent.errors import InputError
from edge_agent.web.settings import WebSettings

DEFAULT_PORTS = range(8470, 8570)
MOST_CONNECTIONS = 64
BACKLOG = 32


class Port(socket.socket):
    """Counts connections as they are accepted, since the server sees none before its TLS handshake."""

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(fileno=listening.detach())
        self._connections: list[socket.socket] = []

    def accept(self) -> tuple[socket.socket, Any]:
        """The oldest makes room, so that clients which never finish cannot keep others out."""
        connection, address = super().accept()
        self.hang_up(keep=MOST_CONNECTIONS - 1)
        self._connections.append(connection)
        return connection, address

    def hang_up(self, keep: int = 0) -> None:
        self._connections = [each for each in self._connections if each.fileno() >= 0]
        while len(self._connections) > keep:
            with suppress(OSError):  # the client was quicker
                self._connections.pop(0).shutdown(socket.SHUT_RDWR)


def listen(settings: WebSettings) -> Port:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    both_families = settings.host == "::" and socket.has_dualstack_ipv6()
    for number in [settings.port] if settings.port else DEFAULT_PORTS:
        address = settings.host, number
        try:
            return Port(
                socket.create_server(address, family=family, backlog=BACKLOG, dualstack_ipv6=both_families)
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                reason = str(error.strerror).partition(" (while")[0]
                raise InputError(
                    f"The page cannot listen on {settings.host} port {number}: {reason}."
                ) from None
    taken = f"port {settings.port} is" if settings.port else f"all ports from {DEFAULT_PORTS[0]} on are"
    raise InputError(f"The page cannot listen, since {taken} taken on {settings.host}.")


def url_of(settings: WebSettings, port: Port) -> str:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    if settings.names and not settings.is_local:
        host = settings.names[0]
    elif ipaddress.ip_address(settings.host).is_unspecified:
        host = socket.gethostname()
    return f"{'https' if settings.cert_file else 'http'}://{host}:{port.getsockname()[1]}/"
