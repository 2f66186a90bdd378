"""Pastes a Kaggle agent together, and packs it as Kaggle takes it."""

import gzip
import io
import json
import pprint
import re
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.arena.export import numpy_policy, submission
from sparring.data.model_file import Header
from sparring.envs import kaggle_codec
from sparring.envs.kaggle import Kaggle

ARCHIVE_SUFFIX, MAIN = ".tar.gz", "main.py"
_MARK = "# Written by `sparring export`."
# Python takes these only at the top of a file.
_FUTURE_IMPORT = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_AGENT = """\
{mark}
# An agent for Kaggle's {environment}: version {version:,} of a policy, after {steps:,} steps.
# It needs NumPy, and nothing of Sparring.

from __future__ import annotations

{sources}

import json

EXPORTED_NETWORK = {network}
SUBMISSION = Submission(NumpyPolicy(EXPORTED_NETWORK), {codec}, {seat_field!r})


# Kaggle takes the last callable for the agent, and a name that is defined again keeps its place.
globals().pop("agent", None)


def agent(observation, configuration=None):
    return SUBMISSION.answer(observation, configuration)
"""


def agent_source(
    header: Header, network: Mapping[str, Any], kaggle: Kaggle, game_args: Mapping[str, Any]
) -> bytes:
    assert kaggle.codec
    files = [kaggle.codec, Path(numpy_policy.__file__), Path(submission.__file__)]
    codec, seat_field = f"lambda _: Codec(**json.loads({json.dumps(game_args)!r}))", kaggle.seat_field
    if kaggle.plain_functions:
        files.append(Path(kaggle_codec.__file__))
        codec, seat_field = "lambda configuration: FunctionCodec(globals(), configuration)", ""
    return _AGENT.format(
        mark=_MARK,
        environment=kaggle.environment,
        version=header.version,
        steps=header.steps_trained,
        sources="\n\n".join(_FUTURE_IMPORT.sub("", file.read_text("utf-8-sig")) for file in files),
        network=pprint.pformat(network, width=110, sort_dicts=False),
        codec=codec,
        seat_field=seat_field,
    ).encode()


def packed_for(path: Path, source: bytes) -> bytes:
    """With no dates in it, so that equal policies give equal files."""
    if not path.name.endswith(ARCHIVE_SUFFIX):
        return source
    member = tarfile.TarInfo(MAIN)
    member.size = len(source)
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(source))
    return gzip.compress(buffer.getvalue(), mtime=0)


def is_export(path: Path) -> bool:
    """Whether an earlier export wrote this file, which may then be replaced."""
    try:
        if not path.name.endswith(ARCHIVE_SUFFIX):
            return _is_marked(path.read_bytes())
        with tarfile.open(path) as archive:
            main = archive.extractfile(MAIN) if archive.getnames() == [MAIN] else None
            return main is not None and _is_marked(main.read())
    except OSError, EOFError, tarfile.TarError:
        return False


def _is_marked(source: bytes) -> bool:
    return source.decode("utf-8-sig", "replace").startswith(_MARK)
