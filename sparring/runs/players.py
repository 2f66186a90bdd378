"""What a PLAYER argument names: a bot, or a policy file."""

import difflib
import os
from pathlib import Path

from sparring.data.model_file import ModelFile, decode, read_bytes
from sparring.data.spec import GameSpec
from sparring.envs.game import Game
from sparring.errors import InputError
from sparring.importing import is_missing, is_same_code, names_code
from sparring.runs.folder import RunFolder

RANDOM = "random"
_BEST = "@best"


def names_policy(name: str) -> bool:
    """Whether it is a run folder or a policy file, if it is no bot of the game."""
    return name != RANDOM and not name.endswith(".py") and _without_best(name).exists()


def names_run(name: str) -> bool:
    return _without_best(name).is_dir()


def find_bot(name: str, game: Game) -> str | None:
    """The bot's name, or a Kaggle agent's absolute path. None for a policy; an error if it is neither."""
    if name == RANDOM or name in game.bots:
        return name
    if name.endswith(".py"):
        if game.kaggle is None:
            raise InputError(f"{name} is taken for a Kaggle agent, but this is no Kaggle game")
        read_bytes(path := Path(name).expanduser().resolve())
        return str(path)
    if not names_policy(name):
        bots = [RANDOM, *game.bots]
        close = difflib.get_close_matches(name, bots, n=1)
        advice = f"did you mean {close[0]}?" if close else f"the game's bots are {', '.join(bots)}"
        raise InputError(f"{name} is no run folder, policy file or bot; {advice}")
    return None


def read_policy(player: str | os.PathLike[str]) -> ModelFile:
    """A run folder's latest policy, its best as `DIR@best`, a policy file or a checkpoint."""
    name = os.fspath(player)
    if (path := _without_best(name)).is_dir():
        folder = RunFolder(path)
        if not folder.policy_file.exists():
            raise InputError(
                f"{path} has no policy yet" if folder.holds_run() else f"{path} is not a run folder"
            )
        if path != Path(name).expanduser():
            return _best(folder)
        path = folder.policy_file
    elif path.exists() and path != Path(name).expanduser():
        raise InputError(f"{_BEST} goes after a run folder, and {path} is a file")
    return decode(read_bytes(path), path).policy_only()


def read_playable(player: str | os.PathLike[str], factory: str | None, chosen: bool) -> ModelFile:
    """A policy whose network may be built. What the file itself names as code is never imported.

    Args:
        factory: a `net.factory` that the caller trusts. A run folder has its own, unless that file is gone.
        chosen: the user has named it for these players. Otherwise it serves only if it is the same code.
    """
    name, file = os.fspath(player), read_policy(player)
    if not names_code(named := file.header.config.net.factory or ""):
        return file
    offered = factory if factory and (chosen or is_same_code(named, factory)) else None
    own = RunFolder(_without_best(name)).read_config().net.factory if names_run(name) else None
    if trusted := offered if offered and (not own or is_missing(own)) else own:
        return file.with_factory(trusted)
    raise InputError(
        f"{name} was trained with the network {named}, and a policy file may not choose code to run. "
        "Name its run folder, or name the code yourself: net.factory=FILE.py:NAME, or in `load` factory="
    )


def check_fit(name: str, policy: ModelFile, game: str, spec: GameSpec) -> None:
    if difference := policy.header.spec.difference(spec, seating=False):
        raise InputError(f"{name} was trained on other spaces than {game} has: {difference}")


def _best(folder: RunFolder) -> ModelFile:
    latest = read_policy(folder.policy_file)
    if not folder.best_file.exists():
        return latest
    best, mark = read_policy(folder.best_file), folder.read_progress().best
    # In a slow game evaluation falls far behind. Unless it has shown a decline, that speaks for the latest.
    outdated = 2 * best.header.steps_trained < latest.header.steps_trained
    return latest if outdated and not (mark and mark.declined) else best


def _without_best(name: str) -> Path:
    path = Path(name).expanduser()
    return path if path.exists() else Path(name.removesuffix(_BEST)).expanduser()
