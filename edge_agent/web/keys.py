"""The token and the certificate. Both are read again and again, so renewing them needs no restart."""

import hmac
import re
import ssl
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.web.settings import WebSettings

_SHORTEST_TOKEN, _LONGEST_TOKEN = 16, 256


class Keys:
    def __init__(self, settings: WebSettings) -> None:
        self._settings = settings
        self._token: bytes | None = None
        self._loaded: object = None
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if settings.cert_file else None

    def read(self) -> None:
        """A bad token file lets nobody in. A bad certificate leaves the one before in use."""
        self._token = None
        if self._settings.token_file:
            self._token = _read_token(self._settings.token_file)
        if self.tls and self._settings.cert_file:
            self._read_certificate(self.tls, self._settings.cert_file, self._settings.key_file)

    def admits(self, offered: bytes) -> bool:
        if self._settings.token_file is None:
            return True
        return self._token is not None and hmac.compare_digest(offered, self._token)

    def _read_certificate(self, tls: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
        try:
            changed = [path.stat().st_ctime_ns for path in (certificate, key) if path]
            if changed != self._loaded:
                # A spare one first, since a load that fails halfway would spoil the one in use.
                for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tls):
                    context.load_cert_chain(certificate, key, password="")  # never asks at the terminal
                self._loaded = changed
        except OSError as error:
            raise InputError(
                f"web.cert_file and key_file must be a PEM certificate and its plain key: {error.strerror}."
            ) from None


def _read_token(path: Path) -> bytes:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            token = file.readline(_LONGEST_TOKEN + 1).strip()
    except OSError as error:
        raise InputError(f"web.token_file: the file cannot be read: {error.strerror}.") from None
    if not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},{_LONGEST_TOKEN}}}", token):
        raise InputError(
            f"web.token_file: its first line must be {_SHORTEST_TOKEN} to {_LONGEST_TOKEN} ASCII characters "
            "without spaces, such as `openssl rand -hex 16` prints."
        )
    return token.encode()
