"""Dogfights as a BatchEnv."""

from collections.abc import Mapping
from math import degrees
from typing import Any

import numpy as np

from sparring import Array, BatchEnv
from sparring.games.dogfight.fight import CRASHED, MOST_STEPS, SHOT, STEP_S, Fight
from sparring.games.dogfight.jet import Jet
from sparring.games.dogfight.missile import Missile
from sparring.games.dogfight.spec import ACTION, OBSERVATION, describe, read_rules


class Dogfight(BatchEnv):
    frames_per_s = 2 / STEP_S  # Twice as fast as life.

    def __init__(self, games: int, **game_args: Any) -> None:
        super().__init__(describe(**game_args), games)
        self._rules = read_rules(game_args)
        self.fights: dict[int, Fight] = {}
        for masks in self.masks.values():
            masks[:] = np.arange(masks.shape[-1]) < np.array(self.spec.actions[0].sizes)[:, None]

    def reset(self, seeds: np.random.SeedSequence) -> None:
        # New jets, since JSBSim's own reset keeps a trace of the flight before.
        streams = map(np.random.default_rng, seeds.generate_state(self.games, np.uint64))
        self.fights = {game: Fight(self._rules, stream) for game, stream in enumerate(streams)}
        self.acting.fill(True)
        self._clear()
        for game in self.fights:
            self._show(game)

    def step(self, actions: Mapping[str, Array]) -> None:
        self._clear()
        chosen = actions[ACTION].tolist()
        for game in self.acting[:, 0].nonzero()[0].tolist():
            self.rewards[game] = (fight := self.fights[game]).step(chosen[game])
            if fight.over:
                self._end(game, fight)
            self._show(game)

    def stagger(self) -> None:
        """Each game's first fight has another share of the time left."""
        for game, fight in self.fights.items():
            fight.steps = int(MOST_STEPS * self.stagger_phases[game])

    def retire(self, games: Array) -> None:
        self.acting[games] = False

    def scene(self, game: int) -> dict[str, Any]:
        fight = self.fights[game]
        jets = [
            _pose(jet) | {"g": round(jet.load, 1), "fate": fate, "missiles": left}
            for jet, fate, left in zip(fight.jets, fight.fates, fight.missiles_left, strict=True)
        ]
        missiles = [missile and _pose(missile) for missile in fight.missiles]
        return {"seconds": round(fight.steps * STEP_S, 1), "jets": jets, "missiles": missiles}

    def _clear(self) -> None:
        self.rewards.fill(0)
        self._clear_endings()

    def _show(self, game: int) -> None:
        fight = self.fights[game]
        self.observations[OBSERVATION][game] = fight.observe()
        if self._rules.missiles:
            self.masks[ACTION][game, :, -1, 1] = fight.may_fire(0), fight.may_fire(1)

    def _end(self, game: int, fight: Fight) -> None:
        self.over[game] = True
        (self.terminated if any(fight.fates) else self.truncated)[game] = True
        self.final_observations[OBSERVATION][game] = fight.observe()
        if self._rules.judge == "kills":
            self.ranks[game] = [bool(fate) for fate in fight.fates]
        self.info("kills")[game] = [fate == SHOT for fate in reversed(fight.fates)]
        self.info("crashes")[game] = [fate == CRASHED for fate in fight.fates]
        if self.restarts:
            fight.start()
        else:
            self.acting[game] = False


def _pose(flyer: Jet | Missile) -> dict[str, Any]:
    (north, east, down), velocity, _ = flyer.body
    angles = (round(degrees(angle), 1) for angle in flyer.attitude)
    metres = {"north": north, "east": east, "altitude": -down, "speed": float(np.linalg.norm(velocity))}
    pose = {name: round(value, 1) for name, value in metres.items()}
    return pose | dict(zip(("roll", "pitch", "heading"), angles, strict=True))
