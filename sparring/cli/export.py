import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli import aids
from sparring.cli.options import Game, Json, PlaySeed, Settings
from sparring.cli.output import games_print_to_stderr


def command(
    player: Annotated[str, Argument(metavar="PLAYER", help="A run folder, DIR@best, or a policy file.")],
    out: Annotated[
        Path, Option(metavar="FILE", help="A .onnx file; for Kaggle a .py, or a .tar.gz that holds it.")
    ],
    settings: Settings = None,
    format: Annotated[
        str | None, Option("--format", metavar="FORMAT", help="onnx or kaggle.  [default: by FILE's name]")
    ] = None,
    role: Annotated[
        str | None, Option(metavar="NAME", help="Whose network, in a game of several roles.")
    ] = None,
    episodes: Annotated[int, Option(metavar="N", help="Verify it in N episodes.")] = 4,
    game: Game = None,
    seed: PlaySeed = 0,
    symmetries: aids.Symmetries = False,
    search_seconds: aids.SearchSeconds = None,
    simulations: aids.Simulations = None,
    exploration: aids.Exploration = None,
    rival_noise: aids.RivalNoise = None,
    rival_spite: aids.RivalSpite = None,
    as_json: Json = False,
) -> None:
    """Write an agent that runs without Sparring, and verify that it plays like the policy."""
    from sparring.arena.export.exporting import export
    from sparring.config.sources import parse_arguments

    format, given = format or ("onnx" if out.suffix == ".onnx" else "kaggle"), parse_arguments(settings or [])
    with games_print_to_stderr():
        result = export(
            player,
            format,
            out,
            game=game,
            settings=given,
            role=role,
            episodes=episodes,
            seed=seed,
            symmetries=symmetries,
            search=aids.search_of(search_seconds, simulations, exploration, rival_noise, rival_spite),
        )
    if as_json:
        print(json.dumps(result))
        return
    print(f"wrote {out}: version {result['version']:,}, {result['bytes'] / 1000:,.0f} kB")
    if format == "onnx":
        for side in ("input", "output"):
            for name, kind in result[f"{side}s"].items():
                print(f"  {side} {name}: {kind}")
        print("it is within {largest_difference:.1e} of the policy in {cases:,} situations".format(**result))
        print(f"test vectors are in {result['vectors']}")
    else:
        print("it agreed with the policy in all {moves:,} moves of {episodes:,} episodes".format(**result))
        print(f"its slowest move took {result['slowest_move_s'] * 1000:,.0f} ms, loading included")
        if "simulations_mean" in result:
            print("its search made {simulations_mean:,.0f} simulations a move".format(**result))
