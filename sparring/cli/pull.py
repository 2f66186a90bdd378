from pathlib import Path
from typing import Annotated

from typer import Argument

from sparring.cli.options import ADDRESS_HELP


def command(
    address: Annotated[str, Argument(metavar="ADDRESS", help=ADDRESS_HELP)],
    run_dir: Annotated[Path, Argument(metavar="DIR", help="A new folder, or an earlier copy of that run.")],
) -> None:
    """Copy a cluster run's folder here, while it trains or after."""
    from sparring.launch.pulling import pull
    from sparring.launch.status import status

    found = status(pull(address, run_dir))
    print(f"Copied {found['game']} to {run_dir}, at {found.get('steps_trained', 0):,} steps.")
