import json
from typing import Annotated

from typer import Argument

from sparring.cli.options import ADDRESS_HELP, Json


def command(
    run: Annotated[str, Argument(metavar="DIR|ADDRESS", help=f"A run folder, {ADDRESS_HELP}")],
    as_json: Json = False,
) -> None:
    """Show a run's rates, lag, bottleneck and members."""
    from sparring.launch.status import status

    found = status(run)
    if as_json:
        print(json.dumps(found))
    else:
        from sparring.launch.display import print_status

        print_status(found)
