"""`sparring.train`."""

import os
import re
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparring.config.shorthands import with_shorthands
from sparring.config.sources import parse_arguments, to_arguments
from sparring.errors import InputError, RunError
from sparring.importing import USE_A_FILE, end_game_import
from sparring.launch.display import open_display
from sparring.launch.status import Status
from sparring.launch.supervisor import run_processes
from sparring.transport.process import StopFlag, catch_stop_signals


@dataclass(frozen=True)
class Run:
    """A run that has ended. It can stand wherever a path to its folder can."""

    dir: Path
    state: str  # "finished" or "stopped".
    steps_trained: int
    return_mean: float | None
    status: Status = field(repr=False)  # As `sparring.status` gives it.

    def __fspath__(self) -> str:
        return str(self.dir)


def train(
    game: str | os.PathLike[str],
    *,
    run_dir: str | os.PathLike[str] | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    servers: int | None = None,
    dispatchers: int | None = None,
    learners: int | None = None,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    serial: bool = False,
    quiet: bool = False,
) -> Run:
    """Trains on `game` until the budget is spent, resuming if `run_dir` holds a run.

    Ctrl-C saves a checkpoint, and then raises KeyboardInterrupt as usual.

    Raises:
        InputError: an argument, a setting or the game is wrong.
        RunError: the run failed.
    """
    end_game_import()
    overrides = with_shorthands(
        settings or {},
        steps=steps,
        minutes=minutes,
        seed=seed,
        init=None if init is None else os.fspath(init),
        servers=servers,
        dispatchers=dispatchers,
        learners=learners,
    )
    with catch_stop_signals() as stop:
        run = train_until(stop, game, overrides, run_dir, serial, quiet)
    if stop.signal:
        signal.raise_signal(stop.signal)  # A script that loops over seeds must not go on to the next.
    return run


def default_run_dir(game: str) -> Path:
    """The same for the same GAME, so that the same command resumes, and another for a namesake elsewhere."""
    if file := re.fullmatch(r"(.*)\.(?:py(:.*)|ya?ml)", game):
        path = Path(file[1]).expanduser().resolve()
        inside = path.is_relative_to(Path.cwd())
        game = "-".join(path.relative_to(Path.cwd()).parts if inside else path.parts[1:]) + (file[2] or "")
    return Path("runs") / (re.sub(r"[^\w.-]+", "-", game)[-200:].strip("-.") or "run")


def train_until(
    stop: StopFlag,
    game: str | os.PathLike[str],
    overrides: Mapping[str, Any],
    run_dir: str | os.PathLike[str] | None,
    serial: bool,
    quiet: bool,
) -> Run:
    if not isinstance(game, str | os.PathLike):
        raise InputError(f"the game must be a name such as 'CartPole-v1', not {game!r}. {USE_A_FILE}")
    game = os.fspath(game)
    folder = Path(run_dir).expanduser() if run_dir else default_run_dir(game)
    arguments = to_arguments(overrides)
    with open_display(folder, quiet) as show:
        folder = folder.absolute()  # A game may change the working directory.
        status = _run(game, arguments, folder, serial, stop, show)
    if status["state"] == "failed":
        raise RunError(status["failure"])
    return Run(folder, status["state"], status["steps_trained"], status["return_mean"], status)


def _run(
    game: str,
    arguments: list[str],
    folder: Path,
    serial: bool,
    stop: StopFlag,
    show: Callable[[Status], None],
) -> Status:
    if not serial:
        return run_processes([game, *arguments], folder, stop, show)
    from sparring.config.request import given_settings
    from sparring.launch.serial import run_serially

    return run_serially(given_settings(game, parse_arguments(arguments)), folder, stop, show)
