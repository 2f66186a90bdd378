"""The tree along which AI servers pass on the weights."""

import heapq
import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from sparring.transport.core import Role

from .roster import Entry, Roster

log = logging.getLogger(__name__)
FANOUT = 3
ROOT = ""
_SUSPECTED_S = 60.0
# Planning takes time in proportion to the fleet, so a large one is planned less often.
_PAUSE_S_PER_SERVER = 1e-4
_LAST_RESORT = 1 << 20  # As a depth.


def plan_tree(by_host: Iterable[Sequence[str]], suspects: Sequence[str]) -> dict[str, str]:
    """Each server's parent. The weights enter a host once, at the shallowest free place, and spread in it.

    Suspects come last, and relay only to each other.
    """
    hosts, parents = list(by_host), dict[str, str]()
    firsts = [host[number] for number in range(FANOUT) for host in hosts[:FANOUT] if number < len(host)]
    free: list[tuple[int, int, str]] = []  # A heap of places: depth, order of arrival, parent.
    for host in hosts:
        local: deque[tuple[int, int, str]] = deque()
        for server in host:
            if server in firsts[:FANOUT]:
                depth, parents[server] = 1, ROOT
            else:
                depth, _, parents[server] = local.popleft() if local else heapq.heappop(free)
            local.extend([(depth + 1, len(parents), server)] * FANOUT)
        for place in local:
            heapq.heappush(free, place)
    for server in suspects:
        depth, _, parents[server] = heapq.heappop(free) if free else (1, 0, ROOT)
        for _ in range(FANOUT):
            heapq.heappush(free, (max(depth + 1, _LAST_RESORT), len(parents), server))
    return parents


class WeightTree:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._parents: dict[str, str] = {}
        self._suspects: dict[str, float] = {}  # Until when, with the latest accused last.
        self._root: Entry | None = None
        self._planned_for, self._plan_at = -1, 0.0

    def parent_of(self, server: Entry, root: Entry | None, now: float) -> Entry | None:
        if root is not self._root:  # Whoever was blamed for the old one's silence is innocent.
            self._root, self._suspects, self._planned_for = root, {}, -1
        if root and server.weights_from in server.report.complaints:
            # One that cannot reach the learner is a bad relay itself.
            suspect = server.id if server.weights_from == root.id else server.weights_from
            if self._suspects.pop(suspect, None) is None:
                log.warning("%s gets no weights from %s", server.id, server.weights_from)
            self._suspects[suspect], self._planned_for = now + _SUSPECTED_S, -1
        while self._suspects and next(iter(self._suspects.values())) < now:
            del self._suspects[next(iter(self._suspects))]
            self._planned_for = -1
        if self._planned_for != self._roster.server_changes and now >= self._plan_at:
            self._plan(now)
        parent = self._parents.get(server.id)
        return root if parent == ROOT else self._roster.entries.get(parent or "")

    def _plan(self, now: float) -> None:
        by_host, last = defaultdict(list), dict.fromkeys(self._suspects, False)
        for entry in self._roster.working(Role.AI_SERVER):
            if entry.id in last or entry.report.draining:
                last[entry.id] = True
            else:
                by_host[entry.report.host].append(entry.id)
        self._parents = plan_tree(by_host.values(), [server for server, here in last.items() if here])
        self._planned_for = self._roster.server_changes
        self._plan_at = now + _PAUSE_S_PER_SERVER * len(self._parents)
