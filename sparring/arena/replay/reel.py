"""An episode's frames, within a limit on their size."""

from typing import Any

from sparring.arena.page import rounded, to_script
from sparring.arena.replay.episode import Episode
from sparring.arena.replay.pictures import take_picture

MAX_BYTES = 40_000_000


class Reel:
    """A frame is a position and the moves made in it. Whenever there are too many, every other one goes.

    Attributes:
        frames: each `picture` is its number in `pictures`.
        pictures: as `take_picture` gives them, and none twice.
        stride: the steps from one frame to the next.
    """

    def __init__(self, episode: Episode) -> None:
        self.frames: list[dict[str, Any]] = []
        self.pictures: dict[str, int] = {}
        self.stride = 1
        self._bytes = 0
        while not episode.over:
            if episode.steps % self.stride:
                episode.step()
                continue
            position, picture = _position(episode), take_picture(episode)
            self._add({**position, "moves": episode.step()}, picture)
            while self._bytes > MAX_BYTES and len(self.frames) > 1:
                self._thin_out()
        self._add({**_position(episode), "moves": {}}, take_picture(episode))

    def _add(self, frame: dict[str, Any], picture: str) -> None:
        self._bytes += len(to_script(frame)) + (0 if picture in self.pictures else len(picture))
        self.frames.append({**frame, "picture": self.pictures.setdefault(picture, len(self.pictures))})

    def _thin_out(self) -> None:
        kept, pictures = self.frames[::2], list(self.pictures)
        self.frames, self.pictures, self._bytes = [], {}, 0
        self.stride *= 2
        for frame in kept:
            self._add(frame, pictures[frame["picture"]])


def _position(episode: Episode) -> dict[str, Any]:
    return {"step": episode.steps, "returns": [rounded(value) for value in episode.returns]}
