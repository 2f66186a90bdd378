"""Notices a run in which every step is dropped, which would otherwise look busy for ever."""

from collections import Counter

from sparring.transport.core import Role

from .ledger import Ledger

_SUSTAINED_S = 10.0
# To a new group of learners every open unroll is stale, and a slow game takes long to close them all.
_AFTER_NEW_GROUP_S = 600.0
_ADVICE = {
    "non_finite": "the game gives NaN or infinity in every unroll",
    "non_finite_gradient": "every gradient is NaN or infinite; lower learner.lr",
    "stale": "all are older than pool.max_lag, so new weights are not reaching the AI servers",
    "refused": "their receiver refuses every parcel; see the logs",
}


class DropAlarm:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._accepted = 0.0
        self._before = self._seen = self._fatal_drops()
        self._first_at: float | None = None
        self.expects_stale = False

    def check(self, now: float) -> str | None:
        """Why the run should fail, if it should."""
        dropped = self._fatal_drops()
        # Steps that the learner has taken and kept, trained on or not: a slow game fills a batch slowly.
        accepted = (
            self._ledger.total(Role.LEARNER, "steps_received")
            - dropped["stale"]
            - dropped["non_finite_gradient"]
            - self._ledger.total(Role.LEARNER, "steps_dropped_refused")
        )
        if accepted > self._accepted:
            self._accepted, self._before, self._first_at = accepted, dropped, None
            self.expects_stale = False
        elif dropped != self._seen:
            self._first_at = now if self._first_at is None else self._first_at
            reason = (dropped - self._before).most_common(1)[0][0]
            excused = self.expects_stale and reason == "stale"
            if now - self._first_at >= (_AFTER_NEW_GROUP_S if excused else _SUSTAINED_S):
                return f"every step of the last {now - self._first_at:.0f} s was dropped: {_ADVICE[reason]}"
        self._seen = dropped
        return None

    def _fatal_drops(self) -> Counter[str]:
        return Counter(
            {reason: steps for reason, steps in self._ledger.dropped().items() if reason in _ADVICE}
        )
