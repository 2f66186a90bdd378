"""Who is in the run. What a heartbeat asks of it takes the same time however many they are."""

import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Job, Peer, Report

log = logging.getLogger(__name__)
SILENCE_S = 4.0
# Starting and stopping each take several rounds of heartbeats.
_HEARTBEAT_S, _EAGER_HEARTBEAT_S, _IDLE_HEARTBEAT_S = 0.5, 0.1, 1.0
# Of all AI servers together. One that needs another peer does not wait for its turn.
_SERVER_HEARTBEATS_PER_S = 200
_SHUNNED_S = 10.0


@dataclass(eq=False)
class Entry:
    report: Report
    heard_at: float
    job: Job | None  # The one it should be on.
    pause_s: float = _HEARTBEAT_S  # Until its next heartbeat.
    # As it was last told.
    sends_to: list[str] = field(default_factory=list)
    weights_from: str = ""
    # What has failed it, and until when it is kept away from that.
    shuns: dict[str, float] = field(default_factory=dict)
    accused: bool = False  # By another, since it was last heard.

    @property
    def id(self) -> str:
        return self.report.id

    @property
    def busy(self) -> bool:
        return self.job is not None or self.report.HasField("job")

    @property
    def peer(self) -> Peer:
        return Peer(id=self.report.id, address=self.report.address)


class Roster:
    """Members stay in the order in which they joined."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.server_changes = 0  # Rises whenever one comes, gets or loses a job, drains or goes.
        self._by_role: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        self._senders: defaultdict[str, int] = defaultdict(int)

    def hear(self, report: Report, now: float) -> Entry:
        if (entry := self.entries.get(report.id)) is None:
            log.info("%s joined from %s", report.id, report.address)
            # It may be at work already, on a job from before this coordinator started.
            entry = Entry(report, now, report.job if report.HasField("job") else None)
            self.entries[report.id] = self._by_role[report.role][report.id] = entry
            self.server_changes += report.role == Role.AI_SERVER
        elif report.draining != entry.report.draining:
            self.server_changes += report.role == Role.AI_SERVER
        entry.report, entry.heard_at, entry.accused = report, now, False
        if (job := entry.job) and (job.run_id, job.serial) == (report.run_id, report.finished):
            self.set_job(entry, None)
        entry.shuns = {name: until for name, until in entry.shuns.items() if until > now}
        for name in report.complaints:
            entry.shuns[name] = now + _SHUNNED_S
            if accused := self.entries.get(name):
                accused.accused = True
        if report.leaving:
            log.info("%s left", report.id)
            self._remove(entry)
        return entry

    def set_job(self, entry: Entry, job: Job | None) -> None:
        entry.job = job
        self.server_changes += entry.report.role == Role.AI_SERVER

    def evict_silent(self, now: float) -> None:
        for entry in [each for each in self.entries.values() if now - each.heard_at > SILENCE_S]:
            if (silence_s := now - entry.heard_at) > 4 * entry.pause_s:
                log.warning("%s has been silent for %.0f s, and is taken for dead", entry.id, silence_s)
                self._remove(entry)

    def forgive_silence(self, now: float) -> None:
        """The coordinator itself was not listening."""
        for entry in self.entries.values():
            entry.heard_at = now

    def pace(self, entry: Entry, eager: bool, idle: bool) -> float:
        entry.pause_s = _EAGER_HEARTBEAT_S if eager else _IDLE_HEARTBEAT_S if idle else _HEARTBEAT_S
        if entry.report.role == Role.AI_SERVER:
            entry.pause_s = max(entry.pause_s, self.least_server_pause_s())
        return entry.pause_s

    def least_server_pause_s(self) -> float:
        return len(self.present(Role.AI_SERVER)) / _SERVER_HEARTBEATS_PER_S

    def present(self, role: Role) -> Collection[Entry]:
        return self._by_role[role].values()

    def working(self, role: Role) -> list[Entry]:
        return [entry for entry in self.present(role) if entry.job]

    def route(self, sender: Entry, receivers: list[str]) -> None:
        for receiver in sender.sends_to:
            self._senders[receiver] -= 1
            if not self._senders[receiver]:
                del self._senders[receiver]
        for receiver in receivers:
            self._senders[receiver] += 1
        sender.sends_to = receivers

    def senders_to(self, receiver: Entry) -> int:
        return self._senders.get(receiver.id, 0)

    def _remove(self, entry: Entry) -> None:
        self.route(entry, [])
        self.server_changes += entry.report.role == Role.AI_SERVER
        del self.entries[entry.id], self._by_role[entry.report.role][entry.id]


def describe_member(entry: Entry) -> dict[str, Any]:
    report, job = entry.report, entry.job
    return {
        **{
            name: getattr(report, name)
            for name in ("id", "role", "pid", "host", "address", "metrics_address")
        },
        "working": job is not None,
        "draining": report.draining,
        "envs": job.envs if job else 0,
        "rank": job.rank if job and job.learners else None,
        "version": report.version if report.HasField("version") else None,
        "sends_to": next(iter(entry.sends_to), None),
        "also_sends_to": entry.sends_to[1:],
        "weights_from": entry.weights_from or None,
        "waiting_for": report.waiting_for or None,
    }
