from typing import Annotated

from typer import Argument

from sparring.cli.options import ADDRESS_HELP, Settings


def command(
    run: Annotated[str, Argument(metavar="DIR|ADDRESS", help=f"A live run's folder, {ADDRESS_HELP}")],
    settings: Settings = None,
) -> None:
    """Change a live run's learning rate, reward weights, opponents or budget, and record the change."""
    from sparring.config.sources import parse_arguments
    from sparring.launch.setting import set_settings

    changes = set_settings(run, parse_arguments(settings or []))
    print(f"changed {' '.join(changes)}" if changes else "the run has those settings already")
