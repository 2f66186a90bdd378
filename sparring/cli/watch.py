import os
from typing import Annotated

from typer import Option

from sparring.cli import aids
from sparring.cli.options import Against, Game, Greedy, PlayerArgument, PlaySeed, Settings, Temperature
from sparring.cli.output import games_print_to_stderr


def command(
    player: PlayerArgument,
    settings: Settings = None,
    against: Against = None,
    out: Annotated[
        str,
        Option(
            metavar="FILE",
            help="An .html page; .mp4, .webm or .gif if the game renders frames; .acmi for dogfight.",
        ),
    ] = "replay.html",
    greedy: Greedy = False,
    temperature: Temperature = None,
    game: Game = None,
    seed: PlaySeed = 0,
    symmetries: aids.Symmetries = False,
    search_seconds: aids.SearchSeconds = None,
    simulations: aids.Simulations = None,
    exploration: aids.Exploration = None,
    rival_noise: aids.RivalNoise = None,
    rival_spite: aids.RivalSpite = None,
) -> None:
    """Play one episode, and write it as an offline page or a video."""
    from sparring.arena.replay.watching import watch
    from sparring.config.sources import parse_arguments

    # pygame draws off screen here, yet complains if it finds no display or sound card.
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(driver, "dummy")
    given = parse_arguments(settings or [])
    with games_print_to_stderr():
        path = watch(
            player,
            out,
            against=against or (),
            greedy=greedy,
            temperature=temperature,
            game=game,
            settings=given,
            seed=seed,
            symmetries=symmetries,
            search=aids.search_of(search_seconds, simulations, exploration, rival_noise, rival_spite),
        )
    print(f"wrote {path}")
