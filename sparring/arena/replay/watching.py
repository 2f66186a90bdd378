"""`sparring.watch`: plays one episode, and writes it as a page or a video."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sparring.acting.search.aids import Aids
from sparring.acting.search.settings import Search
from sparring.arena.lineup import Lineup, PlayerName, open_lineup
from sparring.arena.page import PAGE, build_page, check_destination, read_source, save, user_path
from sparring.arena.replay.episode import Episode
from sparring.arena.replay.reel import Reel
from sparring.arena.replay.video import CODECS, GIF, encode_gif, encode_video, find_ffmpeg
from sparring.errors import InputError

_BODY = Path(__file__).with_name("replay.html")
_SCRIPTS = ("stage.js", "choices.js", "seats.js", "controls.js")


def watch(
    player: PlayerName,
    out: str | os.PathLike[str] = "replay.html",
    *,
    against: PlayerName | Sequence[PlayerName] = (),
    greedy: bool = False,
    temperature: float | None = None,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    symmetries: bool = False,
    search: Search | None = None,
) -> Path:
    """Writes one episode of `player`, alone or against others, and returns the file's path.

    Args:
        out: an `.html` file; or for a game that renders frames, `.mp4`, `.webm` or `.gif`; or one of
            the Game's `recordings`.
        seed: for the game and the draws. Each next one also moves the player on to the next team.
        symmetries, search: for `player` alone, as in `evaluate`.
    """
    path, aids = user_path(out), Aids(symmetries, search)
    # Making a game may be slow, so all is checked first but a suffix that only the Game can know.
    check_destination(out, [suffix := path.suffix.lower()])
    if suffix in CODECS:
        find_ffmpeg()
    with open_lineup(
        player,
        against,
        game=game,
        settings=settings,
        seed=seed,
        greedy=greedy,
        temperature=temperature,
        games=1,
        watching=True,
        aids=aids,
    ) as lineup:
        check_destination(out, (PAGE, *CODECS, GIF, *lineup.game.recordings))
        episode = Episode(lineup, seed)
        if write := lineup.game.recordings.get(suffix):
            data = write(_scenes(episode), [seat["player"] for seat in episode.describe_seats()])
        elif suffix == PAGE:
            conditions = [f"seed {seed}", *["greedy"] * greedy, *[f"with {aids}"] * bool(aids)]
            data = _replay_page(episode, ", ".join(conditions))
        else:
            data = encode_gif(episode) if suffix == GIF else encode_video(episode, suffix)
    save(path, data)
    return path


def _scenes(episode: Episode) -> list[Any]:
    scenes = [episode.env.scene(0)]
    while not episode.over:
        episode.step()
        scenes.append(episode.env.scene(0))
    return scenes


def _replay_page(episode: Episode, conditions: str) -> bytes:
    lineup = episode.lineup
    drawing = _drawing(lineup)
    reel = Reel(episode)
    data = {
        "game": lineup.config.game,
        "players": lineup.names,
        "conditions": conditions,
        "frames_per_s": episode.frames_per_s / reel.stride,
        "stride": reel.stride,
        "seats": episode.describe_seats(),
        "frames": reel.frames,
    }
    scripts = [
        f"const PICTURES = [{','.join(reel.pictures)}];",
        *drawing,
        *(read_source(_BODY.with_name(name)) for name in _SCRIPTS),
    ]
    return build_page(f"Replay of {lineup.config.game}", _BODY, scripts, data)


def _drawing(lineup: Lineup) -> list[str]:
    """The game's script, if it has one, in a scope where its names cannot clash with the page's."""
    if not lineup.game.drawing:
        return []
    path = Path(lineup.game.drawing)
    try:
        # A folder without scripts fails like any other file that cannot be read.
        source = "\n;\n".join(map(read_source, sorted(path.glob("*.js")) or [path]))
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {lineup.config.game}'s drawing: {error}") from None
    return [f"globalThis.drawScene = (() => {{\n{source}\nreturn draw;\n}})();"]
