"""The faults, and how soon training must have resumed after each."""

import signal
from dataclasses import dataclass

from sparring.launch.child import FROZEN_S

ROLES = ("ai-server", "dispatcher", "memory-pool", "learner", "coordinator")
KILL, STOP, TERM, NONE = signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM, 0


@dataclass(frozen=True)
class Fault:
    role: str
    signal: int
    point: str = ""  # The trap that springs it. Without one, it comes from outside.
    thaws: bool = False  # SIGCONT follows, a little before or after the process is taken for dead.
    half_the_servers_too: bool = False

    @property
    def name(self):
        verb = (
            "pause"
            if self.thaws
            else {KILL: "kill", STOP: "freeze", TERM: "terminate", NONE: "cut off"}[self.signal]
        )
        during = f" in a {self.point.replace('_', ' ')}" if self.point and self.signal else ""
        return f"{verb} {self.role}{during}" + " 0 and half the servers" * self.half_the_servers_too

    @property
    def limit_s(self):
        restart_s = 5 if self.role in ("ai-server", "dispatcher") else 20
        return restart_s + FROZEN_S * (self.signal == STOP)


FAULTS = [
    *(Fault(role, number) for role in ROLES for number in (KILL, STOP, TERM)),
    *(Fault(role, STOP, thaws=True) for role in ROLES),
    *(Fault(role, NONE, "cut") for role in ROLES),
    *(
        Fault(role, number, point)
        for role, point in (
            ("memory-pool", "ring_write"),
            ("learner", "ring_read"),
            ("ai-server", "relay"),
            ("learner", "relay"),
            ("learner", "checkpoint_upload"),
            ("coordinator", "checkpoint_write"),
        )
        for number in (KILL, STOP)
    ),
    Fault("learner", KILL, half_the_servers_too=True),
]
