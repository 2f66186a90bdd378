"""The bots and policies that a run's settings name, found and checked before the run changes anything."""

from dataclasses import dataclass
from pathlib import Path

from sparring.config.schema import Config
from sparring.data.model_file import decode, read_bytes
from sparring.data.spec import GameSpec
from sparring.envs.find import find_game
from sparring.errors import InputError
from sparring.league.store import read_table
from sparring.league.table import Player, Table
from sparring.runs.folder import RunFolder
from sparring.runs.players import RANDOM, check_fit, find_bot, read_playable
from sparring.transport.blobs import Blob


@dataclass(frozen=True)
class Gathered:
    table: Table
    blobs: dict[str, Blob]  # By name of each snapshot and policy.
    notices: list[str]


def gather(config: Config, spec: GameSpec, folder: RunFolder | None) -> Gathered | None:
    """The league, from the folder of a run that is resumed. None for a game with nobody to play against."""
    if spec.team_count == 1:
        if {*config.league.opponents, *config.eval.against} - {RANDOM}:
            raise InputError(f"{config.game} has one team, so league.opponents and eval.against do not apply")
        return None
    table = read_table(folder.league_file) if folder else Table()
    found = Gathered(table, {}, [])
    rated = [*config.league.opponents, config.league.anchor]
    named = dict.fromkeys([*rated, *config.eval.against])
    for player in list(table.players.values()):
        player.rated = player.kind == "snapshot" or player.name in rated
        if folder and player.kind != "bot" and (player.rated or player.name in named):
            _reopen(player, folder, found)
    for name in named:
        known = table.players.get(name)
        if known and known.kind == "snapshot":
            raise InputError(f"{name} may be retired; to keep it, name its file, snapshots/{known.source}")
        # A copied policy plays on. So does an agent's file, when a run resumes from another directory.
        if not (known and (known.kind == "policy" or _is_elsewhere(name, known))):
            _invite(name, config, spec, found).rated = name in rated
    table.anchor = config.league.anchor
    return found


def _is_elsewhere(name: str, agent: Player) -> bool:
    return name.endswith(".py") and not Path(name).expanduser().exists() and Path(agent.source).exists()


def _reopen(player: Player, folder: RunFolder, found: Gathered) -> None:
    try:
        decode(data := read_bytes(path := folder.snapshots / player.source), path)
        found.blobs[player.name] = Blob.of(data)
    except InputError as error:
        found.table.remove(player.name)
        found.notices.append(f"{error}; the results of {player.name} are forgotten")


def _invite(name: str, config: Config, spec: GameSpec, found: Gathered) -> Player:
    if bot := find_bot(name, find_game(config)):
        player = found.table.players.setdefault(name, Player(name, "bot", bot))
        player.source = bot
        return player
    check_fit(name, file := read_playable(name, config.net.factory, chosen=False), config.game, spec)
    blob = found.blobs[name] = Blob.of(file.encode())
    player = Player(name, "policy", f"opponent-{blob.name[:16]}.safetensors", file.header.steps_trained)
    found.table.players[name] = player
    return player
