import json
import re
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli.options import GAME_HELP, Json, Minutes, Seed, Steps
from sparring.cli.output import games_print_to_stderr


def command(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    arguments: Annotated[
        list[str],
        Argument(
            metavar="EPISODES... [KEY=VALUE]...",
            help="Kaggle's .json or .json.gz files, those of `sparring record`, or folders; and settings.",
        ),
    ],
    run_dir: Annotated[
        Path | None, Option(metavar="DIR", help="A new run folder.  [default: runs/GAME-imitation]")
    ] = None,
    team: Annotated[list[str] | None, Option(metavar="NAME", help="Take only this team's seats.")] = None,
    wins: Annotated[bool, Option("--wins", help="Take only the seats that came first.")] = False,
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = None,
    init: Annotated[str | None, Option(metavar="PLAYER", help="Start from this policy.")] = None,
    as_json: Json = False,
) -> None:
    """Learn a policy from recorded episodes, until its loss on held-out ones stops falling."""
    from sparring.config.sources import parse_arguments
    from sparring.launch.imitating import imitate

    pairs = [
        each
        for each in arguments
        if re.match(r"[\w.]+=", each) and not Path(each.partition("/")[0][:255]).exists()
    ]
    settings = parse_arguments(pairs) | ({"imitation.teams": team} if team else {})
    settings |= {"imitation.results": "wins"} if wins else {}
    episodes = [each for each in arguments if each not in pairs]
    with games_print_to_stderr():
        result = imitate(
            game,
            episodes,
            run_dir=run_dir,
            steps=steps,
            minutes=minutes,
            seed=seed,
            init=init,
            settings=settings,
        )
    if as_json:
        print(json.dumps(result))
        return
    print(
        "Used {files_used:,} of {files:,} files, with {steps:,} steps; {files_broken:,} broken.".format(
            **result
        )
    )
    if not result["held_out"]:
        print("One episode leaves none to hold out, so the figures are of what was trained on.")
    if result["accuracy"] is not None:
        print(
            "Accuracy {accuracy:.1%}, where the most common legal action has {baseline:.1%}.".format(**result)
        )
    print(f"To play it: sparring eval {shlex.quote(result['dir'])}")
