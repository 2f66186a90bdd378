"""The coordinator's core: it answers heartbeats, takes the run through its states and writes its folder."""

import logging
import math
import time
from typing import Any

from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.data.model_file import decode
from sparring.runs import checkpoints
from sparring.runs.metrics_log import MetricsLog
from sparring.runs.progress import State
from sparring.runs.summary import describe_run
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Clock, Role
from sparring.transport.wire.coordinator_pb2 import Assignment, Report

from .drop_alarm import DropAlarm
from .figures import Figures
from .jobs import Jobs
from .ledger import Ledger
from .opening import OpenRun
from .roster import SILENCE_S, Entry, Roster

log = logging.getLogger(__name__)
# Starting and stopping each take several rounds of heartbeats.
_HEARTBEAT_S, _EAGER_HEARTBEAT_S, _START_S = 0.5, 0.1, 15.0
# A line is written just after the learner reports, so that its time and its steps agree; else when overdue.
_LINE_S, _OVERDUE_LINE_S = 0.9, 1.5
_WORKERS_STOP_S, _LEARNER_STOP_S = 5.0, 60.0
_WORKER_ROLES = (Role.AI_SERVER, Role.DISPATCHER, Role.MEMORY_POOL, Role.LEARNER)


class Coordinator:
    """Not thread-safe: the shell holds one lock around it."""

    def __init__(
        self,
        run: OpenRun,
        store: BlobStore,
        new_launch: bool,
        alone: bool = False,
        clock: Clock = time.monotonic,
    ) -> None:
        """
        Args:
            new_launch: `train` has just been run, so no member is left from before, and a failure is retried.
            alone: the members live in this process, so none can fall silent.
        """
        self._alone = alone
        self.config, self.progress = run.config, run.progress
        self._folder, self._store, self._clock = run.folder, store, clock
        self._roster = Roster(
            run.config, plan_flow(run.config, Layout(run.progress.spec)), run.progress.spec.seats
        )
        self._jobs = Jobs(run.config, run.progress, self._roster)
        self._ledger = Ledger(run.progress)
        self._figures = Figures(run.progress, self._ledger)
        self._alarm = DropAlarm(self._ledger)
        self._log = MetricsLog(run.folder)
        self._notices = [
            f"{why}; going on from an older checkpoint" for why in run.checkpoint.damaged.values()
        ]

        self._saved = run.checkpoint.header
        store.checkpoint = Blob.of(run.checkpoint.data) if run.checkpoint.data else None
        self._handled_checkpoint = self._saved_name()

        self._began_at = self._stepped_at = self._line_at = self._stop_at = self._checkpoint_at = clock()
        self._checkpoint_request = 0
        self._outcome = State.STOPPED
        # After a crash the members may still be at work: hear from them before replacing anyone.
        self._adopting = not self.progress.state.ended and not new_launch
        if not self._adopting:
            self._roll_back()
        if self._saved:
            changed = f", with {' '.join(run.changes)}" if run.changes else ""
            self._notices.append(f"resumed at {self.progress.steps_trained:,} steps{changed}")
        # The state to put back if the changed settings fail before they have trained anything.
        self._before_changes = (self.progress.state, self.progress.failure) if run.changes else None
        stays_failed = self.progress.state is State.FAILED and not (new_launch or run.changes)
        self._version_at_start = self.progress.version
        out_of_steps = self.progress.steps_trained >= (self.config.budget.steps or math.inf)
        if (out_of_steps or self._out_of_time()) and not self._adopting:
            self.progress.state, self.progress.failure = State.FINISHED, ""
        elif not stays_failed:
            self.progress.state, self.progress.failure = State.RUNNING, ""
        self._write_line()

    def heartbeat(self, report: Report) -> Assignment:
        now, progress = self._clock(), self.progress
        entry = self._roster.hear(report, now)
        self._figures.add_episodes(growth := self._ledger.enter(report))
        if self._before_changes and growth.get("versions") and self._jobs.has_our_settings(report.job):
            self._folder.write_config(self.config)
            self._before_changes = None
        if report.role == Role.LEARNER:
            self._hear_learner(entry)
        if not report.leaving and self._jobs.review(entry, self._saved_name()):
            if report.role == Role.LEARNER:
                self._roll_back()
            self._folder.write_progress(progress)  # A serial must never be given twice.

        assignment = Assignment() if report.leaving else self._roster.routes(entry)
        if entry.job:
            assignment.job.CopyFrom(entry.job)
        assignment.checkpoint_request = self._checkpoint_request
        assignment.checkpoint_committed = self._handled_checkpoint
        starting = progress.version == self._version_at_start and now - self._began_at < _START_S
        eager = starting or progress.state is State.STOPPING or (entry.busy and not entry.job)
        assignment.next_heartbeat_s = _EAGER_HEARTBEAT_S if eager else _HEARTBEAT_S
        return assignment

    def step(self) -> None:
        now = self._advance_time()
        if not self._alone:
            self._roster.evict_silent(now)
        self._adopting = self._adopting and now - self._began_at < SILENCE_S
        if self.progress.state.ended:
            return
        if not self._adopting:
            self._ledger.write_off_all_but(self._roster.entries)
        if self.progress.state is State.STOPPING:
            self._end_when_quiet(now)
        elif self._out_of_time():
            self.stop(State.FINISHED)
        elif failure := self._alarm.check(now):
            self.stop(State.FAILED, failure)
        if now - self._checkpoint_at >= self.config.checkpoint.every_s:
            self.request_checkpoint()
        if now - self._line_at >= _OVERDUE_LINE_S:
            self._write_line()

    def stop(self, outcome: State, failure: str = "") -> None:
        """Withdraws every job. The run ends when all are wound up and the last checkpoint is saved."""
        if self.progress.state is State.RUNNING:
            self.progress.state, self._stop_at, self._outcome = State.STOPPING, self._clock(), outcome
        if failure and not self.progress.state.ended and not self.progress.failure:
            log.error("the run fails: %s", failure)
            self._outcome, self.progress.failure = State.FAILED, failure

    def request_checkpoint(self) -> bool:
        """Says whether there is a learner with something new to save."""
        self._checkpoint_request, self._checkpoint_at = self._checkpoint_request + 1, self._clock()
        return self._learner() is not None and self._has_unsaved_versions()

    def checkpoint_on_offer(self) -> tuple[str, str] | None:
        """The learner's address and the name of a checkpoint to fetch from it, if it has a new one."""
        learner = self._learner()
        if learner and learner.report.checkpoint not in ("", self._handled_checkpoint):
            return learner.report.address, learner.report.checkpoint
        return None

    def commit(self, blob: Blob) -> None:
        self._handled_checkpoint = blob.name
        checkpoint = decode(data := blob.data(), "the learner's checkpoint")
        if checkpoint.header.version <= self._saved_version():
            return  # Nothing new, and it would push an older one out.
        try:
            checkpoints.commit(self._folder, checkpoint, data, self.config.checkpoint.keep)
        except OSError as error:
            self.stop(State.FAILED, f"cannot write a checkpoint in {self._folder.path}: {error.strerror}")
            return
        self._saved, self._store.checkpoint, self.progress.has_checkpoint = checkpoint.header, blob, True

    def notices(self) -> list[str]:
        notices = [*self._notices, self._roster.seat_notice()]
        if self.progress.state is State.RUNNING and self._clock() - self._began_at > SILENCE_S:
            notices += [
                f"no {role} has joined; waiting for one"
                for role in _WORKER_ROLES
                if not self._roster.present(role)
            ]
        return [notice for notice in notices if notice]

    def status(self) -> dict[str, Any]:
        return {
            **describe_run(self.config, self.progress, self.line),
            "notices": self.notices(),
            "members": [self._roster.describe(entry) for entry in self._roster.entries.values()],
        }

    def close(self) -> None:
        if self._before_changes and self._before_changes[0].ended and self.progress.state is State.FAILED:
            self.progress.state, self.progress.failure = self._before_changes
        self._folder.write_progress(self.progress)
        self._log.close()
        self._folder.close()

    def _hear_learner(self, entry: Entry) -> None:
        report, progress = entry.report, self.progress
        if (
            self._learner() is None
            and not self._adopting
            and not report.leaving
            and not report.HasField("job")
        ):
            progress.learner_id = report.id
        if (
            report.id == progress.learner_id
            and report.HasField("version")
            and report.job.run_id == progress.run_id
        ):
            progress.version, progress.steps_trained = report.version, report.steps_trained
            if report.budget_spent and entry.job and self._jobs.has_our_settings(report.job):
                self.stop(State.FINISHED)
            if progress.state is State.RUNNING and self._advance_time() - self._line_at >= _LINE_S:
                self._write_line()

    def _end_when_quiet(self, now: float) -> None:
        busy = [entry for entry in self._roster.entries.values() if entry.busy]
        patience = _LEARNER_STOP_S if self._learner() in busy else _WORKERS_STOP_S
        if self._outcome is State.FINISHED:  # Nobody is waiting at a Ctrl-C, so a slow game may end its step.
            patience = max(patience, self.config.rollout.step_timeout_s)
        if self._adopting or (busy and now - self._stop_at < patience):
            return
        progress = self.progress
        self._ledger.write_off_all_but([key for key, entry in self._roster.entries.items() if not entry.busy])
        if self._has_unsaved_versions():
            self.stop(
                State.FAILED,
                "the learner was lost before its last checkpoint; the run resumes from an older one",
            )
        self._roll_back()
        self._ledger.settle()
        progress.state = self._outcome
        log.info("the run has %s", progress.state)
        self._write_line()

    def _write_line(self) -> None:
        self._line_at = self._clock()
        self.line = self._figures.line(servers=len(self._roster.working(Role.AI_SERVER)))
        self._log.write(self.line)
        self._folder.write_progress(self.progress)

    def _advance_time(self) -> float:
        now = self._clock()
        if not self.progress.state.ended:
            self.progress.elapsed_s += now - self._stepped_at
        self._stepped_at = now
        return now

    def _out_of_time(self) -> bool:
        return self.progress.elapsed_s >= 60 * (self.config.budget.minutes or math.inf)

    def _has_unsaved_versions(self) -> bool:
        return self.progress.version > self._saved_version()

    def _saved_version(self) -> int:
        return self._saved.version if self._saved else 0

    def _roll_back(self) -> None:
        self._ledger.roll_back(*((self._saved.version, self._saved.steps_trained) if self._saved else (0, 0)))

    def _learner(self) -> Entry | None:
        return self._roster.entries.get(self.progress.learner_id)

    def _saved_name(self) -> str:
        return self._store.checkpoint.name if self._store.checkpoint else ""
