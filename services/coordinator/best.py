"""Keeps `DIR@best`: the newest policy whose result is within chance of the highest so far."""

import json
import math

from sparring.config.schema import Config
from sparring.runs.files import write_atomically
from sparring.runs.folder import RunFolder
from sparring.runs.progress import Mark, Progress

_STANDARD_ERRORS = 2.0


class Best:
    def __init__(self, config: Config, progress: Progress, folder: RunFolder) -> None:
        self._progress, self._folder = progress, folder
        self._test = json.dumps(
            [config.game_args, config.eval.against, config.league.draw_margin], sort_keys=True
        )

    def offer(self, policy: bytes, mean: float, error: float = 0.0) -> None:
        """Raises OSError if the folder cannot take it."""
        mark = self._progress.best
        if mark is None or mark.test != self._test or mean >= mark.mean:
            mark = Mark(test=self._test, mean=mean, error=error)
        # Of many equal results the highest is merely the luckiest, and the newest has trained the longest.
        mark.declined = mark.mean - mean > _STANDARD_ERRORS * math.hypot(mark.error, error)
        if not mark.declined:
            write_atomically(self._folder.best_file, policy)
        self._progress.best = mark
