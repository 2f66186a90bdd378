import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli.options import Game, Json, PlaySeed
from sparring.cli.output import games_print_to_stderr


def command(
    player: Annotated[str, Argument(metavar="PLAYER", help="A run folder, DIR@best, or a policy file.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .py file, or a .tar.gz that holds it as main.py.")],
    format: Annotated[str, Option("--format", metavar="FORMAT", help="Only kaggle.")] = "kaggle",
    episodes: Annotated[int, Option(metavar="N", help="Verify every move of N episodes.")] = 4,
    game: Game = None,
    seed: PlaySeed = 0,
    as_json: Json = False,
) -> None:
    """Write an agent that runs without Sparring, and verify that it plays like the policy."""
    from sparring.arena.export.exporting import export

    with games_print_to_stderr():
        result = export(player, format, out, game=game, episodes=episodes, seed=seed)
    if as_json:
        print(json.dumps(result))
        return
    print(f"wrote {out}: version {result['version']:,}, {result['bytes'] / 1000:,.0f} kB")
    print("it chose as the policy does in all {moves:,} moves of {episodes:,} episodes".format(**result))
    print(f"its slowest move took {result['slowest_move_s'] * 1000:,.0f} ms, loading included")
