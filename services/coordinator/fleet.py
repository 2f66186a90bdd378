"""On Kubernetes: releases the workers when the run ends, brings them back, and applies the autoscaler."""

import logging
import math
from typing import TYPE_CHECKING

from sparring.config.schema import Autoscale
from sparring.errors import RunError
from sparring.transport.core import Role

from .autoscaler import Autoscaler, Load, Observer, Period

if TYPE_CHECKING:
    from sparring.cluster.namespace import Namespace

log = logging.getLogger(__name__)
_DEPLOYMENTS = (Role.AI_SERVER, Role.DISPATCHER, Role.LEARNER)
# The ConfigMap that remembers their sizes. It outlasts the coordinator and the run folder.
_RELEASED = "released-workers"
_REVIEW_S = 5.0


class Fleet:
    def __init__(self, namespace: Namespace, settings: Autoscale) -> None:
        self.trouble = ""
        self._namespace = namespace
        self._observer = Observer(settings.every_s)
        self._autoscaler = Autoscaler(settings) if settings.max_servers else None
        self._reviewed_at, self._restored = -math.inf, False

    def step(self, ended: bool, load: Load, now: float) -> None:
        period = self._observer.see(load, now) if self._autoscaler else None
        due = now - self._reviewed_at >= _REVIEW_S
        try:
            if due and (ended or not self._restored):
                self._reviewed_at = now
                self._release() if ended else self._restore()
                self._restored, self.trouble = not ended, ""
            elif period and not ended:
                self._autoscale(period)
                self.trouble = ""
        except RunError as error:
            self.trouble = f"{error}; trying again"

    def _release(self) -> None:
        for name in _DEPLOYMENTS:
            if replicas := self._namespace.replicas(name):
                self._namespace.change_map(_RELEASED, {name: str(replicas)})
                self._namespace.scale(name, 0)
                log.info("released deployment/%s, of %d", name, replicas)

    def _restore(self) -> None:
        sizes = self._namespace.read_map(_RELEASED)
        for name in filter(sizes.__contains__, _DEPLOYMENTS):
            if sizes[name].isdecimal() and not self._namespace.replicas(name):
                self._namespace.scale(name, int(sizes[name]))
                log.info("brought deployment/%s back to %s", name, sizes[name])
            self._namespace.change_map(_RELEASED, {name: None})

    def _autoscale(self, period: Period) -> None:
        assert self._autoscaler
        replicas = self._namespace.replicas(Role.AI_SERVER)
        # None at all is the user's way to pause.
        if replicas and (wanted := self._autoscaler.decide(period, replicas)) != replicas:
            self._namespace.scale(Role.AI_SERVER, wanted)
            idle = f"learners idle {period.learners_idle:.0%} of the time, servers {period.servers_idle:.0%}"
            log.info("scaled the AI servers from %d to %d: %s", replicas, wanted, idle)
