"""gfootball's scenario files, and the `game_args` that choose one and say who plays in it."""

import pkgutil
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

from sparring import InputError
from sparring.games.football.engine import library

_SCENARIOS = "gfootball.scenarios"
_FEWEST_STEPS, _MOST_STEPS = 10, 30_000


@dataclass(frozen=True)
class Scenario:
    """Pairs are for the left side and then the right."""

    name: str
    squads: tuple[int, int]  # Players on the pitch.
    seats: tuple[int, int]  # How many of them are controlled at a time. The built-in AI has the others.
    steps: int
    is_drill: bool  # It ends with the first attack, where a match goes on to full time.

    def shortened(self, share: float) -> Self:
        return replace(self, steps=max(_FEWEST_STEPS, round(self.steps * (1 - share))))

    def configure(self, seed: int) -> Any:
        """The engine's settings for one episode. The seed also decides who kicks off."""
        config = _build(self.name, episode=seed >> 1)
        config.left_agents, config.right_agents = self.seats
        config.game_engine_random_seed = seed
        config.reverse_team_processing = bool(seed & 1)  # The side that is moved first has a slight edge.
        if config.second_half < config.game_duration:
            config.second_half = config.second_half * self.steps // config.game_duration
        config.game_duration = self.steps
        return config


def choose_scenario(
    scenario: Any = "11_vs_11_kaggle",
    players: Any = 1,
    opponents: Any = None,
    steps: Any = None,
    **unknown: Any,
) -> Scenario:
    """From the `game_args`, of which it refuses any that do not fit.

    Args:
        players, opponents: seats on the left and on the right. By default the right has as many as the left
            in a match whose sides' built-in AI is equally good, and otherwise none.
        steps: the length of a match, or the time limit of a drill.
    """
    if unknown:
        raise InputError(
            f"football does not take game_args.{next(iter(unknown))}; it takes scenario, players, opponents "
            "and steps"
        )
    library()
    files = pkgutil.iter_modules(import_module(_SCENARIOS).__path__)
    names = [file.name for file in files if not file.name.startswith("test")]
    if scenario not in names:
        raise InputError(f"game_args.scenario is {scenario!r}, but must be one of {', '.join(names)}")
    config = _build(scenario, episode=0)
    if opponents is None:
        even = config.left_team_difficulty == config.right_team_difficulty
        opponents = players if even and not config.end_episode_on_score else 0
    steps = config.game_duration if steps is None else steps
    for key, value, least, most in (
        ("players", players, 1, config.controllable_left_players),
        ("opponents", opponents, 0, config.controllable_right_players),
        ("steps", steps, _FEWEST_STEPS, _MOST_STEPS),
    ):
        if type(value) is not int or not least <= value <= most:
            raise InputError(
                f"game_args.{key} must be a whole number from {least} to {most:,} in {scenario}, "
                f"but is {value!r}"
            )
    squads = len(config.left_team), len(config.right_team)
    return Scenario(scenario, squads, (players, opponents), steps, config.end_episode_on_score)


def _build(name: str, episode: int) -> Any:
    import_module(f"{_SCENARIOS}.{name}").build_scenario(builder := _Builder(episode))
    return builder.config()


class _Builder:
    """What a scenario file calls, under gfootball's names."""

    def __init__(self, episode: int) -> None:
        self._config, self._episode = library().ScenarioConfig.make(), episode
        self._team = self._config.left_team

    def config(self) -> Any:
        return self._config

    def EpisodeNumber(self) -> int:
        return self._episode

    def SetTeam(self, team: Any) -> None:
        self._team = self._config.left_team if team == library().e_Team.e_Left else self._config.right_team

    def AddPlayer(self, x: float, y: float, role: Any, lazy: bool = False, controllable: bool = True) -> None:
        self._team.append(library().FormationEntry(x, y, role, lazy, controllable))

    def SetBallPosition(self, x: float, y: float) -> None:
        self._config.ball_position[0], self._config.ball_position[1] = x, y
