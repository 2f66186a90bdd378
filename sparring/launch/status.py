"""Asks a run how it is doing."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import grpc

from sparring.errors import InputError
from sparring.launch.reaching import reach
from sparring.transport.credentials import Credentials
from sparring.transport.rpc import Client
from sparring.transport.wire.coordinator_pb2 import Settings, StatusRequest, StopRequest
from sparring.transport.wire.coordinator_pb2_grpc import CoordinatorStub

Status = dict[str, Any]
_TIMEOUT_S, _SET_TIMEOUT_S = 5.0, 60.0


class CoordinatorClient(Client):
    def __init__(self, address: str, credentials: Credentials) -> None:
        super().__init__(address, credentials)
        self._stub = CoordinatorStub(self.channel)

    def status(self) -> Status:
        return dict(
            json.loads(self._stub.GetStatus(StatusRequest(), timeout=_TIMEOUT_S, metadata=self.auth).json)
        )

    def set(self, arguments: list[str]) -> list[str]:
        try:
            reply = self._stub.Set(Settings(arguments=arguments), timeout=_SET_TIMEOUT_S, metadata=self.auth)
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                raise InputError(error.details()) from None
            raise
        return list(reply.arguments)

    def stop(self, failure: str) -> Status:
        reply = self._stub.Stop(StopRequest(failure=failure), timeout=_TIMEOUT_S, metadata=self.auth)
        return dict(json.loads(reply.json))


def status(run: str | os.PathLike[str]) -> Status:
    """The status of a run, given its folder, `k8s://NAMESPACE`, or HOST:PORT with SPARRING_TOKEN set."""
    path = Path(run).expanduser()
    if path.exists() or ":" not in str(run):
        return _of_folder(path)
    with reach(str(run)) as target:
        return _ask(*target)


def _of_folder(path: Path) -> Status:
    # Imported here: the launcher uses this module too, and starts the services sooner without pydantic.
    from sparring.runs.folder import RunFolder
    from sparring.runs.metrics_log import last_line
    from sparring.runs.summary import describe_run

    folder = RunFolder(path)
    if not folder.holds_run():
        raise InputError(f"{path} is not a run folder")
    if live := folder.live_address():
        with suppress(InputError, grpc.RpcError):  # The coordinator may be just going, or frozen.
            return _ask(live[0], Credentials(*live[1:]))
    progress = folder.read_progress()
    summary = describe_run(folder.read_config(), progress, last_line(folder.metrics_file))
    summary["state"] = folder.state_of(progress)
    return summary | {"notices": ["the coordinator does not answer"] if live else [], "members": []}


def _ask(address: str, credentials: Credentials) -> Status:
    with closing(CoordinatorClient(address, credentials)) as client:
        return client.status()
