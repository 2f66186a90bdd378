"""One evaluation at a time: a frozen copy of the policy against each of `eval.against`."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sparring.config.schema import Eval
from sparring.transport.blobs import Blob
from sparring.transport.wire.league_pb2 import Tally


@dataclass
class Evaluation:
    settings: Eval
    policy: Blob
    steps: int
    tallies: list[tuple[str, Tally]] = field(default_factory=list)
    played: Counter[str] = field(default_factory=Counter)

    def owed(self) -> dict[str, int]:
        """Episodes without a result, by opponent."""
        return {name: self.settings.episodes - self.played[name] for name in self.settings.against}

    def add(self, opponent: str, tally: Tally) -> None:
        self.tallies.append((opponent, tally))
        self.played[opponent] += tally.episodes

    def is_complete(self) -> bool:
        return all(episodes <= 0 for episodes in self.owed().values())

    def figures(self) -> dict[str, Any]:
        """As in `metrics.jsonl`."""
        each = {name: _describe(self._against(name)) for name in self.settings.against}
        mean = sum(figures["score"] for figures in each.values()) / len(each)
        return {"eval_steps": self.steps, "eval_score": mean, "eval": each}

    def standard_error(self) -> float:
        """Of `eval_score`."""
        variances = []
        for name, episodes in self.played.items():
            tallies = self._against(name)
            mean = sum(tally.points for tally in tallies) / episodes
            variances.append((sum(tally.squared_points for tally in tallies) / episodes - mean**2) / episodes)
        return math.sqrt(max(0, sum(variances))) / len(variances)

    def _against(self, opponent: str) -> list[Tally]:
        return [tally for name, tally in self.tallies if name == opponent]


def _describe(tallies: list[Tally]) -> dict[str, Any]:
    episodes = sum(tally.episodes for tally in tallies)
    figures: dict[str, Any] = {
        "episodes": episodes,
        "score": sum(tally.points for tally in tallies) / episodes,
        "win_rate": sum(tally.wins for tally in tallies) / episodes,
        "return_mean": sum(tally.returns for tally in tallies) / episodes,
    }
    played = sum((Counter(tally.episodes_by_role) for tally in tallies), Counter[str]())
    if played:
        figures["return_by_role"] = {
            role: sum(tally.returns_by_role.get(role, 0) for tally in tallies) / count
            for role, count in sorted(played.items())
        }
    return figures
