"""The league's members on disk and on the shelf: it admits snapshots, retires them, and saves the table."""

import logging

from sparring.config.schema import League
from sparring.data.model_file import Header
from sparring.league.matchmaking import is_mastered, most_redundant
from sparring.league.store import write_table
from sparring.league.table import Player
from sparring.runs.files import write_atomically
from sparring.runs.folder import RunFolder
from sparring.transport.blobs import Blob
from sparring.transport.wire.league_pb2 import Contestant

from .guests import Gathered

log = logging.getLogger(__name__)
# Each snapshot must be rated against all the others, which takes a while.
_MIN_WAIT_S = 5.0


class OpponentPool:
    """Its methods raise OSError if the folder cannot take a file."""

    def __init__(self, settings: League, folder: RunFolder, gathered: Gathered, now: float) -> None:
        self.table, self.blobs = gathered.table, gathered.blobs
        self._settings, self._folder, self._admitted_at = settings, folder, now
        folder.snapshots.mkdir(exist_ok=True)
        for name, blob in self.blobs.items():
            if (player := self.table.players[name]).kind == "policy":
                write_atomically(folder.snapshots / player.source, blob.data())
        self.save()

    def members(self) -> list[Player]:
        """Those that the policy trains against."""
        return [
            player
            for player in self.table.players.values()
            if player.kind == "snapshot" or player.name in self._settings.opponents
        ]

    def contestant(self, name: str) -> Contestant:
        player = self.table.players[name]
        return (
            Contestant(bot=player.source) if player.kind == "bot" else Contestant(blob=self.blobs[name].name)
        )

    def wants_snapshot(self, now: float) -> bool:
        waited = now - self._admitted_at
        return waited >= self._settings.max_wait_s or (
            waited >= _MIN_WAIT_S and is_mastered(self.members(), self._settings)
        )

    def admit(self, policy: Blob, header: Header, now: float) -> None:
        table, self._admitted_at = self.table, now
        if any(player.steps == header.steps_trained for player in table.snapshots()[-1:]):
            return
        number = table.admitted + 1
        player = Player(
            f"snapshot {number}",
            "snapshot",
            f"{number:06d}.safetensors",
            header.steps_trained,
            elo=table.latest_elo,
        )
        write_atomically(self._folder.snapshots / player.source, policy.data())
        table.players[player.name], self.blobs[player.name], table.admitted = player, policy, number
        retired = []
        while len(table.snapshots()) > self._settings.size:
            retired.append(leaving := most_redundant(table))
            table.remove(leaving.name)
            del self.blobs[leaving.name]
        log.info("admitted %s at %s steps", player.name, f"{player.steps:,}")
        self.save()  # Before any file goes, so that the table never names one that is missing.
        for leaving in retired:
            (self._folder.snapshots / leaving.source).unlink(missing_ok=True)

    def save(self) -> None:
        self.table.refit()
        write_table(self._folder.league_file, self.table)
