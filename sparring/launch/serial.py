"""Steps the same five cores in one process, in a fixed order: repeatable, and easy to debug."""

import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch

from sparring.launch.status import Status
from sparring.runs.progress import State
from sparring.services.ai_server.core import AiServer
from sparring.services.coordinator.core import Coordinator
from sparring.services.coordinator.opening import open_run
from sparring.services.dispatcher.core import Dispatcher
from sparring.services.learner.core import Learner
from sparring.services.memory_pool.core import MemoryPool
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Core, Role
from sparring.transport.intake import ReceivingCore
from sparring.transport.member import Member
from sparring.transport.process import StopFlag
from sparring.transport.sender import SendingCore
from sparring.transport.wire.coordinator_pb2 import Job
from sparring.transport.wire.samples_pb2 import Parcel

# What a round counts as, for the deadlines of parcels, the pacing of weights and the league.
_ROUND_S = 0.01
_SHOW_S = 0.25
# Heartbeats carry the league's matches and results, so they too go by rounds.
_LEAGUE_HEARTBEAT_ROUNDS = 10
_WIRING_ROUNDS = 3


class SerialRun:
    def __init__(self, run_dir: Path, given: Mapping[str, Any]) -> None:
        self._saved, self._live = BlobStore(), BlobStore()
        run = open_run(run_dir, given, new_launch=True, repeatable=True)
        self._rounds = 0
        self._committed: Blob | None = None
        self.coordinator = Coordinator(
            run, self._saved, new_launch=True, alone=True, league_clock=self._clock
        )
        roles = (Role.MEMORY_POOL, Role.LEARNER, Role.DISPATCHER, Role.AI_SERVER)
        self._members = {role: Member(role) for role in roles}
        self._unsent: dict[Role, Parcel] = {}

    def run(self, stop: StopFlag, show: Callable[[Status], None]) -> Status:
        try:
            for _ in range(_WIRING_ROUNDS):
                self._heartbeat()
            show_at = 0.0
            while self.coordinator.progress.state is State.RUNNING and not stop:
                spent, due = not self._round(), time.monotonic() >= show_at
                if spent or (
                    self._rounds % _LEAGUE_HEARTBEAT_ROUNDS == 0 if self.coordinator.league else due
                ):
                    self._heartbeat()
                if due:
                    show(self.coordinator.status())
                    show_at = time.monotonic() + _SHOW_S
        except KeyboardInterrupt:
            traceback.print_exc()  # It took a second Ctrl-C, so show what was stuck.
            raise
        except Exception as error:
            self.coordinator.stop(State.FAILED, f"{type(error).__name__}: {error}")
            raise
        finally:
            self.coordinator.stop(State.STOPPED)
            while not self.coordinator.progress.state.ended:
                self._heartbeat()
        show(status := self.coordinator.status())
        return status

    def close(self) -> None:
        self.coordinator.close()

    def _round(self) -> bool:
        """Plays one step and trains on all that is ready. False once the budget is spent."""
        pool, learner, dispatcher, server = (member.core for member in self._members.values())
        assert isinstance(server, AiServer) and isinstance(dispatcher, Dispatcher)
        assert isinstance(pool, MemoryPool) and isinstance(learner, Learner)
        if learner.budget_spent():
            return False
        self._rounds += 1
        server.step()
        self._forward(Role.AI_SERVER, server, dispatcher)
        self._forward(Role.DISPATCHER, dispatcher, pool)
        while learner.step():
            pass
        return True

    def _forward(self, role: Role, sender: SendingCore, receiver: ReceivingCore) -> None:
        while parcel := self._unsent.pop(role, None) or sender.outgoing(0):
            if not receiver.offer(parcel, 0):
                self._unsent[role] = parcel
                return
            sender.meter.add(steps_sent=parcel.steps)

    def _heartbeat(self) -> None:
        for role, member in self._members.items():
            if role is Role.MEMORY_POOL and member.core:
                member.core.step()
            assignment = self.coordinator.heartbeat(member.report())
            if assignment.HasField("job"):
                if member.core is None:
                    member.core = self._build(role, assignment.job)
                    member.job = assignment.job
                self._live.shelf, self._live.teacher = self._saved.shelf, self._saved.teacher
                member.core.follow(assignment)
            elif core := member.core:
                if parcel := self._unsent.pop(role, None):
                    member.meter.drop("shutdown", parcel.steps)
                try:
                    core.close()
                    self.coordinator.heartbeat(member.report())
                finally:
                    member.core = member.job = None
            if (checkpoint := self._live.checkpoint) is not self._committed and checkpoint:
                self._committed = checkpoint
                self.coordinator.commit(checkpoint)
        self.coordinator.step()

    def _build(self, role: Role, job: Job) -> Core:
        meter = self._members[role].meter
        if role is Role.AI_SERVER:
            return AiServer(job, meter, self._live, self._clock)
        if role is Role.LEARNER:
            return Learner(job, meter, self._live, self._saved.checkpoint, self._clock)
        return Dispatcher(job, meter, self._clock) if role is Role.DISPATCHER else MemoryPool(job, meter)

    def _clock(self) -> float:
        return self._rounds * _ROUND_S


def run_serially(
    given: Mapping[str, Any], run_dir: Path, stop: StopFlag, show: Callable[[Status], None]
) -> Status:
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        run = stack.enter_context(closing(SerialRun(run_dir, given)))
        torch.set_num_threads(run.coordinator.config.learner.threads)
        return run.run(stop, show)
