"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

GAME_HELP = "A Gymnasium id, pkg.module:make, path/to/file.py:make, or a YAML file of settings."

Settings = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings, such as learner.lr=3e-4.")
]
Steps = Annotated[float | None, Option(metavar="N", help="End after N steps trained, over the whole run.")]
Minutes = Annotated[float | None, Option(metavar="M", help="End after M minutes, over the whole run.")]
Seed = Annotated[int | None, Option(metavar="S", help="Seeds the weights and every game.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
