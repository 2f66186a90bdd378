"""The learners' group. To change it, the coordinator dissolves it, saves its state, and forms another."""

import logging

from sparring.config.schema import Config
from sparring.runs.progress import Progress, State
from sparring.transport.core import Role

from .jobs import Jobs
from .roster import Entry, Roster

log = logging.getLogger(__name__)
# Learners tend to arrive together, and each change of the group pauses training.
_SETTLE_S, _FIRST_SETTLE_S = 1.0, 10.0
_HAND_OVER_S = 70.0  # A little longer than a learner offers its last checkpoint.
_MAX_FRUITLESS_GROUPS = 5


class Learners:
    def __init__(self, config: Config, alone: bool, progress: Progress, roster: Roster, jobs: Jobs) -> None:
        self._progress, self._roster, self._jobs = progress, roster, jobs
        self._planned = 1 if alone else config.launch.learners
        self._wind_up_s = config.learner.timeout_s + _HAND_OVER_S
        self._candidates: list[str] = []
        self._changed_at = self._whole_at = 0.0
        self._formed_at_version, self._fruitless = -1, 0
        self._breakage, self._has_formed = "", False
        self.failure = ""

    def forgive(self) -> None:
        self.failure, self._fruitless = "", 0

    def members(self) -> list[Entry]:
        """Of the latest group, those that are present, by rank. They stay until the next one is formed."""
        return [entry for key in self._progress.learners if (entry := self._roster.entries.get(key))]

    def first(self) -> Entry | None:
        """Learner 0, while it is meant to train."""
        entry = self._roster.entries.get(self._progress.learners[0]) if self._progress.learners else None
        return entry if entry and entry.job else None

    def is_current(self, entry: Entry) -> bool:
        """Whether its report is of the latest group's work."""
        job = entry.report.job
        return (job.run_id, job.serial) == (self._progress.run_id, self._progress.incarnation)

    def is_training(self) -> bool:
        members = self.members()
        return bool(members) and all(each.job and each.report.HasField("version") for each in members)

    def meeting_point(self) -> str:
        members = self.members()
        if len(members) < 2 or not all(self.is_current(each) for each in members) or not self.is_training():
            return ""
        return members[0].report.meeting_point

    def review(self, checkpoint: str, now: float, adopting: bool) -> bool:
        """Says whether it formed a group. While `adopting`, a member that is missing may yet be heard of."""
        present = self._roster.present(Role.LEARNER)
        candidates = [entry for entry in present if not entry.report.draining]
        if (names := [entry.id for entry in candidates]) != self._candidates:
            self._candidates, self._changed_at = names, now
        settled, members = now - self._changed_at >= _SETTLE_S, self.members()
        newcomers = [entry for entry in candidates if entry not in members and not entry.busy]
        complete = adopting or len(members) == len(self._progress.learners)
        keep = complete and all(map(self._is_sound, members)) and (adopting or not (newcomers and settled))
        for entry in present:
            if entry.job and not (keep and entry in members):
                self._breakage = self._breakage or entry.report.group_ended
                entry.job = None
        if adopting or any(entry.job for entry in members):
            self._whole_at, self._has_formed = now, self._has_formed or bool(members)
            return False
        # One that is stuck, yet still speaks, must not keep the others waiting for good.
        winding_up = any(entry.busy for entry in members) and now - self._whole_at < self._wind_up_s
        if winding_up or self._progress.state is not State.RUNNING:
            return False
        if not (idle := [entry for entry in candidates if not entry.busy]):
            return False
        waited_s = now - self._changed_at
        if len(idle) < self._planned and waited_s < (_SETTLE_S if self._has_formed else _FIRST_SETTLE_S):
            return False
        self._form(idle, checkpoint, all_survived=complete)
        return True

    def _is_sound(self, member: Entry) -> bool:
        job, report = member.job, member.report
        return (
            self._progress.state is State.RUNNING
            and job is not None
            and job.serial == self._progress.incarnation
            and self._jobs.has_our_settings(job)
            and not (report.draining or (self.is_current(member) and report.HasField("group_ended")))
        )

    def _form(self, learners: list[Entry], checkpoint: str, all_survived: bool) -> None:
        progress = self._progress
        fruitless = all_survived and self._breakage and progress.version <= self._formed_at_version
        self._fruitless = self._fruitless + 1 if fruitless else 0
        if self._fruitless >= _MAX_FRUITLESS_GROUPS:
            self.failure = (
                f"the learners failed to train together {self._fruitless} times in a row. They must reach "
                "each other on any port, and a version must take less than learner.timeout_s. "
                f"The last error: {self._breakage}"
            )
        self._formed_at_version, self._breakage = progress.version, ""
        self._jobs.give_to_learners(learners, checkpoint)
        log.info("incarnation %d is %s", progress.incarnation, ", ".join(progress.learners))
