"""Google Research Football as a BatchEnv."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring import Array, BatchEnv
from sparring.games.football.actions import Action, on_side
from sparring.games.football.features import legal_actions, observe
from sparring.games.football.match import Match
from sparring.games.football.position import STEPS_PER_S
from sparring.games.football.rewards import Rewards
from sparring.games.football.scenario import Scenario, choose_scenario
from sparring.games.football.spec import ACTION, FACTS, PLAYERS, SITUATION, describe


class Football(BatchEnv):
    """The left side's seats come first. Team-mates share their rewards."""

    frames_per_s = STEPS_PER_S

    def __init__(self, games: int, **game_args: Any) -> None:
        super().__init__(describe(**game_args), games)
        self._scenario = choose_scenario(**game_args)
        self._sides = np.array(self.spec.seat_teams)
        self._signs = 1 - 2 * self._sides[:, None]
        self._matches = [Match() for _ in range(games)]
        self._rewards: dict[int, Rewards] = {}

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self._streams = [np.random.default_rng(seed) for seed in seeds.generate_state(self.games, np.uint64)]
        self._clear()
        for game in range(self.games):
            self._start(game, self._scenario)

    def step(self, actions: Mapping[str, Array]) -> None:
        self._clear()
        for game, (match, chosen) in enumerate(
            zip(self._matches, actions[ACTION.name].tolist(), strict=True)
        ):
            if not self.acting[game, 0]:
                continue
            match.step(chosen)
            full_time = match.decided and not self._scenario.is_drill
            if any(earned := self._rewards[game].earned(match.position, full_time)):
                self.rewards[game] = self._signs * earned
            if match.decided or match.out_of_time:
                self._end(game)
            else:
                self._observe(game, self.observations)

    def stagger(self) -> None:
        """Each game's first match is shorter by another share. Drills end at uneven times by themselves.

        Only in self-play: against the built-in AI the return measures strength, and short matches skew it.
        """
        if self._scenario.seats[1] and not self._scenario.is_drill:
            for game, phase in enumerate(self.stagger_phases.tolist()):
                self._start(game, self._scenario.shortened(phase))

    def retire(self, games: Array) -> None:
        self.acting[games] = False

    def action_names(self, leaf: str, seat: int) -> dict[int, str]:
        """Directions are named as a replay shows them."""
        side = self._sides[seat % self.spec.seats]
        return {on_side(side, action): action.name.lower().replace("_", " ") for action in Action}

    def scene(self, game: int) -> dict[str, Any]:
        position = self._matches[game].position
        return {
            "players": [
                [round(each.place.real, 1), round(each.place.imag, 1), each.side, each.keeper, each.booked]
                if each.playing
                else None
                for each in position.players
            ],
            "ball": np.round([position.ball.real, position.ball.imag, position.ball_height], 2).tolist(),
            "seats": [control.player for control in position.controls],
            "mode": position.mode,
            "score": list(position.score),
            "steps_left": position.steps_left,
        }

    def close(self) -> None:
        for match in self._matches:
            match.close()

    def _clear(self) -> None:
        self.rewards.fill(0)
        self._clear_endings()

    def _start(self, game: int, scenario: Scenario) -> None:
        self._matches[game].start(scenario, int(self._streams[game].integers(1 << 31)))
        self._rewards[game] = Rewards(self._matches[game].position)
        self.acting[game] = True
        self._observe(game, self.observations)

    def _end(self, game: int) -> None:
        match = self._matches[game]
        self.over[game], self.terminated[game], self.truncated[game] = True, match.decided, match.out_of_time
        if match.out_of_time:
            self._observe(game, self.final_observations)
        score = np.array(match.position.score)
        goals, conceded = score[self._sides], score[1 - self._sides]
        self.ranks[game] = goals < conceded
        self.info("goals")[game], self.info("goals_conceded")[game] = goals, conceded
        if self.restarts:
            self._start(game, self._scenario)
        else:
            self.acting[game] = False
            self._observe(game, self.observations)

    def _observe(self, game: int, into: Mapping[str, Array]) -> None:
        position, timed = self._matches[game].position, not self._scenario.is_drill
        for seat, control in enumerate(position.controls):
            players, facts, situation = observe(position, control, timed)
            into[PLAYERS.name][game, seat].flat = players
            into[FACTS.name][game, seat], into[SITUATION.name][game, seat] = facts, situation
            self.masks[ACTION.name][game, seat, 0] = legal_actions(facts, situation)
