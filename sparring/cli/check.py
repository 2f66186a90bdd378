import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from typer import Argument, Exit, Option

from sparring.cli.options import GAME_HELP, Json, Settings
from sparring.cli.output import games_print_to_stderr


def command(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    settings: Settings = None,
    episodes: Annotated[int, Option(metavar="N", help="Episodes of random play.")] = 20,
    max_steps: Annotated[
        int, Option(metavar="N", min=1, help="A longer episode counts as endless.")
    ] = 20_000,
    as_json: Json = False,
) -> None:
    """Play a game at random, and report its spaces, its speed and every convention that it breaks."""
    from sparring.arena.check.checking import check
    from sparring.config.sources import parse_arguments

    with games_print_to_stderr():
        result = check(game, episodes, settings=parse_arguments(settings or []), max_steps=max_steps)
    print(json.dumps(result) if as_json else "\n".join(_lines(result)))
    if result["problems"]:
        raise Exit(2)


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    yield result["game"] + (f": {result['teams']}" if "teams" in result and result["seats"] > 1 else "")
    yield from (f"  {name}: {space}" for name, space in result.get("spaces", {}).items())
    for key in ("reward_terms", "infos", "bots"):
        if result.get(key, []) not in ([], ["reward"]):
            yield f"  {key.replace('_', ' ')}: {', '.join(result[key])}"
    if result.get("episodes"):
        yield "{episodes:,} episodes of random play, of {length_mean:,.1f} steps on average".format(**result)
    if "steps_per_s" in result:
        yield f"the game alone makes {result['steps_per_s']:,.0f} steps a second on one core"
    yield from (f"note: {note}" for note in result["notes"])
    for problem in result["problems"]:
        yield "problem: {problem}\n   mend: {mend}".format(**problem)
    if not result["problems"]:
        yield "no problems found"
