"""gRPC servers and channels, with the run's token and options that suit a training run."""

import hmac
import ipaddress
import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc

from sparring.data.limits import MAX_PARCEL_BYTES
from sparring.errors import InputError

# Calls that wait for room or weights each hold a thread. Threads are made only as needed.
_MAX_CALLS = 512
_SIZES = [
    ("grpc.max_receive_message_length", MAX_PARCEL_BYTES + (4 << 20)),
    ("grpc.max_send_message_length", -1),
]
_CHANNEL_OPTIONS = [
    *_SIZES,
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),  # Retries are ours, and gRPC's would keep a copy of every message.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
]


def environment_token() -> str:
    # Stripped, since a token read from a file ends in a newline.
    token = os.environ.get("SPARRING_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError("SPARRING_TOKEN must be printable ASCII")
    return token


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"{address!r} is not an address: write HOST:PORT or unix:PATH")
    return host.strip("[]"), int(port)


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def host_of(address: str) -> str:
    return "127.0.0.1" if address.startswith("unix:") else split_address(address)[0]


def own_host_towards(address: str) -> str:
    """This machine's address on the route to another. It sends nothing; OSError if there is no route yet."""
    candidates = socket.getaddrinfo(host_of(address), 1, type=socket.SOCK_DGRAM)
    family, kind, _, _, target = min(candidates, key=lambda candidate: candidate[0] != socket.AF_INET)
    with socket.socket(family, kind) as probe:
        probe.connect(target)
        return str(probe.getsockname()[0])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Client:
    """Calls one peer. Pass `auth` as the metadata of every call."""

    def __init__(self, address: str, token: str) -> None:
        self.address = address
        self.channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self.auth = (("authorization", f"Bearer {token}".rstrip()),)

    def close(self) -> None:
        self.channel.close()


class _TokenCheck(grpc.ServerInterceptor):
    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".rstrip().encode()
        # A streaming handler runs without first reading the request, so a stranger's is never parsed.
        self._refusal: Any = grpc.stream_unary_rpc_method_handler(
            lambda _, context: context.abort(grpc.StatusCode.UNAUTHENTICATED, "wrong or missing token")
        )

    def intercept_service(self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails) -> Any:
        given = str(dict(details.invocation_metadata).get("authorization", ""))
        if details.method.startswith("/grpc.health.") or hmac.compare_digest(given.encode(), self._expected):
            return continuation(details)
        return self._refusal


class Server:
    """Listens at once. Add servicers to `grpc`, then `start`."""

    def __init__(self, listen: str, token: str) -> None:
        self.host = host_of(listen)
        if not token and not is_loopback(self.host):
            raise InputError(f"refusing to listen on {listen} without a token: set SPARRING_TOKEN")
        self.grpc = grpc.server(
            ThreadPoolExecutor(_MAX_CALLS),
            interceptors=[_TokenCheck(token)],
            options=[*_SIZES, ("grpc.so_reuseport", 0)],  # Or two runs could share a port unawares.
        )
        # Serving means alive. An AI server whose games stall exits by itself.
        health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), self.grpc)
        try:
            self.port = self.grpc.add_insecure_port(listen)
        except RuntimeError:
            raise InputError(f"cannot listen on {listen}: it is in use, or is not this machine's") from None
        self._listen = listen

    def reachable_host(self, own_host: str = "127.0.0.1") -> str:
        """`own_host` stands in when it listens on every interface."""
        return own_host if self.host in ("0.0.0.0", "::") else self.host

    def address(self, own_host: str = "127.0.0.1") -> str:
        if self._listen.startswith("unix:"):
            return self._listen
        return join_address(self.reachable_host(own_host), self.port)

    def start(self) -> None:
        self.grpc.start()

    def close(self) -> None:
        self.grpc.stop(grace=1).wait()
