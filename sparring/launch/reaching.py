"""Reaches a coordinator by the ADDRESS that a user gave, and turns its silence into a message."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import grpc

from sparring.cluster import kubectl
from sparring.errors import InputError
from sparring.transport.credentials import Credentials, environment_credentials, environment_tls
from sparring.transport.rpc import host_of

_CLUSTER = "k8s://"


@contextmanager
def reach(address: str) -> Iterator[tuple[str, Credentials]]:
    """Where to call, and with what."""
    with ExitStack() as stack:
        if address.startswith(_CLUSTER):
            namespace = address.removeprefix(_CLUSTER).rstrip("/")
            credentials = Credentials(kubectl.read_token(namespace), environment_tls())
            target = stack.enter_context(kubectl.forward(namespace))
        else:
            host_of(address)  # Refuses what is no address.
            target, credentials = address, environment_credentials()
        with explaining(address, credentials):
            yield target, credentials


@contextmanager
def explaining(address: str, credentials: Credentials) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        if error.code() is grpc.StatusCode.UNAUTHENTICATED:
            raise InputError(f"the coordinator at {address} refused SPARRING_TOKEN") from None
        raise InputError(f"no coordinator answers at {address} ({credentials.describe()})") from None
