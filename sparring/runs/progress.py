"""What a run remembers beside its weights: `run.json`."""

import secrets
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from sparring.data.spec import GameSpec

FORMAT = 6


class State(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    FINISHED = "finished"
    FAILED = "failed"

    @property
    def ended(self) -> bool:
        return self not in (State.RUNNING, State.STOPPING)


class Account(BaseModel):
    """A member's counters as last reported."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    counters: dict[str, float] = {}
    working: bool = False
    # It has left or fallen silent, and the steps that it held are counted as lost.
    closed: bool = False


class Mark(BaseModel):
    """The highest result so far, its standard error, and the settings that it depends on."""

    mean: float
    error: float
    test: str
    # Whether the newest result was clearly below it.
    declined: bool = False


class Change(BaseModel):
    """What one `sparring set` did."""

    elapsed_s: float
    steps_trained: int
    settings: list[str]  # As KEY=VALUE.


class Progress(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: int = FORMAT
    run_id: str = Field(default_factory=lambda: secrets.token_hex(8))
    spec: GameSpec
    state: State = State.STOPPED
    failure: str = ""
    elapsed_s: float = 0.0
    version: int = 0
    steps_trained: int = 0
    has_checkpoint: bool = False
    last_serial: int = 0  # No job has a higher one.
    # The latest group of learners: its serial, and its members by rank.
    incarnation: int = 0
    learners: list[str] = []

    # The ledger: counters summed by role, and what it takes to go on summing.
    totals: dict[str, dict[str, float]] = {}
    accounts: dict[str, Account] = {}
    steps_generated: int = 0
    steps_lost: int = 0
    # Whether some member's last counts have gone missing since the ledger was last settled.
    faulted: bool = False
    # [episodes, sum of returns, steps] from each of the latest reports.
    recent_episodes: list[tuple[float, float, float]] = []
    # The newest evaluation's figures.
    evaluation: dict[str, Any] = {}
    best: Mark | None = None
    changes: list[Change] = []
    # The settings that the coordinator was last started with, and those of their keys that a change replaced.
    given: dict[str, Any] = {}
    overruled: list[str] = []
