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
    from sparring.runs.folder import RunFolder
    from sparring.runs.players import read_policy

    folder = RunFolder(pull(address, run_dir))
    steps = read_policy(folder.policy_file).header.steps_trained if folder.policy_file.exists() else None
    policy = "It has no policy yet" if steps is None else f"Its policy has been trained on {steps:,} steps"
    print(f"Copied the run to {run_dir}. {policy}.")
