"""Who is in the run, and how they are wired together."""

import logging
from dataclasses import dataclass
from typing import Any

from sparring.config.schema import Config
from sparring.data.flow import Flow
from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Peer, Report

log = logging.getLogger(__name__)
SILENCE_S = 4.0
RELAY_FANOUT = 3


@dataclass(eq=False)
class Entry:
    report: Report
    heard_at: float
    job: Job | None  # The one it should be on.

    @property
    def busy(self) -> bool:
        return self.job is not None or self.report.HasField("job")

    @property
    def peer(self) -> Peer:
        return Peer(id=self.report.id, address=self.report.address)


class Roster:
    """Members stay in the order in which they joined, so one that joins disturbs few others."""

    def __init__(self, config: Config, flow: Flow, seats_per_game: int) -> None:
        self.entries: dict[str, Entry] = {}
        self._config, self._flow = config, flow
        self._max_games = max(1, flow.max_seats // seats_per_game)

    def hear(self, report: Report, now: float) -> Entry:
        if (entry := self.entries.get(report.id)) is None:
            log.info("%s joined from %s", report.id, report.address)
            # It may be at work already, on a job from before this coordinator started.
            entry = self.entries[report.id] = Entry(
                report, now, report.job if report.HasField("job") else None
            )
        entry.report, entry.heard_at = report, now
        if report.leaving:
            log.info("%s left", report.id)
            del self.entries[report.id]
        return entry

    def evict_silent(self, now: float) -> None:
        for member_id in [key for key, entry in self.entries.items() if now - entry.heard_at > SILENCE_S]:
            log.warning("%s has been silent for %.0f s, and is taken for dead", member_id, SILENCE_S)
            del self.entries[member_id]

    def present(self, role: Role) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.report.role == role]

    def working(self, role: Role) -> list[Entry]:
        return [entry for entry in self.present(role) if entry.job]

    def envs_for(self, server: Entry) -> int:
        """Its share of the games that the lag limit allows; 0 if there is none left for it."""
        return self._envs_each() if server in self.present(Role.AI_SERVER)[: self._max_games] else 0

    def seat_notice(self) -> str | None:
        servers = len(self.present(Role.AI_SERVER))
        wanted, active = (
            servers * self._config.rollout.envs,
            min(servers, self._max_games) * self._envs_each(),
        )
        if active == wanted:
            return None
        max_lag = -(
            -self._config.pool.max_lag
            * self._planned_servers()
            * self._config.rollout.envs
            // self._max_games
        )
        return (
            f"only {active:,} of {wanted:,} games play, to keep steps within the lag limit; "
            f"pool.max_lag={max_lag} would let all play, as would a larger learner.batch"
        )

    def routes(self, entry: Entry) -> Assignment:
        routes, learner = Assignment(), next(iter(self.working(Role.LEARNER)), None)
        if entry.job is None:
            return routes
        dispatchers, pools = self.working(Role.DISPATCHER), self.working(Role.MEMORY_POOL)
        if entry.report.role == Role.AI_SERVER:
            servers = self.working(Role.AI_SERVER)
            position = servers.index(entry)
            routes.parcel_rows = self._flow.parcel_share(len(servers))
            if dispatchers:
                routes.send_to.CopyFrom(dispatchers[position % len(dispatchers)].peer)
            if parent := (learner if position < RELAY_FANOUT else servers[position // RELAY_FANOUT - 1]):
                routes.weights_from.CopyFrom(parent.peer)
        elif entry.report.role == Role.DISPATCHER:
            routes.parcel_rows = self._flow.parcel_share(len(dispatchers))
            if learner and (pool := _pool_of(learner, pools)):
                routes.send_to.CopyFrom(pool.peer)
        elif entry.report.role == Role.LEARNER and (pool := _pool_of(entry, pools)):
            routes.ring = pool.report.ring
        return routes

    def describe(self, entry: Entry) -> dict[str, Any]:
        report, routes = entry.report, self.routes(entry)
        return {
            **{
                name: getattr(report, name)
                for name in ("id", "role", "pid", "host", "address", "metrics_address")
            },
            "working": entry.job is not None,
            "envs": entry.job.envs if entry.job else 0,
            "version": report.version if report.HasField("version") else None,
            "sends_to": routes.send_to.id or None,
            "weights_from": routes.weights_from.id or None,
            "waiting_for": report.waiting_for or None,
        }

    def _planned_servers(self) -> int:
        # Counting those still to start spares the first ones a second start.
        return max(len(self.present(Role.AI_SERVER)), self._config.launch.servers)

    def _envs_each(self) -> int:
        # Halved rather than divided, since each change makes every server start its games again.
        envs = self._config.rollout.envs
        while envs > 1 and envs * self._planned_servers() > self._max_games:
            envs //= 2
        return envs


def _pool_of(learner: Entry, pools: list[Entry]) -> Entry | None:
    """The pool whose ring it reads already, or else one on its host."""
    return max(
        (pool for pool in pools if pool.report.ring),
        key=lambda pool: (pool.report.ring == learner.report.ring, pool.report.host == learner.report.host),
        default=None,
    )
