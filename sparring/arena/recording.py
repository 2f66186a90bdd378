"""`sparring.record`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.play import Endings
from sparring.arena.episodes import check_count, play_episodes
from sparring.arena.lineup import Lineup, PlayerName, open_lineup
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.data.turn import Actor, Arrays, Decision, Turn
from sparring.episodes import own_file
from sparring.episodes.demonstration import Demonstration
from sparring.errors import InputError
from sparring.league.outcome import duels
from sparring.runs.files import write_atomically

_GAMES = 16  # Each holds its episode in memory.

type Decisions = dict[int, list[tuple[Arrays, ...]]]  # By seat: observations, masks and actions.


def record(
    player: PlayerName,
    out: PlayerName,
    episodes: int = 100,
    *,
    against: PlayerName | Sequence[PlayerName] = (),
    greedy: bool = False,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> list[Path]:
    """Plays as `evaluate` does. Files are numbered on from any that the folder holds, and are other
    episodes than those, even with the same seed."""
    check_count(episodes)
    folder, files = Path(out).expanduser().absolute(), list[Path]()
    first = 1 + max((int(file.stem) for file in folder.glob("*") if file.stem.isdecimal()), default=0)
    decisions: Decisions = defaultdict(list)
    games = min(episodes, _GAMES)
    with open_lineup(
        player, against, game=game, settings=settings, seed=seed, greedy=greedy, games=games, shard=first - 1
    ) as lineup:

        def write(endings: Endings, counted: Array) -> None:
            for row in range(len(endings.games)):
                seats = _take_seats(lineup.env.spec, decisions, int(endings.games[row]))
                if counted[row]:
                    data = _encode(lineup, seats, endings, row)
                    files.append(folder / f"{first + len(files):06d}{own_file.SUFFIX}")
                    try:
                        folder.mkdir(parents=True, exist_ok=True)
                        write_atomically(files[-1], data)
                    except OSError as error:
                        raise InputError(f"cannot write in {folder}: {error.strerror}") from None

        witnesses: dict[int, Actor] = {
            key: _Witness(actor, decisions) for key, actor in lineup.actors.items()
        }
        play_episodes(replace(lineup, actors=witnesses), episodes, write)
    return files


class _Witness:
    def __init__(self, actor: Actor, decisions: Decisions) -> None:
        self._actor, self._decisions = actor, decisions

    def decide(self, turn: Turn) -> Decision:
        decision = self._actor.decide(turn)
        actions = {name: np.reshape(each, (len(turn.seats), -1)) for name, each in decision.actions.items()}
        for row, seat in enumerate(turn.seats.tolist()):
            parts = (turn.observations, turn.masks, actions)
            self._decisions[seat].append(
                tuple({name: each[[row]] for name, each in part.items()} for part in parts)
            )
        return decision


def _take_seats(spec: GameSpec, decisions: Decisions, game: int) -> Decisions:
    """By their places in the game."""
    return {seat: own for seat in range(spec.seats) if (own := decisions.pop(game * spec.seats + seat, None))}


def _encode(lineup: Lineup, decisions: Decisions, endings: Endings, row: int) -> bytes:
    spec = lineup.env.spec
    seats = {seat: Demonstration.of(spec.seat_roles[seat], own) for seat, own in decisions.items()}
    with np.errstate(invalid="ignore"):
        results = duels(spec, endings.ranks, endings.returns, lineup.config.league.draw_margin)[row]
    won = (results > 0).all(axis=1) & ((results == 1).any(axis=1) | (spec.team_count == 1))
    players = [[*lineup.names, ""][key] for key in endings.players[row]]
    return own_file.encode(seats, players, [bool(won[team]) for team in spec.seat_teams])
