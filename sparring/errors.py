"""The two failures that reach users as a message rather than a traceback."""

import signal

# What the command line puts before the message. The launcher finds a service's message by it.
MESSAGE_PREFIX = "error: "


class InputError(ValueError):
    """Something the user gave is wrong. Exit status 2."""


class RunError(RuntimeError):
    """The run could not go on. Exit status 1."""


def ending_of(exit_code: int) -> str:
    """How a process ended, to follow its name in a message."""
    if exit_code < 0:
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with status {exit_code}"
