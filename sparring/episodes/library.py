"""The episode files that the settings name. Each is parsed once, and never are all in memory."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import lz4.frame
import numpy as np

from sparring.config.schema import Config
from sparring.data.layout import Layout, Rows
from sparring.data.spec import GameSpec
from sparring.envs.find import find_game
from sparring.episodes import kaggle_file, own_file
from sparring.episodes.demonstration import NO_LABEL, Demonstration
from sparring.errors import InputError

_SUFFIXES = (own_file.SUFFIX, *kaggle_file.SUFFIXES)

Place = tuple[int, int]  # In the spool: offset and size.


def find_files(paths: Sequence[str]) -> list[Path]:
    files: set[Path] = set()
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"there are no episodes at {path}")
        found = (
            [each for each in path.rglob("*") if each.suffix.lower() in _SUFFIXES and not each.is_dir()]
            if path.is_dir()
            else [path]
        )
        if not found:
            raise InputError(f"{path} holds no {', '.join(_SUFFIXES)} file")
        files.update(found)
    return sorted(files)


class Library:
    """It reads the files in a random order. What they hold goes to a spool on disk, as compressed rows.

    Attributes:
        training, held_out: by role, a place for each seat of each episode read so far.
        steps: in those for training.
    """

    def __init__(
        self, config: Config, spec: GameSpec, warn: Callable[[str], None], hold_out: int = 0, version: int = 0
    ) -> None:
        """
        Args:
            hold_out: one in that many usable files is held out, from the second on.
            version: where the run stands, so that a resumed one does not start on the same files again.
        """
        self._config, self._warn, self._hold_out = config, warn, hold_out
        self.roles = spec.by_role()
        self.layouts = {role: Layout.of(config, part) for role, part in self.roles.items()}
        self._unread = find_files(config.imitation.episodes)
        np.random.default_rng([config.seed, version]).shuffle(self._unread)
        self.files, self.used, self.broken, self.steps = len(self._unread), 0, 0, 0
        self._any_wanted = False
        self.training, self.held_out = ({role: list[Place]() for role in self.roles} for _ in range(2))
        self._players: set[str] = set()
        self._kaggle = None
        if others := [path for path in self._unread if path.suffix.lower() != own_file.SUFFIX]:
            if (kaggle := find_game(config).kaggle) and kaggle.codec:
                self._kaggle = kaggle_file.KaggleReader(kaggle, spec, config.game_args)
            elif len(others) == self.files:
                raise InputError(
                    f"{config.game} is no Kaggle game, so its episodes come from `sparring record`"
                )
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (It has no name, so no death leaves it behind.)
        weakref.finalize(self, self._spool.close)

    def read_next(self) -> bool:
        """False if no file is left."""
        if not self._unread:
            if not self.used:
                raise InputError(self._why_none())
            return False
        path, heed_masks = self._unread.pop(), self._config.net.masks
        try:
            seats = [
                (each.role, each.to_rows(self.roles[each.role], self.layouts[each.role], heed_masks))
                for each in self._read(path)
            ]
        except Exception as error:  # zipfile, NumPy and codecs raise nearly every kind at damaged data.
            self.broken += 1
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error) or repr(error)
            self._warn(f"skipping {path}, broken file {self.broken}: {cause}")
            return True
        self._any_wanted |= bool(seats)
        if seats := [(role, rows) for role, rows in seats if self._has_label(role, rows)]:
            held = bool(self._hold_out) and self.used % self._hold_out == 1
            self.used += 1
            for role, rows in seats:
                (self.held_out if held else self.training)[role].append(self._store(rows))
                self.steps += 0 if held else len(rows)
        return True

    def rows(self, role: str, place: Place) -> Rows:
        packed = os.pread(self._spool.fileno(), place[1], place[0])
        return self.layouts[role].from_bytes(lz4.frame.decompress(packed, return_bytearray=True))

    def _read(self, path: Path) -> Iterator[Demonstration]:
        if path.suffix.lower() == own_file.SUFFIX:
            return own_file.read(path, self._is_wanted)
        if not self._kaggle:
            raise ValueError(f"{self._config.game} is no Kaggle game")
        return self._kaggle.read(path, self._is_wanted)

    def _is_wanted(self, player: str, won: bool) -> bool:
        self._players.add(player)
        settings = self._config.imitation
        return (not settings.teams or player in settings.teams) and (won or settings.results == "all")

    def _has_label(self, role: str, rows: Rows) -> bool:
        columns, leaves = self.layouts[role].columns(rows), self.roles[role].actions
        return len(rows) > 0 and any(
            not leaf.discrete or (columns[leaf.name] != NO_LABEL).any() for leaf in leaves
        )

    def _store(self, rows: Rows) -> Place:
        place = self._spool.tell(), self._spool.write(lz4.frame.compress(rows.tobytes()))
        self._spool.flush()
        return place

    def _why_none(self) -> str:
        if self.broken == self.files:
            return f"all {self.files} episode files are broken, or of another game"
        if self._any_wanted:
            return "the episodes hold no legal choice among several, so there is nothing to imitate"
        teams = ", ".join(sorted(map(str, self._players))[:20])
        return f"no seat passes imitation.teams and imitation.results; the teams include {teams}"
