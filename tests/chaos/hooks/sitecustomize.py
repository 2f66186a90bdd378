"""Python imports this into every process of a chaos run. The product has no hooks of its own."""

import sys

if "serve" in sys.orig_argv:
    from tests.chaos.traps import install

    install(sys.orig_argv)
