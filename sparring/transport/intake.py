"""The receiving end of a hop: stores each parcel exactly once."""

import threading
from abc import abstractmethod
from collections import OrderedDict

import grpc

from sparring.transport.core import PATIENCE_S, Core
from sparring.transport.member import Member
from sparring.transport.parcels import BadParcelError
from sparring.transport.wire.samples_pb2 import Parcel, Receipt
from sparring.transport.wire.samples_pb2_grpc import IntakeServicer

_REMEMBERED_SENDERS = 100_000
_QUEUE_PATIENCE_S = 1.0


class ReceivingCore(Core):
    @abstractmethod
    def offer(self, parcel: Parcel, timeout_s: float) -> bool:
        """Stores the parcel if there is room in time. Raises BadParcelError if it is malformed."""


class Intake(IntakeServicer):
    def __init__(self, member: Member) -> None:
        self._member = member
        self._stored: OrderedDict[str, int] = OrderedDict()  # Each sender's last sequence number.
        # Senders take turns, which also keeps a retry from racing its original.
        self._turn = threading.Lock()

    def Send(self, request: Parcel, context: grpc.ServicerContext) -> Receipt:
        if request.receiver != self._member.id:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the parcel is for another receiver")
        draining = self._member.identity.draining
        if not self._turn.acquire(timeout=_QUEUE_PATIENCE_S):
            return Receipt(stored=False, draining=draining)
        try:
            return Receipt(stored=self._store(request), draining=draining)
        except BadParcelError as error:
            self._member.meter.refuse(error.reason)
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        finally:
            self._turn.release()

    def _store(self, parcel: Parcel) -> bool:
        if parcel.sequence <= self._stored.get(parcel.sender, 0):
            return True
        if not isinstance(core := self._member.core, ReceivingCore):
            return False
        if parcel.run_id != core.job.run_id:
            raise BadParcelError("the parcel belongs to another run", "other_run")
        if parcel.layout != core.layout.fingerprint:
            raise BadParcelError("the parcel's rows are those of another game or release", "other_game")
        if not core.offer(parcel, PATIENCE_S):
            return False
        self._stored[parcel.sender] = parcel.sequence
        self._stored.move_to_end(parcel.sender)
        if len(self._stored) > _REMEMBERED_SENDERS:
            self._stored.popitem(last=False)
        return True
