"""Python imports this into every process of a chaos run. The product has no hooks of its own."""

import sys

if "serve" in sys.orig_argv:
    from tests.chaos.traps import install

    install(sys.orig_argv)
elif "sparring.launch.nursery" in sys.orig_argv:
    from sparring.cli import main as cli
    from tests.chaos.traps import install

    run = cli.main
    cli.main = lambda: (install(sys.argv), run())
