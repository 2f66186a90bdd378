"""Starts or resumes a run. Everything is checked before anything in its folder changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.config.layers import merge, resume
from sparring.config.schema import Config
from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.envs.presets import probe
from sparring.errors import InputError
from sparring.runs import checkpoints
from sparring.runs.folder import RunFolder
from sparring.runs.progress import Progress


@dataclass(frozen=True)
class OpenRun:
    folder: RunFolder
    config: Config
    progress: Progress
    checkpoint: checkpoints.Found
    settings_changed: bool


def open_run(path: Path, given: Mapping[str, Any]) -> OpenRun:
    folder = RunFolder(path)
    try:
        run = _resume(folder, given) if folder.holds_run() else _start(folder, given)
        folder.begin(run.config, run.progress)
        for damaged in run.checkpoint.damaged:
            checkpoints.set_aside(damaged)
    except BaseException:
        folder.close()
        raise
    return run


def _start(folder: RunFolder, given: Mapping[str, Any]) -> OpenRun:
    spec, preset = probe(merge(given))
    config = merge(preset, given)
    plan_flow(config, Layout(spec))
    folder.lock()
    if folder.holds_run():  # Another coordinator came and went while the game was being made.
        return _resume(folder, given)
    return OpenRun(folder, config, Progress(spec=spec), checkpoints.Found(None, None, {}), False)


def _resume(folder: RunFolder, given: Mapping[str, Any]) -> OpenRun:
    folder.lock()
    progress, saved = folder.read_progress(), folder.read_config()
    found = checkpoints.find_newest(folder, expected=progress.has_checkpoint)
    config = resume(saved, given)
    if found.header:
        resume(found.header.config, config.model_dump())  # config.yaml may have been edited by hand.
    if difference := progress.spec.difference(probe(config)[0]):
        raise InputError(
            f"the game's spaces have changed: {difference}; give another --run-dir to start a new run"
        )
    plan_flow(config, Layout(progress.spec))
    return OpenRun(folder, config, progress, found, config != saved)
