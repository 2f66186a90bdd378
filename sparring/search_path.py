"""Lets a child process find every module that its parent can."""

import os
import sys


def inherited_search_path() -> dict[str, str]:
    """For the child's environment. Start it with `-P`, so that the working directory shadows nothing."""
    return {"PYTHONPATH": os.pathsep.join(path for path in sys.path if path)}
