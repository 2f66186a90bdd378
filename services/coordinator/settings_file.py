"""On Kubernetes the run follows its ConfigMap, and a wrong edit must not take its coordinator down."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sparring.config.layers import merge
from sparring.errors import InputError
from sparring.runs.folder import RunFolder
from sparring.transport.watchdog import Watchdog

from .opening import OpenRun, open_run

log = logging.getLogger(__name__)
Settings = Mapping[str, Any]


def open_under(run_dir: Path, given: Settings, new_launch: bool = False) -> OpenRun:
    with closing(Watchdog(merge(given).rollout.step_timeout_s)):  # It makes the game once.
        return open_run(run_dir, given, new_launch)


class SettingsFile:
    def __init__(self, read: Callable[[], Settings]) -> None:
        self.refusal = self.remark = ""
        self._read = read
        self._given = self._look()

    def open(self, run_dir: Path) -> OpenRun:
        """Under the file's settings, or else under those that it had before."""
        if resuming := (folder := RunFolder(run_dir)).holds_run():
            with closing(folder):
                folder.lock()  # A predecessor that has not left yet is no fault of the settings.
        try:
            if isinstance(self._given, str):
                raise InputError(self._given)
            return open_under(run_dir, self._given)
        except Exception as error:  # The game's own code may raise anything over its game_args.
            if not resuming:
                raise
            log.warning("the settings are refused: %s", error, exc_info=not isinstance(error, InputError))
            self.refusal = f"the edited settings are not in use: {error}"
            return open_under(run_dir, {"game": folder.read_config().game} | folder.read_progress().given)

    def has_news(self) -> bool:
        before, now = self._given, self._look()
        if (
            self.refusal
            or isinstance(before, str)
            or isinstance(now, str)
            or not now.items() <= before.items()
        ):
            return now != before
        removed = ", ".join(key for key in before if key not in now)
        self.remark = removed and f"settings that are removed keep their values: {removed}"
        return False

    def _look(self) -> Settings | str:
        """The settings, or why there are none."""
        try:
            return self._read()
        except InputError as error:
            return str(error)
