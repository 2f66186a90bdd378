"""`sparring.imitate`."""

import json
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sparring.config.layers import flatten, merge
from sparring.config.request import given_settings
from sparring.config.schema import Config
from sparring.config.shorthands import with_shorthands
from sparring.data.fit import check_settings
from sparring.data.model_file import ModelFile
from sparring.envs.find import find_game
from sparring.envs.presets import probe
from sparring.episodes import own_file
from sparring.episodes.library import Library, find_files
from sparring.episodes.window import Window
from sparring.errors import InputError
from sparring.importing import end_game_import
from sparring.launch.training import default_run_dir
from sparring.runs import checkpoints
from sparring.runs.folder import RunFolder
from sparring.runs.players import read_policy
from sparring.runs.progress import Progress, State
from sparring.training.held_out import Exam
from sparring.training.trainer import Trainer
from sparring.transport.process import StopFlag, catch_stop_signals

type Name = str | os.PathLike[str]
_HOLD_OUT = 10
# A round is one pass over the steps, within these numbers of versions.
_SHORTEST_ROUND, _LONGEST_ROUND = 16, 2000
_PATIENCE_ROUNDS, _LEAST_GAIN = 8, 0.005
_SHOW_READING_S = 10


def imitate(
    game: Name,
    episodes: Name | Sequence[Name],
    *,
    run_dir: Name | None = None,
    steps: float | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    init: Name | None = None,
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
) -> dict[str, Any]:
    """Learns a policy from episode files, until the held-out loss stops falling or the budget is spent.

    The run folder keeps the policy that had the lowest. Returns its figures.
    """
    end_game_import()
    paths = [
        os.fspath(each) for each in ([episodes] if isinstance(episodes, str | os.PathLike) else episodes)
    ]
    if not paths:
        raise InputError("name at least one episode file, or a folder of them")
    overrides = with_shorthands(
        settings or {}, steps=steps, minutes=minutes, seed=seed, init=os.fspath(init) if init else None
    )
    given = given_settings(os.fspath(game), {**overrides, "imitation.episodes": paths})
    path = Path(run_dir or f"{default_run_dir(os.fspath(game))}-imitation").expanduser()
    if (folder := RunFolder(path.absolute())).holds_run():
        raise InputError(f"{path} holds a run; give another --run-dir, and --init {path} to go on from it")
    from_kaggle = any(
        file.suffix.lower() != own_file.SUFFIX for file in find_files(given["imitation.episodes"])
    )
    if from_kaggle and (kaggle := find_game(merge(given)).kaggle):
        given = flatten({"game_args": kaggle.episode_args}) | given
    spec, preset = probe(merge(given), timed=False)
    check_settings(config := merge(preset, given), spec)
    trainer = Trainer(config, spec, read_policy(config.init) if config.init else None)
    say = (lambda _: None) if quiet else _to_stderr
    library = Library(config, spec, _to_stderr, _HOLD_OUT)
    with ExitStack() as stack:
        _read(library, stack.enter_context(closing(folder)), say)
        stop = stack.enter_context(catch_stop_signals())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(config.learner.threads)
        result = _learn(config, trainer, library, folder, stop, say)
    if stop.signal:
        signal.raise_signal(stop.signal)
    return result


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _read(library: Library, folder: RunFolder, say: Callable[[str], None]) -> None:
    """One good file locks the folder: wrong episodes leave none behind, and a wrong folder fails early."""
    show_at = time.monotonic() + _SHOW_READING_S
    while library.read_next():
        if library.used:
            folder.lock()
        if time.monotonic() >= show_at:
            show_at = time.monotonic() + _SHOW_READING_S
            say(f"{library.used:,} of {library.files:,} files taken so far")


def _learn(
    config: Config,
    trainer: Trainer,
    library: Library,
    folder: RunFolder,
    stop: StopFlag,
    say: Callable[[str], None],
) -> dict[str, Any]:
    exam, best, lowest, stale = Exam(config, library), dict[str, Any](), math.inf, 0
    facts = {"files": library.files, "files_used": library.used, "files_broken": library.broken}
    facts |= {"steps": library.steps, "held_out": exam.is_held_out}
    baseline = exam.baseline()
    for figures in _rounds(config, trainer, library, stop):
        line = {**figures, **exam.sit(trainer.roles), "baseline": baseline, **facts}
        say(_describe(line))
        with folder.writing():
            if not best or line["loss"] < best["loss"]:
                best = line
                _save(config, trainer, folder)
            with folder.imitation_file.open("a") as file:
                print(json.dumps(line), file=file)
        gained = lowest == math.inf or line["loss"] < lowest - _LEAST_GAIN * max(abs(lowest), 1)
        lowest, stale = (line["loss"], 0) if gained else (lowest, stale + 1)
        if stale >= _PATIENCE_ROUNDS:
            break
    return {"dir": str(folder.path), **best}


def _rounds(config: Config, trainer: Trainer, library: Library, stop: StopFlag) -> Iterator[dict[str, Any]]:
    random, batch, budget = np.random.default_rng(config.seed), config.imitation.batch, config.budget
    windows = {role: Window(library, role, random, reuse=1) for role in trainer.roles}
    for window in windows.values():
        window.fill()
    versions = min(max(library.steps // batch, _SHORTEST_ROUND), _LONGEST_ROUND)
    began, trained, spent, first = time.monotonic(), 0, False, True
    while not spent:
        losses = []
        for version in range(versions):
            for role, window in windows.items():
                if drawn := window.draw(batch):
                    losses.append(
                        trainer.roles[role].imitate(drawn, trained, observe=first or not version % 8)
                    )
                    trained += len(drawn.steps)
            elapsed_s = time.monotonic() - began
            if (
                spent := bool(stop)
                or trained >= (budget.steps or math.inf)
                or elapsed_s >= 60 * (budget.minutes or math.inf)
            ):
                break
        first = False
        yield {
            "elapsed_s": elapsed_s,
            "steps_trained": trained,
            "training_loss": torch.stack(losses).mean().item(),
        }


def _save(config: Config, trainer: Trainer, folder: RunFolder) -> None:
    """As a run that has yet to play, so that `sparring train` goes on from it, with a new optimiser."""
    unspent: dict[str, Any] = {
        "imitation.episodes": [],
        "budget.steps": None,
        "budget.minutes": None,
        "init": None,
    }
    header = trainer.checkpoint(0).header
    config = merge(config.model_dump(), unspent)
    checkpoint = Trainer(config, header.spec, ModelFile(header, trainer.weights())).checkpoint(0)
    if not folder.holds_run():
        folder.create(config, Progress(spec=header.spec, state=State.FINISHED, has_checkpoint=True))
    checkpoints.commit(folder, checkpoint, checkpoint.encode(), config.checkpoint.keep)


def _describe(line: Mapping[str, Any]) -> str:
    text = "{steps_trained:,} steps: loss {training_loss:.4g}; {which} loss {loss:.4g}"
    if line["accuracy"] is not None:
        text += ", accuracy {accuracy:.1%}"
    return text.format(which="held-out" if line["held_out"] else "final", **line)
