"""Runs the five services as local processes, restarts those that crash or freeze, and leaves no litter."""

import secrets
import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import grpc

from sparring.children import SERVICE_DEFAULTS, child_environment
from sparring.data.scratch import Scratch, sweep
from sparring.errors import InputError, RunError
from sparring.launch.child import Child
from sparring.launch.nursery import FORKED_ROLES, Nursery
from sparring.launch.status import CoordinatorClient, Status
from sparring.transport.credentials import Credentials, environment_tls
from sparring.transport.process import StopFlag

MAX_FAILURES = 5
# A service that trained for this long before it failed starts with a clean slate.
HEALTHY_LIFE_S = 30.0
_POLL_S = 0.25
_EXIT_S = 3.0
_SLOW_START_S = 4.5
_ENDED = ("stopped", "finished", "failed")


class Supervisor:
    def __init__(self, arguments: Sequence[str], run_dir: Path, scratch: Path) -> None:
        self._run_dir = run_dir
        self._address = f"unix:{scratch / 'coordinator'}"
        token = secrets.token_urlsafe(32)
        self._client = CoordinatorClient(self._address, Credentials(token, environment_tls()))
        self._environment = {
            "GRPC_VERBOSITY": "ERROR",
            **SERVICE_DEFAULTS,
            **child_environment(),
            "PYTHONFAULTHANDLER": "1",
            "PYTHONUNBUFFERED": "1",
            "SPARRING_TOKEN": token,
        }
        self._nursery = Nursery(self._environment) if FORKED_ROLES else None
        own = ["coordinator", f"--run-dir={run_dir}", f"--listen={self._address}", "--", *arguments]
        self._coordinator = Child("coordinator", own, self._environment)
        self._children = {"coordinator": self._coordinator}
        self._status: Status | None = None
        self._failures: Counter[str] = Counter()
        self._trained_at = 0.0
        self._said_slow_start = False
        self._restarts: deque[str] = deque(maxlen=3)
        self._error: InputError | RunError | None = None

    def run(self, stop: StopFlag, show: Callable[[Status], None]) -> Status:
        # These start before the coordinator has said how many are wanted, as importing torch takes longest.
        self._start_workers({"servers": 1, "dispatchers": 1, "learners": 1})
        while True:
            stopping = bool(stop or self._error)
            if status := self._ask(stopping):
                if self._status and status["steps_trained"] > self._status["steps_trained"]:
                    self._trained_at = time.monotonic()
                self._status = status | {"notices": [*status["notices"], *self._restarts]}
                show(self._status)
                if status["state"] in _ENDED:
                    break
                self._start_workers(status["launch"])
            elif not self._status and time.monotonic() - self._coordinator.started_at > _SLOW_START_S:
                self._note_slow_start(stop)
            for child in self._children.values():
                if not (self._winding_up(stopping) and child is not self._coordinator):
                    self._tend(child)
            time.sleep(_POLL_S if self._status else _POLL_S / 5)
        if self._error:
            raise self._error
        return status

    def close(self) -> None:
        self._client.close()
        if self._nursery:
            self._nursery.close()
        orderly = self._status is not None and self._status["state"] in _ENDED
        # The run has ended, or is past saving: only the coordinator has anything left to do.
        for child in self._children.values():
            if child is not self._coordinator:
                child.kill()
        self._coordinator.terminate()
        self._coordinator.kill(after_s=_EXIT_S if orderly else 0)
        for child in self._children.values():
            child.output.close()
        sweep()

    def _ask(self, stopping: bool) -> Status | None:
        try:
            if stopping:
                return self._client.stop(str(self._error or "").partition("\n")[0])
            return self._client.status()
        except grpc.RpcError:
            return None

    def _note_slow_start(self, stop: StopFlag) -> None:
        if stop:
            raise RunError("stopped while the coordinator was still making the game")
        if not self._said_slow_start:
            self._said_slow_start = True
            print("waiting for the coordinator to make the game", flush=True)

    def _winding_up(self, stopping: bool) -> bool:
        return stopping or (self._status is not None and self._status["state"] != "running")

    def _start_workers(self, counts: dict[str, int]) -> None:
        for role, count in (
            ("learner", counts["learners"]),
            ("ai-server", counts["servers"]),
            ("dispatcher", counts["dispatchers"]),
            ("memory-pool", counts["learners"]),
        ):
            for name in (f"{role}-{number}" for number in range(count)):
                if name not in self._children:
                    starter = self._nursery if self._nursery and role in FORKED_ROLES else self._environment
                    self._children[name] = Child(name, [role, f"--coordinator={self._address}"], starter)
        if self._status:
            for child in self._children.values():
                child.output.save_to(self._run_dir / "logs" / f"{child.name}.log")

    def _tend(self, child: Child) -> None:
        if (code := child.exit_code()) is None:
            return
        # A kill comes from outside, and says nothing about the service, so long as training goes on.
        killed = code in (0, -signal.SIGKILL, -signal.SIGTERM)
        if self._trained_at - child.started_at > (0 if killed else HEALTHY_LIFE_S):
            self._failures[child.name] = 0
        self._failures[child.name] += 1
        failures, never_opened = self._failures[child.name], child is self._coordinator and not self._status

        if refusal := child.refusal():
            self._error = InputError(refusal)
        elif never_opened:
            self._error = RunError(
                f"the run could not start: {child.name} {child.cause_of_death()}\n{child.last_words()}"
            )
        elif failures >= MAX_FAILURES:
            summary = f"{child.name} failed {failures} times in a row; last it {child.cause_of_death()}"
            self._error = RunError(f"{summary}\n{child.last_words()}")
        else:
            log = self._run_dir / "logs" / f"{child.name}.log"
            self._restarts.append(
                f"{child.name} {child.cause_of_death()} at {time.strftime('%X')} and was restarted; see {log}"
            )
            child.start("--restarted")
            return
        if child is self._coordinator:
            raise self._error


def run_processes(
    arguments: Sequence[str], run_dir: Path, stop: StopFlag, show: Callable[[Status], None]
) -> Status:
    with closing(Scratch()) as scratch, closing(Supervisor(arguments, run_dir, scratch.path)) as supervisor:
        return supervisor.run(stop, show)
