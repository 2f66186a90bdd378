from pathlib import Path
from typing import Annotated

from typer import Option

from sparring.cli.options import Against, Game, Greedy, PlayerArgument, PlaySeed, Settings
from sparring.cli.output import games_print_to_stderr


def command(
    player: PlayerArgument,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the files.")],
    settings: Settings = None,
    against: Against = None,
    episodes: Annotated[int, Option(metavar="N", help="Record the first N episodes to start.")] = 100,
    greedy: Greedy = False,
    game: Game = None,
    seed: PlaySeed = 0,
) -> None:
    """Play episodes, and write each to a file for `sparring imitate`."""
    from sparring.arena.recording import record
    from sparring.config.sources import parse_arguments

    given = parse_arguments(settings or [])
    with games_print_to_stderr():
        files = record(
            player, out, episodes, against=against or (), greedy=greedy, game=game, settings=given, seed=seed
        )
    print(f"Wrote {len(files):,} episodes to {out}")
