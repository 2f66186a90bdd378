"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

GAME_HELP = (
    "duel, geese, lux, a Gymnasium or PettingZoo id, pkg.module:make, path/to/file.py:make, or a YAML file."
)
ADDRESS_HELP = "k8s://NAMESPACE, or the coordinator's HOST:PORT, which needs SPARRING_TOKEN."
_PLAYER_HELP = "A run folder, DIR@best, a policy file, a bot's name, or a Kaggle agent's .py file."

Settings = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings, such as learner.lr=3e-4.")
]
Steps = Annotated[float | None, Option(metavar="N", help="End after N steps trained, over the whole run.")]
Minutes = Annotated[float | None, Option(metavar="M", help="End after M minutes, over the whole run.")]
Seed = Annotated[int | None, Option(metavar="S", help="Seeds the weights and every game.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

PlayerArgument = Annotated[str, Argument(metavar="PLAYER", help=_PLAYER_HELP)]
Against = Annotated[
    list[str] | None, Option(metavar="PLAYER", help="An opponent. Several take the other teams in turn.")
]
Greedy = Annotated[
    bool, Option("--greedy", help="Policies take the likeliest action instead of drawing one.")
]
Temperature = Annotated[
    float | None, Option(metavar="T", help="Of policies' draws: lower is surer.  [default: as trained]")
]
Game = Annotated[str | None, Option("--game", metavar="GAME", help="Play this game, not the player's own.")]
PlaySeed = Annotated[int, Option("--seed", metavar="S", help="Seeds the games and the draws.")]
