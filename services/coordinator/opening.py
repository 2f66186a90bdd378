"""Starts or resumes a run. Everything is checked before anything in its folder changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.config.layers import changes, merge, resume
from sparring.config.schema import Config
from sparring.data.fit import check_settings
from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.data.model_file import ModelFile
from sparring.data.spec import GameSpec
from sparring.envs.presets import probe
from sparring.errors import InputError
from sparring.runs import checkpoints
from sparring.runs.folder import RunFolder
from sparring.runs.players import read_policy
from sparring.runs.progress import Progress
from sparring.transport.blobs import Blob

from .changes import without_overruled
from .guests import Gathered, gather
from .teacher import find_teacher, keep_teacher


@dataclass(frozen=True)
class OpenRun:
    folder: RunFolder
    config: Config
    progress: Progress
    checkpoint: checkpoints.Found
    # Settings that differ from the folder's, as KEY=VALUE. Only a worker can tell that some are wrong (a
    # missing GPU, a ring too large), so they are saved once a version has been trained under them.
    changes: list[str]
    league: Gathered | None
    teacher: Blob | None = None

    def notices(self) -> list[str]:
        notices = [f"{why}; going on from an older checkpoint" for why in self.checkpoint.damaged.values()]
        if header := self.checkpoint.header:
            changed = f", with {' '.join(self.changes)}" if self.changes else ""
            notices.append(f"resumed at {header.steps_trained:,} steps{changed}")
        elif self.config.seats.teams:
            notices.append(f"the teams are {self.progress.spec.describe_teams()} (seats.teams sets them)")
        if (rollout := self.config.rollout).isolation == "process":
            notices.append(f"each of a server's {rollout.envs} games has its own process (rollout.isolation)")
        return notices + (self.league.notices if self.league else [])


def open_run(
    path: Path, given: Mapping[str, Any], new_launch: bool = False, repeatable: bool = False
) -> OpenRun:
    """
    Args:
        new_launch: the user has just typed `given`, so it overrules an earlier `sparring set`.
        repeatable: no default may depend on a timing.
    """
    folder = RunFolder(path.absolute())  # The game's code may change the working directory.
    try:
        # A wrong game or setting should leave no folder behind, so a new run is checked before it has one.
        checked = None if folder.holds_run() else _check_new(given, repeatable)
        folder.lock()
        if folder.holds_run():
            progress = folder.read_progress()
            found = checkpoints.find_newest(folder, expected=progress.has_checkpoint)
            # One that ended before it trained has nothing to keep, least of all the settings it failed on.
            if found.header or not progress.state.ended:
                if new_launch:
                    progress.overruled = []
                return _resume(folder, given, progress, found)
        config, spec, league, init, teacher = checked or _check_new(given, repeatable)
        folder.create(
            config, progress := Progress(spec=spec, given=dict(given)), init.encode() if init else None
        )
        keep_teacher(config, teacher, folder)
        return OpenRun(folder, config, progress, checkpoints.Found(None, None, {}), [], league, teacher)
    except BaseException:
        folder.close()
        raise


def _check_new(
    given: Mapping[str, Any], repeatable: bool
) -> tuple[Config, GameSpec, Gathered | None, ModelFile | None, Blob | None]:
    spec, preset = probe(merge(given), timed=not repeatable)
    config = merge(preset, given)
    _check_fit(config, spec)
    init = read_policy(config.init) if config.init else None
    return config, spec, gather(config, spec, None), init, find_teacher(config, spec, None)


def _check_fit(config: Config, spec: GameSpec) -> None:
    check_settings(config, spec)
    plan_flow(config, Layout.of(config, spec))


def _resume(
    folder: RunFolder, given: Mapping[str, Any], progress: Progress, found: checkpoints.Found
) -> OpenRun:
    config = resume(saved := folder.read_config(), without_overruled(progress, given))
    if found.header:
        resume(found.header.config, config.model_dump())  # config.yaml may have been edited by hand.
    if difference := progress.spec.difference(probe(config)[0]):
        raise InputError(
            f"the game's spaces have changed: {difference}; give another --run-dir for a new run"
        )
    _check_fit(config, progress.spec)
    league = gather(config, progress.spec, folder)
    keep_teacher(config, teacher := find_teacher(config, progress.spec, folder), folder)
    with folder.writing():
        folder.make_subfolders()
        checkpoints.repair(folder, found)
    return OpenRun(folder, config, progress, found, changes(saved, config), league, teacher)
