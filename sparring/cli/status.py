import json
from typing import Annotated

from typer import Argument

from sparring.cli.options import Json


def command(
    run: Annotated[
        str, Argument(metavar="DIR|ADDRESS", help="A run folder, or its coordinator's HOST:PORT.")
    ],
    as_json: Json = False,
) -> None:
    """Show a run's rates, lag, bottleneck and members. An address needs SPARRING_TOKEN."""
    from sparring.launch.status import status

    found = status(run)
    if as_json:
        print(json.dumps(found))
    else:
        from sparring.launch.display import print_status

        print_status(found)
