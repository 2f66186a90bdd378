import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sparring.cli.options import GAME_HELP, Minutes, Seed, Settings, Steps


def command(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    settings: Settings = None,
    run_dir: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder.  [default: runs/GAME]")
    ] = None,
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = None,
    servers: Annotated[
        int | None, Option(metavar="N", help="AI servers.  [default: by cores and game]")
    ] = None,
    dispatchers: Annotated[int | None, Option(metavar="N", help="Dispatchers.  [default: 1]")] = None,
    learners: Annotated[
        int | None, Option(metavar="N", help="Learners, each with a memory pool.  [default: 1]")
    ] = None,
    init: Annotated[
        str | None,
        Option(metavar="PLAYER", help="Start a new run from this policy's tensors, where they fit."),
    ] = None,
    serial: Annotated[
        bool, Option("--serial", help="Run one of each service in this process, repeatably.")
    ] = False,
) -> None:
    """Train on this machine, or resume the run in the run folder. Ctrl-C saves and stops."""
    from sparring.transport.process import catch_stop_signals

    with catch_stop_signals() as stop:
        from sparring.config.shorthands import with_shorthands
        from sparring.config.sources import parse_arguments
        from sparring.launch.training import default_run_dir, train_until

        overrides = with_shorthands(
            parse_arguments(settings or []),
            steps=steps,
            minutes=minutes,
            seed=seed,
            init=init,
            servers=servers,
            dispatchers=dispatchers,
            learners=learners,
        )
        run = train_until(stop, game, overrides, run_dir, serial, quiet=False)
    go_on = "Raise --steps or --minutes to go on" if run.state == "finished" else "The same command resumes"
    with suppress(OSError):
        print(f"The run has {run.state} after {run.steps_trained:,} steps. {go_on}.")
        if run.steps_trained:
            print(f"To play it: sparring eval {shlex.quote(str(run_dir or default_run_dir(game)))}")
