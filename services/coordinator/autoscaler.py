"""How many AI servers the learners can use, judged by which side waits for the other."""

import math
from collections import deque
from typing import NamedTuple

from sparring.config.schema import Autoscale

# A side waits for the other if it idles for more than this share of its time, and twice as much as the other.
_WAITING = 0.2
# Growth aims at learners this busy, and shrinking leaves the servers this busy. Neither invites the other.
_LEARNERS_BUSY, _SERVERS_BUSY = 0.95, 0.85
_FIRST_PATIENCE, _MOST_PATIENCE = 3, 96  # Periods of plenty before servers are given up.
# Members that have just been heard of bring old counts.
_SETTLE_S = 3.0


class Totals(NamedTuple):
    servers_idle_s: float
    learners_idle_s: float
    versions: float
    generated: float
    overwritten: float


class Load(NamedTuple):
    servers: int  # That play.
    most_servers: int  # That the lag limit has games for.
    learners: int  # That train.
    incarnation: int
    totals: Totals


class Period(NamedTuple):
    servers: float  # The mean number that played.
    most_servers: int
    servers_idle: float  # Shares of their time.
    learners_idle: float


class Observer:
    """Cuts the run into periods in which steps were played, and one group of learners was ready for them."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._group: tuple[int, int] | None = None
        self._first: Totals | None = None
        self._began_at = self._seen_at = self._server_s = 0.0

    def see(self, load: Load, now: float) -> Period | None:
        group = (load.incarnation, load.learners) if load.servers and load.learners else None
        if group is None or group != self._group:
            self._group, self._first, self._began_at = group, None, now + _SETTLE_S
        self._server_s += load.servers * (now - self._seen_at)
        self._seen_at, period = now, None
        if now < self._began_at + self._period_s * bool(self._first):
            return None
        if self._first:
            grown = Totals(*(last - first for first, last in zip(self._first, load.totals, strict=True)))
            period = self._judge(grown, load)
        self._first, self._began_at, self._server_s = load.totals, now, 0.0
        return period

    def _judge(self, grown: Totals, load: Load) -> Period | None:
        seconds = self._seen_at - self._began_at
        learners_idle = min(1, grown.learners_idle_s / load.learners / seconds)
        if not grown.generated or not (grown.versions or learners_idle > _WAITING):
            return None  # Something hangs, which no number of servers would mend.
        busy = max(0, 1 - grown.servers_idle_s / self._server_s)
        # Games that cannot pause are never held back: their work is thrown away instead.
        kept = max(0, 1 - grown.overwritten / grown.generated)
        return Period(self._server_s / seconds, load.most_servers, 1 - busy * kept, learners_idle)


class Autoscaler:
    def __init__(self, settings: Autoscale) -> None:
        assert settings.max_servers
        self._fewest, self._most = settings.min_servers, settings.max_servers
        self._enough: deque[int] = deque()  # In each of the latest periods of plenty.
        self._patience, self._has_shrunk = _FIRST_PATIENCE, False

    def decide(self, period: Period, replicas: int) -> int:
        """`replicas` includes pods that do not play yet, so a full cluster is not asked for ever more."""
        wanted = replicas
        if _waits(period.servers_idle, period.learners_idle):
            wanted = self._shrink(period, replicas)
        else:
            self._enough.clear()
            if _waits(period.learners_idle, period.servers_idle):
                wanted = self._grow(period, replicas)
        return max(self._fewest, min(wanted, self._most, period.most_servers))

    def _grow(self, period: Period, replicas: int) -> int:
        factor = min(2, _LEARNERS_BUSY / max(1 - period.learners_idle, 0.01))
        wanted = max(replicas, _round_up(period.servers * factor))
        if wanted > replicas and self._has_shrunk:  # That was too soon.
            self._patience, self._has_shrunk = min(2 * self._patience, _MOST_PATIENCE), False
        return wanted

    def _shrink(self, period: Period, replicas: int) -> int:
        self._enough.append(_round_up(period.servers * (1 - period.servers_idle) / _SERVERS_BUSY))
        if len(self._enough) < self._patience:
            return replicas
        wanted = max(self._enough)
        self._enough.popleft()
        self._has_shrunk |= max(wanted, self._fewest) < replicas
        return min(wanted, replicas)


def _waits(own_idle: float, others_idle: float) -> bool:
    return own_idle > max(_WAITING, 2 * others_idle)


def _round_up(servers: float) -> int:
    return math.ceil(servers - 0.01)  # A mean of equal numbers may come out a little above them.
