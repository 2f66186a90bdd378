"""The two failures that reach users as a message rather than a traceback."""

# What the command line puts before the message. The launcher finds a service's message by it.
MESSAGE_PREFIX = "error: "


class InputError(ValueError):
    """Something the user gave is wrong. Exit status 2."""


class RunError(RuntimeError):
    """The run could not go on. Exit status 1."""
