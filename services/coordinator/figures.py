"""Turns the ledger's running totals into a line of metrics."""

from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

from sparring.config.schema import Reward
from sparring.data.model_file import OBJECTIVE_PREFIX
from sparring.envs.batch_env import MAX_INFOS
from sparring.runs.progress import Progress, State
from sparring.transport.core import Role
from sparring.transport.meter import INFO, INFO_COUNT, SUM_SUFFIX, term_counters

from .ledger import Ledger

RECENT_EPISODES = 100
_TRANSPORT = "transport"
BOTTLENECKS = (Role.AI_SERVER, _TRANSPORT, Role.LEARNER)
_WINDOW_S = 5.0
# Both ends idle for more than this share of the time: the steps are stuck between them.
_IDLE_SHARE = 0.5


class Figures:
    def __init__(self, progress: Progress, ledger: Ledger, reward: Reward) -> None:
        self._progress, self._ledger, self.reward = progress, ledger, reward
        self._recent_growth: deque[Mapping[str, float]] = deque()
        self._window: deque[dict[str, float]] = deque()
        self._rates: dict[str, Any] = {
            "steps_per_s": 0.0,
            "lag_mean": None,
            "reuse": None,
            "bottleneck": None,
        }

    def add_episodes(self, growth: Mapping[str, float]) -> None:
        if growth.get("episodes", 0) > 0:
            recent = self._progress.recent_episodes
            recent.append((growth["episodes"], growth["return_sum"], growth["episode_steps"]))
            spare = sum(episodes for episodes, _, _ in recent) - RECENT_EPISODES
            while spare >= recent[0][0]:
                spare -= recent.pop(0)[0]
            self._recent_growth.append(growth)
            while len(self._recent_growth) > len(recent):
                self._recent_growth.popleft()

    def episode_means(self) -> dict[str, float | None]:
        recent = self._progress.recent_episodes
        episodes, returns, lengths = (sum(entry[i] for entry in recent) for i in range(3))
        return {
            "return_mean": returns / episodes if episodes else None,
            "episode_length_mean": lengths / episodes if episodes else None,
        }

    def line(self, servers: int, learners: int) -> dict[str, Any]:
        progress = self._progress
        if not progress.state.ended or not self._rates["steps_per_s"]:  # Shutting down is no rate.
            self._update_rates(servers, learners)
        return {
            "elapsed_s": round(progress.elapsed_s, 3),
            "version": progress.version,
            **self._ledger.balance(),
            "dropped_by_reason": self._ledger.dropped(),
            "refused_by_reason": self._ledger.refused(),
            "games_crashed": int(self._ledger.total(Role.AI_SERVER, "games_crashed")),
            "servers": servers,
            "learners": learners,
            "episodes": int(self._ledger.total(Role.AI_SERVER, "episodes")),
            **self.episode_means(),
            **self._reward_terms(),
            **self._infos(),
            **self._rates,
        }

    def _reward_terms(self) -> dict[str, Any]:
        """Over the same episodes as `return_mean`. Between equals a zero-sum term has mean 0, but a size."""
        terms, recent = self._progress.spec.reward_terms, self._recent_growth
        if len(terms) == 1 or not recent:
            return {}
        episodes = sum(growth["episodes"] for growth in recent)
        figures = {}
        for number, weight in enumerate(self.reward.weights_at(terms, self._progress.steps_trained)):
            mean, size = (
                sum(each.get(name, 0) for each in recent) / episodes for name in term_counters(number)
            )
            figures[terms[number]] = {"mean": mean, "size": size, "weight": weight}
        return {"reward_terms": figures}

    def _infos(self) -> dict[str, Any]:
        """Over the same episodes."""
        sums: Counter[str] = Counter()
        for growth in self._recent_growth:
            sums.update(growth)
        names = sorted(key.removeprefix(INFO_COUNT) for key in +sums if key.startswith(INFO_COUNT))
        means = {name: sums[INFO + name] / sums[INFO_COUNT + name] for name in names[:MAX_INFOS]}
        return {"info": means} if means else {}

    def _update_rates(self, servers: int, learners: int) -> None:
        now = {
            **self._progress.totals.get(Role.LEARNER, {}),
            "elapsed_s": self._progress.elapsed_s,
            "servers_idle": self._ledger.total(Role.AI_SERVER, "idle_seconds"),
        }
        window = self._window
        if len(window) == 1 and window[0].get("versions") == now.get("versions"):
            window.clear()  # Nor is starting up.
        window.append(now)
        # It reaches back to the last version, however long a slow game takes over one.
        while (
            len(window) > 2
            and now["elapsed_s"] - window[1]["elapsed_s"] >= _WINDOW_S
            and (window[1].get("versions") != now.get("versions") or len(window) > 120)
        ):
            window.popleft()
        grown = {name: value - window[0].get(name, 0) for name, value in now.items()}
        if not (seconds := grown["elapsed_s"]):
            return
        trained, uses = grown.get("steps_trained", 0), grown.get("step_uses", 0)
        self._rates["steps_per_s"] = round(trained / seconds, 1)
        if trained:
            self._rates |= {"lag_mean": grown["lag_versions"] / uses, "reuse": uses / trained}
        if measurements := grown.get("measurements"):
            for name in (name for name in grown if name.endswith(SUM_SUFFIX)):
                figure, mean = name.removesuffix(SUM_SUFFIX), grown[name] / measurements
                if not figure.startswith(OBJECTIVE_PREFIX):
                    self._rates[figure] = mean
                elif mean:  # The ledger also has those of objectives that the run has given up.
                    self._rates.setdefault("objectives", {})[figure.removeprefix(OBJECTIVE_PREFIX)] = mean
        if servers and learners:
            self._rates["bottleneck"] = _bottleneck(
                grown.get("idle_seconds", 0) / learners / seconds, grown["servers_idle"] / servers / seconds
            )
        elif self._progress.state is State.RUNNING:
            self._rates["bottleneck"] = None


def _bottleneck(learner_idle: float, servers_idle: float) -> str:
    if min(learner_idle, servers_idle) > _IDLE_SHARE:
        return _TRANSPORT
    return Role.AI_SERVER if learner_idle > servers_idle else Role.LEARNER
