"""What admits a process to a run: the token, and the certificates if traffic is encrypted."""

import os
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import grpc

from sparring.errors import InputError

# Workers are reached by addresses that nobody knows in advance, so one name stands for them all.
TLS_NAME = "sparring"


@dataclass(frozen=True)
class Credentials:
    token: str
    # Holds ca.crt, and for a service tls.crt and tls.key too: the names in a Kubernetes secret.
    tls: Path | None = None

    def describe(self) -> str:
        """For when nobody answers, which is also how a mismatch looks."""
        return f"over TLS, trusting {self.tls / 'ca.crt'}" if self.tls else "without SPARRING_TLS"

    def for_channel(self) -> grpc.ChannelCredentials | None:
        if self.tls is None:
            return None
        authority = _read(path := self.tls / "ca.crt")
        try:  # gRPC would only fail every handshake.
            ssl.create_default_context(cafile=path)
        except ssl.SSLError:
            raise InputError(f"SPARRING_TLS: {path} holds no certificate in PEM form") from None
        return grpc.ssl_channel_credentials(authority)

    def for_server(self) -> grpc.ServerCredentials | None:
        if self.tls is None:
            return None
        key, certificate = self.tls / "tls.key", self.tls / "tls.crt"
        pair = _read(key), _read(certificate)
        self.for_channel()
        try:
            _shake_hands_with_self(self.tls / "ca.crt", certificate, key)
        except ssl.SSLError as error:
            raise InputError(
                f"SPARRING_TLS: {certificate} must be valid now, name {TLS_NAME!r}, be signed by ca.crt and "
                f"belong to an unencrypted tls.key: {getattr(error, 'verify_message', error.reason or error)}"
            ) from None
        return grpc.ssl_server_credentials([pair])


def _read(path: Path, variable: str = "SPARRING_TLS") -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{variable}: cannot read {path}: {error.strerror}") from None


def _shake_hands_with_self(authority: Path, certificate: Path, key: Path) -> None:
    serving, calling = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    serving.load_cert_chain(certificate, key, password="")
    calling.load_verify_locations(authority)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = calling.wrap_bio(down, up, server_hostname=TLS_NAME)
    for side in (client, serving.wrap_bio(up, down, server_side=True), client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()


def environment_tls() -> Path | None:
    return Path(folder).expanduser().absolute() if (folder := os.environ.get("SPARRING_TLS")) else None


def environment_credentials() -> Credentials:
    token = os.environ.get("SPARRING_TOKEN", "")
    if not token and (file := os.environ.get("SPARRING_TOKEN_FILE")):
        token = _read(Path(file).expanduser(), "SPARRING_TOKEN_FILE").decode("utf-8-sig", "replace")
    token = token.strip()  # One from a file ends in a newline.
    if not (token.isascii() and token.isprintable()):
        raise InputError("SPARRING_TOKEN must be printable ASCII")
    return Credentials(token, environment_tls())
