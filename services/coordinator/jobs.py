"""Makes the jobs, and decides which one each member but a learner should be on."""

import json
from collections import Counter
from functools import lru_cache
from typing import Any

from sparring.config.schema import LIVE_KEYS, Config
from sparring.runs.progress import Progress, State
from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Job

from .roster import Entry, Roster
from .seating import Seating

# A serial must never be given twice, so `progress` must be saved before one beyond its last is handed out.
_SERIALS_AT_A_TIME = 64
# Of the live keys, those that others than learners read. A change of any other leaves their games running.
_READ_IN_PLAY = {
    f"league.{name}" for name in ("latest", "uniform", "prioritized", "rating_share", "draw_margin")
}


@lru_cache(16)
def _settings_of_play(config_json: str) -> dict[str, Any]:
    flat = {
        f"{group}.{name}": value
        for group, values in json.loads(config_json).items()
        for name, value in (values if isinstance(values, dict) else {"": values}).items()
    }
    return {
        key: value for key, value in flat.items() if key in _READ_IN_PLAY or not key.startswith(LIVE_KEYS)
    }


class Jobs:
    def __init__(
        self, config: Config, progress: Progress, roster: Roster, seating: Seating, teacher: str = ""
    ) -> None:
        self._teacher = teacher
        self._progress, self._roster, self._seating = progress, roster, seating
        self._spec_json = progress.spec.model_dump_json()
        self.configure(config)
        self._serial = progress.last_serial
        self.unsaved = False

    def configure(self, config: Config) -> None:
        self._config, self._config_json = config, config.model_dump_json()

    def review(self, entry: Entry, adopting: bool) -> None:
        """Withdraws a job that no longer fits, and gives a new one once that is wound up."""
        is_server = entry.report.role == Role.AI_SERVER
        envs = self._seating.envs_for(entry) if is_server else 0
        if adopting and entry.job:  # Until all are heard of, the fleet looks smaller than it is.
            envs = entry.job.envs
        needed = self._progress.state is State.RUNNING and (envs > 0 or not is_server)
        if entry.job and not (needed and self._plays_as_we_do(entry.job) and entry.job.envs == envs):
            self._roster.set_job(entry, None)
        if needed and not (entry.busy or entry.report.draining):
            job = self._new_job()
            job.envs, job.teacher = envs, self._teacher if is_server else ""
            self._roster.set_job(entry, job)

    def give_to_learners(self, learners: list[Entry], checkpoint: str) -> None:
        shared, on_host = self._new_job(), Counter[str]()
        shared.checkpoint, shared.learners = checkpoint, len(learners)
        if minutes := self._config.budget.minutes:
            shared.seconds_left = 60 * minutes - self._progress.elapsed_s
        for rank, entry in enumerate(learners):
            entry.job = Job(rank=rank, local_rank=on_host[entry.report.host])
            entry.job.MergeFrom(shared)
            on_host[entry.report.host] += 1
        self._progress.incarnation, self._progress.learners = shared.serial, [entry.id for entry in learners]
        self.unsaved = True

    def has_our_settings(self, job: Job) -> bool:
        return (job.run_id, job.config_json) == (self._progress.run_id, self._config_json)

    def _plays_as_we_do(self, job: Job) -> bool:
        return self.has_our_settings(job) or (
            job.run_id == self._progress.run_id
            and _settings_of_play(job.config_json) == _settings_of_play(self._config_json)
        )

    def _new_job(self) -> Job:
        self._serial += 1
        if self._serial > self._progress.last_serial:
            self._progress.last_serial += _SERIALS_AT_A_TIME
            self.unsaved = True
        return Job(
            run_id=self._progress.run_id,
            serial=self._serial,
            config_json=self._config_json,
            spec_json=self._spec_json,
        )
