"""The sending end of a hop: a link to each receiver, which holds one parcel until that is stored.

A link takes its next parcel only then, so a receiver without room keeps no other waiting.
"""

import itertools
import logging
import threading
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

import grpc

from sparring.transport.background import Background
from sparring.transport.core import PATIENCE_S, Clock, Core
from sparring.transport.credentials import Credentials
from sparring.transport.member import Grievance, Member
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
        self.receivers: Sequence[Peer] = ()
        self.rerouted = threading.Event()

    def follow(self, assignment: Assignment) -> None:
        self.outbox.parcel_rows = assignment.parcel_rows
        self.receivers = assignment.send_to
        self.rerouted.set()

    def room_at_receivers(self) -> str:
        return "room at " + " or ".join(receiver.id for receiver in self.receivers)

    @abstractmethod
    def outgoing(self, timeout_s: float) -> Parcel | None:
        """The next parcel. Whoever takes it counts its steps as sent or dropped."""


class Sender:
    def __init__(self, member: Member, credentials: Credentials) -> None:
        self._member, self._credentials = member, credentials
        self._sequence = itertools.count(1)
        self._returned: deque[Parcel] = deque()  # By links that were closed.

    def run(self, core: SendingCore, done: threading.Event) -> None:
        links: dict[str, Background] = {}
        while not done.is_set():
            core.rerouted.clear()
            wanted = {receiver.id: receiver for receiver in core.receivers}
            for receiver_id in links.keys() - wanted.keys():
                links[receiver_id].done.set()  # Not awaited: its receiver may be frozen.
            links = {key: link for key, link in links.items() if link.thread.is_alive()}
            for receiver_id in wanted.keys() - links.keys():
                links[receiver_id] = Background(partial(self._run_link, core, wanted[receiver_id]))
            core.rerouted.wait(PATIENCE_S)
        for link in links.values():
            link.done.set()
        for link in links.values():
            link.close()
        while self._returned:
            core.meter.drop("shutdown", self._returned.pop().steps)

    def _run_link(self, core: SendingCore, receiver: Peer, done: threading.Event) -> None:
        with closing(_Link(self._member, receiver, self._credentials)) as link:
            while not done.is_set():
                if parcel := self._next_parcel(core):
                    parcel.run_id, parcel.layout = core.job.run_id, core.layout.fingerprint
                    parcel.sender, parcel.receiver = self._member.id, receiver.id
                    parcel.sequence = next(self._sequence)
                    if not link.deliver(parcel, done):
                        self._returned.append(parcel)

    def _next_parcel(self, core: SendingCore) -> Parcel | None:
        with suppress(IndexError):
            return self._returned.popleft()
        return core.outgoing(PATIENCE_S)


class _Link(Client):
    def __init__(self, member: Member, receiver: Peer, credentials: Credentials) -> None:
        super().__init__(receiver.address, credentials)
        self._stub, self._meter = IntakeStub(self.channel), member.meter
        self._grievance = Grievance(member, receiver.id)

    def deliver(self, parcel: Parcel, done: threading.Event) -> bool:
        """False if the parcel is still ours, and may go to another receiver."""
        # After a failed call nobody knows whether the parcel was stored. Only its receiver can tell, so it
        # may go to no other: a step that is lost costs less than one that is trained on twice.
        in_doubt, size = False, len(parcel.payload)
        while not done.is_set():
            tried_at, timeout_s = time.monotonic(), _SEND_TIMEOUT_S + size / _SLOWEST_BYTES_PER_S
            try:
                receipt = self._stub.Send(parcel, timeout=timeout_s, metadata=self.auth)
            except grpc.RpcError as error:
                if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                    log.warning("%s refused a parcel: %s", parcel.receiver, error.details())
                    self._meter.drop("refused", parcel.steps)
                    return True
                in_doubt = True
                self._grievance.note(tried_at)
            else:
                self._grievance.clear()
                if receipt.draining:
                    self._grievance.note(tried_at, patience_s=0)
                if receipt.stored:
                    self._meter.add(steps_sent=parcel.steps, bytes_sent=size)
                    return True
            done.wait(_RETRY_S)
        if in_doubt:
            self._meter.add(steps_sent=parcel.steps, steps_in_doubt=parcel.steps)
        return in_doubt
