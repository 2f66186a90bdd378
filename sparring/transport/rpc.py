"""gRPC servers and channels, with the run's token and options that suit a training run."""

import ipaddress
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health_pb2_grpc

from sparring.data.limits import MAX_CALLS, MAX_MESSAGE_BYTES, MAX_REPLY_BYTES
from sparring.errors import InputError
from sparring.transport.credentials import TLS_NAME, Credentials
from sparring.transport.gate import Gate, authorization
from sparring.transport.health import Health
from sparring.transport.meter import Meter

_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),  # Retries are ours, and gRPC's would keep a copy of every message.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # A machine that vanishes closes no connection, and every later call would wait on the dead one.
    ("grpc.keepalive_time_ms", 4000),
    ("grpc.keepalive_timeout_ms", 4000),
    ("grpc.http2.ping_timeout_ms", 4000),
    ("grpc.http2.max_pings_without_data", 0),
]
_SERVER_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two runs could share a port unawares.
    ("grpc.http2.max_ping_strikes", 0),
    # Frees the connections of machines that have vanished.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_permit_without_calls", 1),
]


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

    def __init__(self, address: str, credentials: Credentials) -> None:
        self.address = address
        if trusted := credentials.for_channel():
            options = [*_CHANNEL_OPTIONS, ("grpc.ssl_target_name_override", TLS_NAME)]
            self.channel = grpc.secure_channel(address, trusted, options)
        else:
            self.channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self.auth = (("authorization", authorization(credentials.token)),)

    def close(self) -> None:
        self.channel.close()


class Server:
    """Listens at once. Add servicers to `grpc`, then `start`."""

    def __init__(
        self, listen: str, credentials: Credentials, meter: Meter, max_bytes: int = MAX_MESSAGE_BYTES
    ) -> None:
        self.host = host_of(listen)
        if not credentials.token and not is_loopback(self.host):
            raise InputError(f"refusing to listen on {listen} without a token: set SPARRING_TOKEN")
        certificate = credentials.for_server()
        self.grpc = grpc.server(
            # Calls that wait for room or weights each hold a thread. Threads are made only as needed.
            ThreadPoolExecutor(MAX_CALLS),
            interceptors=[Gate(credentials.token, meter)],
            options=[*_SERVER_OPTIONS, ("grpc.max_receive_message_length", max_bytes)],
            maximum_concurrent_rpcs=MAX_CALLS,
        )
        self.health = Health()
        health_pb2_grpc.add_HealthServicer_to_server(self.health, self.grpc)
        try:
            if certificate:
                self.port = self.grpc.add_secure_port(listen, certificate)
            else:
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
