"""Decides which job each member should be on."""

from sparring.config.schema import Config
from sparring.runs.progress import Progress, State
from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Job

from .roster import Entry, Roster


class Jobs:
    def __init__(self, config: Config, progress: Progress, roster: Roster) -> None:
        self._config, self._progress, self._roster = config, progress, roster
        self._config_json, self._spec_json = config.model_dump_json(), progress.spec.model_dump_json()

    def review(self, entry: Entry, checkpoint: str) -> bool:
        """Withdraws a job that no longer fits, and gives a new one once that is wound up (then: True)."""
        envs = self._roster.envs_for(entry) if entry.report.role == Role.AI_SERVER else 0
        needed = self._progress.state is State.RUNNING and self._is_needed(entry, envs)
        if entry.job and not (needed and self.has_our_settings(entry.job) and entry.job.envs == envs):
            entry.job = None
        if entry.busy or not needed:
            return False
        self._progress.last_serial += 1
        entry.job = Job(
            run_id=self._progress.run_id,
            serial=self._progress.last_serial,
            config_json=self._config_json,
            spec_json=self._spec_json,
            envs=envs,
        )
        if entry.report.role == Role.LEARNER:
            entry.job.checkpoint = checkpoint
            if minutes := self._config.budget.minutes:
                entry.job.seconds_left = 60 * minutes - self._progress.elapsed_s
        return True

    def has_our_settings(self, job: Job) -> bool:
        return (job.run_id, job.config_json) == (self._progress.run_id, self._config_json)

    def _is_needed(self, entry: Entry, envs: int) -> bool:
        if entry.report.role == Role.LEARNER:
            return entry.report.id == self._progress.learner_id  # Any others stand by.
        return entry.report.role != Role.AI_SERVER or envs > 0
