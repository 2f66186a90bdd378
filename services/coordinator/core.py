"""The coordinator's core: it answers heartbeats, takes the run through its states and writes its folder."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sparring.config.layers import changes, flatten
from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.runs.metrics_log import MetricsLog
from sparring.runs.progress import Change, State
from sparring.runs.summary import describe_run
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Clock, Role
from sparring.transport.meter import REFUSED_PREFIX
from sparring.transport.wire.coordinator_pb2 import Assignment, Report

from .autoscaler import Load, Totals
from .best import Best
from .changes import changed_config, note_overruled
from .drop_alarm import DropAlarm
from .figures import Figures
from .guests import gather
from .jobs import Jobs
from .keeper import CheckpointKeeper
from .league import League
from .learners import Learners
from .ledger import Ledger
from .opening import OpenRun
from .roster import SILENCE_S, Entry, Roster, describe_member
from .seating import Seating
from .wiring import Wiring

log = logging.getLogger(__name__)
_START_S = 15.0
# A line is written just after a learner reports, so that its time and its steps agree; else when overdue.
_LINE_S, _OVERDUE_LINE_S = 0.9, 1.5
_WORKERS_STOP_S, _LEARNER_STOP_S = 5.0, 60.0
# Between two steps. In a longer gap it was frozen or stuck on the disk, and heard nobody.
_DEAF_S = 1.5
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
        league_clock: Clock | None = None,
        edited: bool = False,
    ) -> None:
        """
        Args:
            new_launch: `train` has just been run, so no member is left from before, and a failure is retried.
            alone: the members live in this process, so none can fall silent.
            league_clock: times snapshots and evaluations, if `clock` should not.
            edited: the user has just changed the settings, if only back, so a failure is retried.
        """
        self.config, self.progress = config, progress = run.config, run.progress
        self._folder, self._alone, self._clock = run.folder, alone, clock
        self._run, self._store, self._league_clock = run, store, league_clock or clock
        self._began_at = self._stepped_at = self._line_at = self._stop_at = clock()
        self._listened_at = self._began_at
        flow = plan_flow(config, Layout.of(config, progress.spec))
        self._roster = roster = Roster()
        self._seating = Seating(config, flow, progress.spec.seats, roster)
        store.teacher = run.teacher
        self._jobs = Jobs(config, progress, roster, self._seating, run.teacher.name if run.teacher else "")
        self._learners = Learners(config, alone, progress, roster, self._jobs)
        self._wiring = Wiring(roster, self._learners, self._seating, flow)
        self._ledger = Ledger(progress)
        self._keeper = CheckpointKeeper(run, store, self._began_at)
        self._figures = Figures(progress, self._ledger, config.reward)
        self._alarm = DropAlarm(self._ledger)
        with run.folder.writing():
            self._open_league(run)
            self._log = MetricsLog(run.folder)
        self._notices = run.notices()
        self.remarks: list[str] = []  # The shell's own notices.
        self._outcome = State.STOPPED
        # The state to put back if the changed settings fail before they have trained anything.
        self._before_changes = (progress.state, progress.failure) if run.changes else None
        # After a crash the members may still be at work: hear from them before replacing anyone.
        self._adopting = not progress.state.ended and not new_launch
        self._reopen(retry_failure=new_launch or edited or bool(run.changes))
        self._version_at_start = progress.version
        self._write_line()

    def heartbeat(self, report: Report) -> Assignment:
        if (known := self._roster.entries.get(report.id)) and report.number < known.report.number:
            return Assignment()  # It was held up, and its sender has long stopped waiting.
        now = self._clock()
        if not known and report.job.run_id not in ("", self.progress.run_id):
            self.count({REFUSED_PREFIX + "other_run": 1})
        entry = self._roster.hear(report, now)
        self._figures.add_episodes(growth := self._ledger.enter(report))
        if self._before_changes and growth.get("versions") and self._jobs.has_our_settings(report.job):
            with self._writing("the settings"):
                self._folder.write_config(self.config)
            self._before_changes = None
        if report.leaving:
            return Assignment()
        if report.role == Role.LEARNER:
            self._hear_learner(entry)
            self._review_learners(now)
        else:
            self._jobs.review(entry, self._adopting)
            self._save_serials()
        return self._assign(entry, growth.get("episodes", 0), now)

    def count(self, growth: Mapping[str, float]) -> None:
        """Enters the coordinator's own counters."""
        self._ledger.add(Role.COORDINATOR, growth)

    def step(self) -> None:
        now = self._advance_time()
        if now - self._listened_at > _DEAF_S:
            self._roster.forgive_silence(now)
        self._listened_at = now
        if not self._alone:
            self._roster.evict_silent(now)
        self._adopting = self._adopting and now - self._began_at < SILENCE_S
        if self.progress.state.ended:
            return
        if not self._adopting:
            self._ledger.write_off_all_but(self._roster.entries)
        self._review_learners(now)
        if self.progress.state is State.STOPPING:
            self._end_when_quiet(now)
        elif self._out_of_time():
            self.stop(State.FINISHED)
        elif failure := self._learners.failure or self._alarm.check(now):
            self.stop(State.FAILED, failure)
        if self.league:
            with self._writing("the league"):
                self.league.step(self._roster.entries)
        if self._keeper.is_due(now, wanted=bool(self.league and self.league.wants_policy())):
            self._keeper.request(now)
        if now - self._line_at >= _OVERDUE_LINE_S:
            self._write_line()

    def stop(self, outcome: State, failure: str = "") -> None:
        """Withdraws every job. The run ends when all are wound up and the last checkpoint is saved."""
        if self.progress.state is State.RUNNING:
            self.progress.state, self._stop_at, self._outcome = State.STOPPING, self._clock(), outcome
        if failure and not self.progress.state.ended and not self.progress.failure:
            log.error("the run fails: %s", failure)
            self._outcome, self.progress.failure = State.FAILED, failure

    def change(self, settings: Mapping[str, Any]) -> list[str]:
        """Of live settings. The learners go on from a checkpoint, as after any change of their group."""
        progress, asked = self.progress, flatten(settings)
        config = changed_config(self.config, progress, asked)
        if not (made := changes(self.config, config)):
            return made
        with self._folder.writing():
            if self.league:
                self.league.save()
            league = gather(config, progress.spec, self._folder)
            self._folder.write_config(config)
            if any(change.startswith(("league.", "eval.")) for change in made):
                self._open_league(replace(self._run, config=config, league=league))
        self.config, self._before_changes = config, None
        self._jobs.configure(config)
        self._keeper.settings, self._figures.reward = config.checkpoint, config.reward
        note_overruled(progress, asked)
        progress.changes.append(
            Change(elapsed_s=progress.elapsed_s, steps_trained=progress.steps_trained, settings=made)
        )
        if progress.state.ended:
            self._learners.forgive()
            self._alarm = DropAlarm(self._ledger)
            self._reopen(retry_failure=True)
        self._write_line()
        return made

    def request_checkpoint(self) -> bool:
        """Says whether there is a learner with something new to save."""
        self._keeper.request(self._clock())
        # One that is leaving has no job any more, but has yet to hand its last checkpoint over.
        return bool(self._learners.first() or self.is_a_learner_leaving()) and self._keeper.is_behind()

    def is_idle(self) -> bool:
        """Nobody plays or trains, or is about to."""
        state, ends = self.progress.state, (Role.AI_SERVER, Role.LEARNER)
        waits = state is State.RUNNING and self._clock() - self._began_at > _START_S
        return state.ended or (waits and not any(map(self._roster.present, ends)))

    def is_a_learner_leaving(self) -> bool:
        return any(entry.report.draining for entry in self._learners.members())

    def checkpoint_on_offer(self) -> tuple[str, str] | None:
        """A learner's address and the name of its checkpoint, if one has a newer than any so far."""
        offers = [entry.report for entry in self._learners.members() if self._is_offer_new(entry)]
        newest = max(offers, key=lambda report: report.checkpoint_version, default=None)
        return newest and (newest.address, newest.checkpoint)

    def commit(self, blob: Blob) -> None:
        with self._writing("a checkpoint"):
            if not (policy := self._keeper.commit(blob, self._clock)).header.version:
                return
            if self.league:
                self.league.offer(policy)
            elif (mean := self._figures.episode_means()["return_mean"]) is not None:
                self._best.offer(policy.encode(), mean)

    def notices(self) -> list[str]:
        notices = [*self._notices, *self.remarks, self._seating.notice()]
        for last in self.progress.changes[-1:]:
            notices.append(f"changed at {last.steps_trained:,} steps: {' '.join(last.settings)}")
        if self.progress.state is State.RUNNING and self._clock() - self._began_at > SILENCE_S:
            notices += [
                f"no {role} has joined; waiting for one"
                for role in _WORKER_ROLES
                if not self._roster.present(role)
            ]
            learners, pools = (len(self._roster.present(role)) for role in (Role.LEARNER, Role.MEMORY_POOL))
            if learners > pools > 0:
                notices.append("there are more learners than memory pools, so some train on nothing")
        return [notice for notice in notices if notice]

    def status(self) -> dict[str, Any]:
        return {
            **describe_run(self.config, self.progress, self.line),
            "notices": self.notices(),
            "members": [describe_member(entry) for entry in self._roster.entries.values()],
        }

    def load(self) -> Load:
        total, servers = self._ledger.total, self._roster.working(Role.AI_SERVER)
        return Load(
            servers=sum(entry.report.HasField("version") for entry in servers),
            most_servers=self._seating.max_games,
            learners=len(self._learners.members()) * self._learners.is_training(),
            incarnation=self.progress.incarnation,
            totals=Totals(
                servers_idle_s=total(Role.AI_SERVER, "idle_seconds"),
                learners_idle_s=total(Role.LEARNER, "idle_seconds"),
                versions=total(Role.LEARNER, "versions"),
                generated=total(Role.AI_SERVER, "steps_generated"),
                overwritten=self._ledger.dropped().get("overwritten", 0),
            ),
        )

    def close(self) -> None:
        if self._before_changes and self._before_changes[0].ended and self.progress.state is State.FAILED:
            self.progress.state, self.progress.failure = self._before_changes
        if self.league:
            with self._writing("the league"):
                self.league.save()
        with self._writing("the run's state"):
            self._folder.write_progress(self.progress)
        self._log.close()
        self._folder.close()

    @contextmanager
    def _writing(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            failure = f"cannot write {what} in {self._folder.path}: {error.strerror}"
            if self._keeper.version:
                failure += ". The last checkpoint is whole: make room, and the same command resumes from it"
                failure += " (under `serve`, with any setting changed)"
            self.stop(State.FAILED, failure)

    def _open_league(self, run: OpenRun) -> None:
        self._best = Best(run.config, run.progress, run.folder)
        self.league = run.league and League(run, run.league, self._best, self._store, self._league_clock)

    def _reopen(self, retry_failure: bool) -> None:
        progress = self.progress
        if not self._adopting:
            # The idle members of a run that has ended may still be there.
            self._close_books(list(progress.accounts) if progress.state.ended else [])
        out_of_steps = progress.steps_trained >= (self.config.budget.steps or math.inf)
        if (out_of_steps or self._out_of_time()) and not self._adopting:
            progress.state, progress.failure = State.FINISHED, ""
        elif retry_failure or progress.state is not State.FAILED:
            progress.state, progress.failure = State.RUNNING, ""

    def _hear_learner(self, entry: Entry) -> None:
        report, progress = entry.report, self.progress
        if report.remark and report.remark not in self._notices:
            self._notices.append(report.remark)
        if self._learners.is_current(entry) and report.HasField("version"):
            if report.version >= progress.version:
                progress.version, progress.steps_trained = report.version, report.steps_trained
            if report.budget_spent and self._jobs.has_our_settings(report.job):
                self.stop(State.FINISHED)
            if progress.state is State.RUNNING and self._advance_time() - self._line_at >= _LINE_S:
                self._write_line()

    def _review_learners(self, now: float) -> None:
        if self._learners.review(self._keeper.name, now, self._adopting):
            self._roll_back()
            self._alarm.expects_stale = self.progress.version > 0
        self._save_serials()

    def _save_serials(self) -> None:
        if self._jobs.unsaved:
            self._jobs.unsaved = False
            with self._writing("the run's state"):
                self._folder.write_progress(self.progress)

    def _assign(self, entry: Entry, new_episodes: float, now: float) -> Assignment:
        report, progress, assignment = entry.report, self.progress, self._wiring.routes(entry, now)
        starting = progress.version == self._version_at_start and now - self._began_at < _START_S
        eager = starting or progress.state is State.STOPPING or (entry.busy and not entry.job)
        if entry.job:
            assignment.job.CopyFrom(entry.job)
        if report.role == Role.LEARNER:
            assignment.meeting_point = self._learners.meeting_point()
            assignment.checkpoint_request = self._keeper.requests if entry is self._learners.first() else 0
            assignment.checkpoint_committed = "" if self._is_offer_new(entry) else report.checkpoint
            eager |= not progress.state.ended and (self._keeper.awaited or not self._learners.is_training())
        elif self.league and entry.job and report.role == Role.AI_SERVER:
            assignment.matches.extend(self.league.heartbeat(report, entry.job, new_episodes))
        assignment.next_heartbeat_s = self._roster.pace(entry, eager, self.is_idle())
        return assignment

    def _is_offer_new(self, learner: Entry) -> bool:
        report = learner.report
        return self._learners.is_current(learner) and report.checkpoint_version > self._keeper.handled_version

    def _end_when_quiet(self, now: float) -> None:
        busy = [entry for entry in self._roster.entries.values() if entry.busy]
        patience = _WORKERS_STOP_S + 3 * self._roster.least_server_pause_s()
        if any(entry.busy for entry in self._learners.members()):
            patience = max(patience, _LEARNER_STOP_S)
        if self._outcome is State.FINISHED:  # Nobody is waiting at a Ctrl-C, so a slow game may end its step.
            patience = max(patience, self.config.rollout.step_timeout_s)
        if self._adopting or (busy and now - self._stop_at < patience):
            return
        if self._keeper.is_behind():
            self.stop(State.FAILED, "the learner was lost before its last checkpoint was saved")
        self._close_books([key for key, entry in self._roster.entries.items() if not entry.busy])
        self.progress.state = self._outcome
        log.info("the run has %s", self.progress.state)
        self._write_line()

    def _write_line(self) -> None:
        self._line_at = self._clock()
        servers, learners = (len(self._roster.working(role)) for role in (Role.AI_SERVER, Role.LEARNER))
        self.line = self._figures.line(servers, learners)
        self.line |= self.league.figures() if self.league else {}
        with self._writing("the metrics"):
            self._log.write(self.line)
        with self._writing("the run's state"):
            self._folder.write_progress(self.progress)

    def _advance_time(self) -> float:
        now = self._clock()
        if not self.progress.state.ended:
            self.progress.elapsed_s += now - self._stepped_at
        self._stepped_at = now
        return now

    def _out_of_time(self) -> bool:
        return self.progress.elapsed_s >= 60 * (self.config.budget.minutes or math.inf)

    def _roll_back(self) -> None:
        self._ledger.roll_back(self._keeper.version, self._keeper.steps_trained)
        self._keeper.handled_version = self._keeper.version

    def _close_books(self, present: list[str]) -> None:
        self._ledger.write_off_all_but(present)
        self._roll_back()
        self._ledger.settle()
