import ctypes
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated

from typer import Argument, Option

from sparring.cli.options import Json, Settings


def command(
    player: Annotated[str, Argument(metavar="PLAYER", help="A run folder, a policy file, or `random`.")],
    settings: Settings = None,
    episodes: Annotated[int, Option(metavar="N", help="Count the first N episodes to start.")] = 100,
    greedy: Annotated[
        bool, Option("--greedy", help="Take the likeliest action instead of drawing one.")
    ] = False,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Play this game, not the player's own.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Seeds the games and the draws.")] = 0,
    as_json: Json = False,
) -> None:
    """Play episodes in parallel, and give the mean return with a confidence interval."""
    from sparring.arena.evaluation import evaluate
    from sparring.config.sources import parse_arguments

    with _games_print_to_stderr():
        result = evaluate(
            player, episodes, greedy=greedy, game=game, settings=parse_arguments(settings or []), seed=seed
        )
    if as_json:
        print(json.dumps(result))
        return
    interval = (
        " (95% interval {:.5g} to {:.5g})".format(*result["return_ci95"]) if result["return_ci95"] else ""
    )
    print(f"{result['game']}: {episodes:,} episodes, {result['length_mean']:,.1f} steps on average")
    print("return {return_mean:.5g}{}, from {return_min:.5g} to {return_max:.5g}".format(interval, **result))


@contextmanager
def _games_print_to_stderr() -> Iterator[None]:
    """Standard output is for the result alone, whatever Python or native code in a game prints."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
