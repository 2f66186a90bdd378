"""A fight as a Tacview recording, in the text form of ACMI 2.2."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import degrees
from typing import Any

from sparring.games.dogfight.sensing import METRES_EAST, METRES_NORTH

_HEAD = ("FileType=text/acmi/tacview", "FileVersion=2.2", "0,ReferenceTime=2020-06-01T12:00:00Z")
_COLOURS = ("Blue", "Red")


def write_acmi(scenes: Sequence[Any], players: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in (*_HEAD, *_lines(scenes, players))).encode(errors="replace")


def _lines(scenes: Sequence[Any], players: Sequence[str]) -> Iterator[str]:
    """The jets are objects 1 and 2, and each missile takes the next number."""
    numbers, flying = count(3), dict[int, int]()
    for scene in scenes:
        yield f"#{scene['seconds']}"
        for seat, (jet, missile) in enumerate(zip(scene["jets"], scene["missiles"], strict=True)):
            colour = f"Color={_COLOURS[seat]}"
            introduction = f",Type=Air+FixedWing,Name=F-16C,{colour},Pilot={_text(players[seat])}"
            yield _moved(seat + 1, jet) + introduction * (scene is scenes[0])
            if jet["fate"]:
                yield f"0,Event=Destroyed|{seat + 1}|"
            if missile and seat not in flying:
                flying[seat] = next(numbers)
                yield f"{_moved(flying[seat], missile)},Type=Weapon+Missile,{colour},Parent={seat + 1}"
            elif missile:
                yield _moved(flying[seat], missile)
            elif seat in flying:
                yield f"-{flying.pop(seat):x}"


def _moved(number: int, pose: dict[str, float]) -> str:
    place = f"{degrees(pose['east'] / METRES_EAST):.7f}|{degrees(pose['north'] / METRES_NORTH):.7f}"
    return f"{number:x},T={place}|{pose['altitude']}|{pose['roll']}|{pose['pitch']}|{pose['heading']}"


def _text(value: str) -> str:
    """A comma would end the value, a line break the statement, and a backslash would escape what follows."""
    return " ".join(value.replace("\\", "/").split()).replace(",", "\\,")
