"""The password and the certificates. Both are read for each connection, so renewing them needs no restart."""

import os
import ssl
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.mqtt.settings import MqttSettings

_LONGEST_PASSWORD_BYTES = 65_535  # MQTT's limit


def read_password(settings: MqttSettings) -> str | None:
    key, path = "password_file", settings.password_file
    if settings.password_credential:
        if not (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
            raise InputError("mqtt.password_credential: systemd passed no credentials. Set LoadCredential=.")
        key, path = "password_credential", Path(folder, settings.password_credential)
    if path is None:
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            password = file.readline(_LONGEST_PASSWORD_BYTES + 1).rstrip("\n")
    except OSError as error:
        raise InputError(f"mqtt.{key}: the file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"mqtt.{key}: the file is not UTF-8 text.") from None
    if not 0 < len(password.encode()) <= _LONGEST_PASSWORD_BYTES:
        raise InputError(f"mqtt.{key}: the file's first line must be the password.")
    return password


def tls_context(settings: MqttSettings) -> ssl.SSLContext | None:
    """Always verifies the broker's certificate and name."""
    if not settings.tls:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise InputError(f"mqtt.ca_file: {settings.ca_file} cannot be used: {error.strerror}.") from None
    try:
        if settings.cert_file:
            # An empty pass phrase makes an encrypted key fail, where OpenSSL would ask at the terminal.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise InputError(
            f"mqtt.cert_file and key_file must be a PEM certificate and its plain key: {error.strerror}."
        ) from None
    return context
