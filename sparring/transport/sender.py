"""The sending end of a hop: one parcel at a time, until it is stored."""

import itertools
import logging
import threading
from abc import abstractmethod

import grpc

from sparring.transport.core import PATIENCE_S, Clock, Core
from sparring.transport.meter import Meter
from sparring.transport.outbox import Outbox
from sparring.transport.rpc import Client
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Peer
from sparring.transport.wire.samples_pb2 import Parcel
from sparring.transport.wire.samples_pb2_grpc import IntakeStub

log = logging.getLogger(__name__)
_SEND_TIMEOUT_S = 5.0
_SLOWEST_BYTES_PER_S = 1e6
_RETRY_S = 0.05


class SendingCore(Core):
    def __init__(self, job: Job, meter: Meter, clock: Clock) -> None:
        super().__init__(job, meter)
        self.outbox = Outbox(self.flow, clock)
        self.receiver = Peer()

    def follow(self, assignment: Assignment) -> None:
        self.outbox.parcel_rows = assignment.parcel_rows
        self.receiver = assignment.send_to

    @abstractmethod
    def outgoing(self, timeout_s: float) -> Parcel | None:
        """The next parcel. Whoever takes it counts its steps as sent or dropped."""


class Sender:
    def __init__(self, member_id: str, token: str) -> None:
        self._member_id, self._token = member_id, token
        self._sequence = itertools.count(1)
        self._client: Client | None = None

    def run(self, core: SendingCore, done: threading.Event) -> None:
        while not done.is_set():
            if parcel := core.outgoing(PATIENCE_S):
                parcel.run_id, parcel.sender = core.job.run_id, self._member_id
                parcel.sequence = next(self._sequence)
                self._deliver(parcel, core, done)

    def _deliver(self, parcel: Parcel, core: SendingCore, done: threading.Event) -> None:
        # After a failed call nobody knows whether the parcel was stored. Only its receiver can tell, so it
        # may go to no other: a step that is lost costs less than one that is trained on twice.
        in_doubt = False
        while not done.is_set():
            receiver = core.receiver
            if in_doubt and receiver.id != parcel.receiver:
                break
            try:
                if receiver.id and self._send(parcel, receiver):
                    core.meter.add(steps_sent=parcel.steps, bytes_sent=len(parcel.payload))
                    return
            except grpc.RpcError as error:
                if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                    log.warning("%s refused a parcel: %s", receiver.id, error.details())
                    core.meter.drop("refused", parcel.steps)
                    return
                in_doubt = True
            done.wait(_RETRY_S)
        if in_doubt:
            core.meter.add(steps_sent=parcel.steps, steps_in_doubt=parcel.steps)
        else:
            core.meter.drop("shutdown", parcel.steps)

    def _send(self, parcel: Parcel, receiver: Peer) -> bool:
        if self._client is None or self._client.address != receiver.address:
            if self._client:
                self._client.close()
            self._client = Client(receiver.address, self._token)
            self._stub = IntakeStub(self._client.channel)
        parcel.receiver = receiver.id
        timeout_s = _SEND_TIMEOUT_S + len(parcel.payload) / _SLOWEST_BYTES_PER_S
        return self._stub.Send(parcel, timeout=timeout_s, metadata=self._client.auth).stored
