"""The options that make PLAYER stronger at play time."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from sparring.acting.search.settings import Search

Symmetries = Annotated[bool, Option("--symmetries", help="PLAYER averages over the game's symmetries.")]
SearchSeconds = Annotated[float | None, Option(metavar="S", help="PLAYER searches this long for each move.")]
Simulations = Annotated[
    int | None, Option(metavar="N", help="PLAYER searches with N simulations a move, which is repeatable.")
]
Exploration = Annotated[
    float | None, Option(metavar="C", help="The policy's weight in the search, against the returns found.")
]
RivalNoise = Annotated[
    float | None, Option(metavar="SHARE", help="In the search, how often rivals move without looking ahead.")
]
RivalSpite = Annotated[
    float | None, Option(metavar="SHARE", help="In the search, how far rivals aim at PLAYER's defeat.")
]


def search_of(
    seconds: float | None,
    simulations: int | None,
    exploration: float | None,
    noise: float | None,
    spite: float | None,
) -> Search | None:
    from sparring.acting.search.settings import Search

    fields = zip(Search._fields, (seconds, simulations, exploration, noise, spite), strict=True)
    given: dict[str, Any] = {name: value for name, value in fields if value is not None}
    return Search(**given) if given else None
