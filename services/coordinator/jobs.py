"""Makes the jobs, and decides which one each member but a learner should be on."""

from collections import Counter

from sparring.config.schema import Config
from sparring.runs.progress import Progress, State
from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Job

from .roster import Entry, Roster
from .seating import Seating

# A serial must never be given twice, so `progress` must be saved before one beyond its last is handed out.
_SERIALS_AT_A_TIME = 64


class Jobs:
    def __init__(self, config: Config, progress: Progress, roster: Roster, seating: Seating) -> None:
        self._config, self._progress, self._roster, self._seating = config, progress, roster, seating
        self._config_json, self._spec_json = config.model_dump_json(), progress.spec.model_dump_json()
        self._serial = progress.last_serial
        self.unsaved = False

    def review(self, entry: Entry, adopting: bool) -> None:
        """Withdraws a job that no longer fits, and gives a new one once that is wound up."""
        is_server = entry.report.role == Role.AI_SERVER
        envs = self._seating.envs_for(entry) if is_server else 0
        if adopting and entry.job:  # Until all are heard of, the fleet looks smaller than it is.
            envs = entry.job.envs
        needed = self._progress.state is State.RUNNING and (envs > 0 or not is_server)
        if entry.job and not (needed and self.has_our_settings(entry.job) and entry.job.envs == envs):
            self._roster.set_job(entry, None)
        if needed and not (entry.busy or entry.report.draining):
            job = self._new_job()
            job.envs = envs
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
