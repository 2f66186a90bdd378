import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from typer import Option

from sparring.cli import aids
from sparring.cli.options import Against, Game, Greedy, Json, PlayerArgument, PlaySeed, Settings, Temperature
from sparring.cli.output import games_print_to_stderr


def command(
    player: PlayerArgument,
    settings: Settings = None,
    against: Against = None,
    episodes: Annotated[int, Option(metavar="N", help="Count the first N episodes to start.")] = 100,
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
    workers: Annotated[
        int | None,
        Option(metavar="N", help="Processes.  [default: 1; with a Kaggle agent or a slow game, one a core]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Play episodes in parallel with the seats rotated, and give the results with confidence intervals."""
    from sparring.arena.evaluation import evaluate
    from sparring.config.sources import parse_arguments

    given = parse_arguments(settings or [])
    with games_print_to_stderr():
        result = evaluate(
            player,
            episodes,
            against=against or (),
            greedy=greedy,
            temperature=temperature,
            game=game,
            settings=given,
            seed=seed,
            workers=workers,
            symmetries=symmetries,
            search=aids.search_of(search_seconds, simulations, exploration, rival_noise, rival_spite),
        )
    print(json.dumps(result) if as_json else "\n".join(_lines(result)))


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    against = f" against {', '.join(result['against'])}" if "against" in result else ""
    yield "{game}: {episodes:,} episodes{}, {length_mean:,.1f} steps on average".format(against, **result)
    if against:
        yield f"score {_figure(result, 'score', '.3f')}"
        yield "won {win_rate:.1%}, drew {draw_rate:.1%}, lost {loss_rate:.1%}".format(**result)
        if len(result["by_opponent"]) > 1:
            for name, part in result["by_opponent"].items():
                yield f"  against {name}: {_figure(part, 'score', '.3f')}"
    yield "return {}, from {return_min:.5g} to {return_max:.5g}".format(
        _figure(result, "return", ".5g"), **result
    )
    for role, part in result.get("by_role", {}).items():
        yield f"  as {role}: {_figure(part, 'return', '.5g')}"
    if "info" in result:
        yield "means: " + ", ".join(f"{name} {part['mean']:.4g}" for name, part in result["info"].items())
    if "search" in result:
        yield "search made {simulations_mean:,.0f} simulations in {seconds_mean:.3g} s a move".format(
            **result["search"]
        )


def _figure(result: Mapping[str, Any], name: str, style: str) -> str:
    mean, interval = result.get(name, result.get(f"{name}_mean")), result[f"{name}_ci95"]
    bounds = f" (95% interval {interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    return f"{mean:{style}}{bounds}"
