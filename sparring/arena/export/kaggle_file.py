"""Pastes a Kaggle agent together, and packs it as Kaggle takes it."""

import gzip
import inspect
import io
import json
import pprint
import tarfile
import textwrap
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from sparring.acting.search import judge, nodes, planner, settings, trees, views
from sparring.arena.export import adviser, numpy_board, numpy_policy, submission
from sparring.data.model_file import Header
from sparring.envs import kaggle_codec
from sparring.envs.kaggle import Kaggle
from sparring.envs.pasting import joined_source

ARCHIVE_SUFFIX, MAIN = ".tar.gz", "main.py"
_MARK = "# Written by `sparring export`."
_ADVISER_MODULES = (views, settings, judge, nodes, trees, planner, adviser)
_ADVISER = """\
# In a function, so that its names cannot clash with the codec's.
def make_adviser(policy):
{source}
    return Adviser(policy, **{arguments!r})
"""
_AGENT = """\
{mark}
# An agent for Kaggle's {environment}: version {version:,} of a policy, after {steps:,} steps.
# It needs NumPy, and nothing of Sparring.

from __future__ import annotations

{sources}

import json

EXPORTED_NETWORK = {network}
EXPORTED_POLICY = NumpyPolicy(EXPORTED_NETWORK)
SUBMISSION = Submission(EXPORTED_POLICY, {codec}, {seat_field!r}, {adviser})


# Kaggle takes the last callable for the agent, and a name that is defined again keeps its place.
globals().pop("agent", None)


def agent(observation, configuration=None):
    return SUBMISSION.answer(observation, configuration)
"""


def agent_source(
    header: Header,
    network: Mapping[str, Any],
    kaggle: Kaggle,
    game_args: Mapping[str, Any],
    advice: Mapping[str, Any] | None = None,
) -> bytes:
    """`advice` is the keywords of an Adviser, if the agent is to have one."""
    sources = [kaggle.codec_source(), _pasted(numpy_board, numpy_policy), _pasted(submission)]
    game_args = {**game_args, **kaggle.export_args}
    codec, seat_field = f"lambda _: Codec(**json.loads({json.dumps(game_args)!r}))", kaggle.seat_field
    if kaggle.plain_functions:
        sources.append(_pasted(kaggle_codec))
        codec, seat_field = "lambda configuration: FunctionCodec(globals(), configuration)", ""
    if advice:
        source = textwrap.indent(_pasted(*_ADVISER_MODULES), "    ")
        sources.append(_ADVISER.format(source=source, arguments=advice))
    return _AGENT.format(
        mark=_MARK,
        environment=kaggle.environment,
        version=header.version,
        steps=header.steps_trained,
        sources="\n\n".join(sources),
        network=pprint.pformat(network, width=110, sort_dicts=False),
        codec=codec,
        seat_field=seat_field,
        adviser="make_adviser(EXPORTED_POLICY)" if advice else None,
    ).encode()


def _pasted(*modules: ModuleType) -> str:
    return joined_source([Path(inspect.getfile(module)) for module in modules])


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
