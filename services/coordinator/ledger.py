"""The ledger: generated = trained + in flight + dropped + lost."""

from collections import Counter
from collections.abc import Collection, Mapping

from sparring.runs.progress import Account, Progress
from sparring.transport.core import Role
from sparring.transport.meter import DROPPED_PREFIX, REFUSED_PREFIX, by_reason, steps_held
from sparring.transport.wire.coordinator_pb2 import Report

# Kept in case their members were only silent, and report again.
_MAX_CLOSED_ACCOUNTS = 1000


class Ledger:
    """Sums the members' counters into the run's Progress."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def enter(self, report: Report) -> dict[str, float]:
        """Returns how much each counter grew."""
        progress = self._progress
        account = progress.accounts.setdefault(report.id, Account())
        if account.closed:
            account.closed = False
            progress.steps_lost -= max(0, steps_held(account.counters))
        # A worker that comes from another run counts afresh with its first job here.
        counters = dict(report.counters) if report.run_id in ("", progress.run_id) else account.counters
        growth = {name: value - account.counters.get(name, 0) for name, value in counters.items()}
        account.counters, account.working = counters, report.HasField("job")
        self.add(report.role, growth)
        if growth.get("steps_in_doubt"):
            progress.faulted = True
        if report.leaving:
            self._close(account)
        return growth

    def add(self, role: str, growth: Mapping[str, float]) -> None:
        totals = self._progress.totals.setdefault(role, {})
        for name, amount in growth.items():
            totals[name] = totals.get(name, 0) + amount

    def write_off_all_but(self, present: Collection[str]) -> None:
        accounts = self._progress.accounts
        for member_id, account in accounts.items():
            if not account.closed and member_id not in present:
                self._progress.faulted |= account.working  # An idle member has reported all it did.
                self._close(account)
        for member_id in [key for key, account in accounts.items() if account.closed][:-_MAX_CLOSED_ACCOUNTS]:
            del accounts[member_id]

    def roll_back(self, version: int, steps_trained: int) -> None:
        """Training that no checkpoint holds is lost."""
        progress = self._progress
        if progress.steps_trained != steps_trained:
            progress.faulted = True
            progress.steps_lost += max(0, progress.steps_trained - steps_trained)
        progress.version, progress.steps_trained = version, steps_trained

    def total(self, role: Role, name: str) -> float:
        return self._progress.totals.get(role, {}).get(name, 0)

    def dropped(self) -> dict[str, int]:
        return self._by_reason(DROPPED_PREFIX)

    def refused(self) -> dict[str, int]:
        return self._by_reason(REFUSED_PREFIX)

    def settle(self) -> None:
        """With nothing in flight, whatever the servers generated and nobody accounts for is lost."""
        progress = self._progress
        accounted = progress.steps_trained + sum(self.dropped().values())
        generated = int(self.total(Role.AI_SERVER, "steps_generated"))
        if progress.faulted:  # A killed server generated more than it had time to report.
            generated = max(generated, accounted + progress.steps_lost, progress.steps_generated)
            progress.totals.setdefault(Role.AI_SERVER, {})["steps_generated"] = generated
        progress.steps_generated, progress.steps_lost = generated, generated - accounted
        progress.faulted = False

    def balance(self) -> dict[str, int]:
        progress = self._progress
        dropped = sum(self.dropped().values())
        accounted = progress.steps_trained + dropped + progress.steps_lost
        if not progress.state.ended:
            # Members report at different moments, so the servers' own count may be the older one.
            generated = int(self.total(Role.AI_SERVER, "steps_generated"))
            progress.steps_generated = max(progress.steps_generated, generated, accounted)
        return {
            "steps_generated": progress.steps_generated,
            "steps_trained": progress.steps_trained,
            "steps_in_flight": progress.steps_generated - accounted,
            "steps_dropped": dropped,
            "steps_lost": progress.steps_lost,
        }

    def _by_reason(self, prefix: str) -> dict[str, int]:
        reasons: Counter[str] = Counter()
        for totals in self._progress.totals.values():
            reasons.update(by_reason(totals, prefix))
        return dict(reasons)

    def _close(self, account: Account) -> None:
        account.closed = True
        self._progress.steps_lost += max(0, steps_held(account.counters))
