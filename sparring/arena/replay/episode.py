"""One episode, played step by step, with what each seat thought and did."""

import math
from typing import Any

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.play import Endings, Play
from sparring.arena.lineup import Lineup, check_length
from sparring.arena.page import rounded
from sparring.arena.replay.choices import Move
from sparring.data.turn import Actor, Decision, Turn
from sparring.league.outcome import duels

# By seat: its `choices`, a policy's `value`, and in a game with a drawing its `actions`.
Moves = dict[int, dict[str, Any]]
_USUAL_FRAMES_PER_S = 6.0


class Episode:
    """Of a lineup with one game. `number` turns the seating, as an episode's number does in `eval`."""

    def __init__(self, lineup: Lineup, number: int) -> None:
        self.lineup, self.env = lineup, lineup.env
        self.steps = 0
        self.returns = np.zeros(self.env.spec.seats)
        self._endings: Endings | None = None
        self._moves: Moves = {}
        overheard = {key: _Overheard(actor, lineup, self._moves) for key, actor in lineup.actors.items()}
        self._play = Play(self.env, overheard)
        self._play.players[:] = lineup.seating(np.array([number % 2**32]))

    @property
    def over(self) -> bool:
        return self._endings is not None

    @property
    def frames_per_s(self) -> float:
        stated = getattr(self.env, "frames_per_s", None)
        return float(stated) if stated and 0 < stated < math.inf else _USUAL_FRAMES_PER_S

    def step(self) -> Moves:
        check_length(self.steps)
        self._moves.clear()
        self._endings = self._play.step()
        self.returns += self.env.rewards[0].sum(axis=1)
        self.steps += 1
        return dict(self._moves)

    def describe_seats(self) -> list[dict[str, Any]]:
        """Once it is over."""
        spec, results = self.env.spec, self._results()
        return [
            {
                "name": spec.seat_names[seat],
                "role": spec.seat_roles[seat],
                "player": self.lineup.names[player],
                "result": results[spec.seat_teams[seat]],
            }
            for seat, player in enumerate(self._play.players[0])
        ]

    def _results(self) -> list[str]:
        """A word or two for each team. None where there is no rival, or NaN leaves it open."""
        assert self._endings
        spec, teams = self.env.spec, self.env.spec.team_count
        with np.errstate(invalid="ignore"):
            margin = self.lineup.config.league.draw_margin
            results = duels(spec, self._endings.ranks, self._endings.returns, margin)[0]
        if teams == 1 or (results + results.T != 1).any():
            return [""] * teams
        places = (1 + (results == 0).sum(axis=1)).tolist()
        first = "won" if places.count(1) == 1 else "drew"
        return [first if place == 1 else "lost" if teams == 2 else f"place {place}" for place in places]


class _Overheard:
    """An actor whose moves are noted."""

    def __init__(self, actor: Actor, lineup: Lineup, moves: Moves) -> None:
        self._actor, self._lineup, self._moves = actor, lineup, moves
        self._roles = lineup.env.spec.by_role()

    def decide(self, turn: Turn) -> Decision:
        actor = self._actor
        if isinstance(actor, PolicyActor):
            why = actor.explain(turn)
            decision, values, probabilities = why.decision, why.values, why.probabilities
        else:
            decision, values, probabilities = actor.decide(turn), None, {}
        for row, seat in enumerate(turn.seats.tolist()):
            move = Move(self._lineup.env, self._roles[turn.role], turn, decision, probabilities, row)
            self._moves[seat] = {
                "value": None if values is None else rounded(values[row]),
                "choices": move.choices(),
            }
            if self._lineup.game.drawing:
                self._moves[seat]["actions"] = move.actions()
        return decision
