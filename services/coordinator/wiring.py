"""Who sends to whom, and who reads which ring."""

from collections.abc import Callable

from sparring.data.flow import Flow
from sparring.transport.core import Role
from sparring.transport.wire.coordinator_pb2 import Assignment

from .learners import Learners
from .roster import Entry, Roster
from .seating import Seating
from .weight_tree import WeightTree

# A receiver that has been silent for this long gets nothing more, well before it is taken for dead.
_QUIET_S = 1.5
# How a learner's pool is chosen. Containers have host names of their own, yet may share memory.
_PREFERENCES: tuple[Callable[[Entry, Entry], bool], ...] = (
    lambda learner, pool: learner.report.host == pool.report.host,
    lambda learner, pool: True,
)


class Wiring:
    def __init__(self, roster: Roster, learners: Learners, seating: Seating, flow: Flow) -> None:
        self._roster, self._learners, self._seating, self._flow = roster, learners, seating, flow
        self._tree = WeightTree(roster)

    def routes(self, entry: Entry, now: float) -> Assignment:
        routes, receivers = Assignment(), list[Entry]()
        match entry.job and entry.report.role:
            case Role.AI_SERVER:
                receivers = self._dispatcher_for(entry, now)
                routes.parcel_rows = self._flow.parcel_share(self._seating.servers())
                self._give_parent(entry, routes, now)
            case Role.DISPATCHER:
                pools, dispatchers = list(self._pairs().values()), self._roster.working(Role.DISPATCHER)
                receivers = _pools_for(entry, dispatchers, pools, now)
                routes.parcel_rows = self._flow.parcel_share(max(len(dispatchers), len(pools)))
            case Role.MEMORY_POOL:
                routes.ring_steps = self._flow.ring_share(len(self._learners.members()))
            case Role.LEARNER if pool := self._pairs().get(entry):
                routes.ring = pool.report.ring
        self._roster.route(entry, [receiver.id for receiver in receivers])
        routes.send_to.extend(receiver.peer for receiver in receivers)
        routes.unneeded = entry.report.draining and not self._roster.senders_to(entry)
        return routes

    def _give_parent(self, server: Entry, routes: Assignment, now: float) -> None:
        first = self._learners.first()
        parent = self._tree.parent_of(server, first, now)
        server.weights_from = parent.id if parent else ""
        if parent:
            routes.weights_from.CopyFrom(parent.peer)
        if first:
            routes.published = first.report.published

    def _dispatcher_for(self, server: Entry, now: float) -> list[Entry]:
        """The one it has, unless that fails it or has two servers more than another."""
        usable = _usable_by(server, self._roster.working(Role.DISPATCHER), now)

        def load(dispatcher: Entry) -> float:
            return self._roster.senders_to(dispatcher) - 1.5 * (dispatcher.id in server.sends_to)

        return [min(usable, key=load)] if usable else []

    def _pairs(self) -> dict[Entry, Entry]:
        """Each learner's pool."""
        free = {pool.report.ring: pool for pool in self._roster.working(Role.MEMORY_POOL) if pool.report.ring}
        learners = [learner for learner in self._learners.members() if learner.job]
        pairs = {each: pool for each in learners if (pool := free.pop(each.report.ring, None))}
        for suits in _PREFERENCES:
            for learner in (each for each in learners if each not in pairs):
                rings = (
                    ring for ring, pool in free.items() if ring not in learner.shuns and suits(learner, pool)
                )
                if ring := next(rings, None):
                    pairs[learner] = free.pop(ring)
        return pairs


def _usable_by(sender: Entry, receivers: list[Entry], now: float) -> list[Entry]:
    """Those that seem sound. With none, it may as well keep trying the others."""
    staying = [each for each in receivers if not each.report.draining]
    alive = [each for each in staying if not each.accused and now - each.heard_at < _QUIET_S]
    return [each for each in alive if each.id not in sender.shuns] or alive or staying


def _pools_for(dispatcher: Entry, dispatchers: list[Entry], pools: list[Entry], now: float) -> list[Entry]:
    """Every pool and every dispatcher gets a link, and no more are made, since each holds a parcel."""
    if not (pools := _usable_by(dispatcher, pools, now)):
        return []
    place = dispatchers.index(dispatcher)
    return pools[place :: len(dispatchers)] or [pools[place % len(pools)]]
