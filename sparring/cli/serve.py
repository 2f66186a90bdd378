import logging
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from sparring.children import SERVICE_DEFAULTS
from sparring.cli.options import GAME_HELP, Minutes, Seed, Settings, Steps
from sparring.errors import InputError

RoleName = Literal["coordinator", "ai-server", "dispatcher", "memory-pool", "learner"]


def command(
    role: Annotated[
        RoleName, Argument(metavar="ROLE", help="coordinator, ai-server, dispatcher, memory-pool or learner.")
    ],
    game: Annotated[str | None, Argument(metavar="[GAME]", help=f"For the coordinator. {GAME_HELP}")] = None,
    settings: Settings = None,
    run_dir: Annotated[
        Path | None, Option(metavar="DIR", help="For the coordinator: the run folder.")
    ] = None,
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Seed = None,
    coordinator: Annotated[
        str | None, Option(metavar="ADDRESS", help="For the others: its HOST:PORT.")
    ] = None,
    listen: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="HOST:PORT or unix:PATH.  [default: 127.0.0.1:7700 for the coordinator; "
            "for the others, a free port on the interface that leads to it]",
        ),
    ] = None,
    metrics_port: Annotated[
        int, Option(min=0, max=65535, metavar="PORT", help="For Prometheus; 0 takes a free one.")
    ] = 0,
    kubernetes: Annotated[
        bool,
        Option(
            "--kubernetes",
            help="For the coordinator in deploy/: scale the workers, and follow edits of GAME's YAML file.",
        ),
    ] = False,
    supervised: Annotated[bool, Option("--supervised", hidden=True)] = False,
    restarted: Annotated[bool, Option("--restarted", hidden=True)] = False,
) -> None:
    """Run one service. All of a run's services need the same SPARRING_TOKEN, and SPARRING_TLS if any."""
    os.environ.update(SERVICE_DEFAULTS | dict(os.environ))
    # Until it has anything to drain. As a container's first process it would otherwise ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    from sparring.transport.credentials import environment_credentials
    from sparring.transport.process import ServeOptions

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("sparring").setLevel(logging.INFO)
    options = ServeOptions(listen, metrics_port, environment_credentials(), supervised, restarted)
    if role == "coordinator":
        if game is None or run_dir is None or coordinator:
            raise InputError("usage: sparring serve coordinator GAME [KEY=VALUE]... --run-dir DIR")
        from sparring.config.request import given_settings
        from sparring.config.shorthands import with_shorthands
        from sparring.config.sources import parse_arguments
        from sparring.services.coordinator.process import serve

        overrides = with_shorthands(parse_arguments(settings or []), steps=steps, minutes=minutes, seed=seed)
        if serve(run_dir.expanduser(), lambda: given_settings(game, overrides), options, kubernetes):
            # A game is made before gRPC starts, so in a new process.
            os.execv(sys.executable, sys.orig_argv + ["--restarted"] * (not restarted))
    else:
        others = (game, run_dir, steps, minutes, seed)
        if coordinator is None or kubernetes or any(given is not None for given in others):
            raise InputError(
                f"usage: sparring serve {role} --coordinator ADDRESS (which gives it game and settings)"
            )
        from sparring.transport.core import Role
        from sparring.transport.worker import start_worker

        shell = import_module(f"sparring.services.{role.replace('-', '_')}.shell")
        with start_worker(Role(role), coordinator, options) as worker:
            shell.serve(worker)
