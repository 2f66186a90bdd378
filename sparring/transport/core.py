"""What every worker's core has in common. A core knows nothing of gRPC, so serial mode can step it too."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import StrEnum

from sparring.config.schema import Config
from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.data.spec import GameSpec
from sparring.transport.meter import Meter
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Report

# Paces sending and publishing. Serial mode counts rounds instead of seconds, to be repeatable.
Clock = Callable[[], float]
# The longest that anything blocks before it looks around for a stop or a new assignment.
PATIENCE_S = 0.25


class Role(StrEnum):
    AI_SERVER = "ai-server"
    DISPATCHER = "dispatcher"
    MEMORY_POOL = "memory-pool"
    LEARNER = "learner"
    COORDINATOR = "coordinator"


class Core(ABC):
    def __init__(self, job: Job, meter: Meter) -> None:
        self.job = job
        self.meter = meter
        self.config = Config.model_validate_json(job.config_json)
        self.spec = GameSpec.model_validate_json(job.spec_json)
        self.layout = Layout.of(self.config, self.spec)
        self.flow = plan_flow(self.config, self.layout)

    def step(self) -> bool:
        """Does one piece of work without blocking; says whether there was any."""
        return False

    def wait(self) -> None:
        """Blocks, for at most PATIENCE_S, until there may be work."""
        time.sleep(PATIENCE_S)

    def follow(self, assignment: Assignment) -> None:
        """Takes in what the coordinator last said."""
        return

    def begin_draining(self) -> bool:
        """The process is asked to stop. Says whether the core has steps to pass on before it is closed."""
        return True

    def describe(self, report: Report) -> None:
        """Adds its own fields to a heartbeat. Called from another thread."""
        return

    def gauges(self) -> dict[str, float]:
        """Its own, for Prometheus. Called from another thread."""
        return {}

    @abstractmethod
    def waiting_for(self) -> str:
        """Whom it depends on, if it is not getting on."""

    @abstractmethod
    def close(self) -> None:
        """Counts the steps that it still holds as dropped."""
