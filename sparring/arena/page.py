"""What replays and reports share: one HTML file that needs nothing else, and a safe place to write it."""

import html
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from sparring.errors import InputError
from sparring.runs.files import write_atomically, writing

PAGE = ".html"
_SHARED = Path(__file__)


def user_path(name: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for an unknown user.)


def check_destination(out: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """Refuses now what `save` would refuse later. No file of a run has one of these suffixes."""
    path = user_path(out)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    with writing(path):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: no permission for {path.parent}")
    return path


def save(path: Path, data: bytes) -> None:
    with writing(path):
        write_atomically(path, data)


def build_page(title: str, body: Path, scripts: Sequence[str], data: Any) -> bytes:
    """The scripts run in order, after `page.js`. Users' text belongs in `data`, which they find as `DATA`.

    Args:
        body: an HTML file, with its style sheet beside it.
    """
    sources = [f"const DATA = {to_script(data)};", read_source(_SHARED.with_suffix(".js")), *scripts]
    page = Template(read_source(_SHARED.with_suffix(PAGE))).substitute(
        title=html.escape(title),
        style="\n".join(read_source(path.with_suffix(".css")) for path in (_SHARED, body)),
        body=read_source(body),
        scripts="\n".join(f"<script>\n{_without_tags(source)}\n</script>" for source in sources),
    )
    return page.encode(errors="replace")


def read_source(path: Path) -> str:
    return path.read_text("utf-8")


def to_script(value: Any) -> str:
    """As a JavaScript literal, which unlike JSON may hold NaN and Infinity. It admits NumPy's values."""
    return json.dumps(value, separators=(",", ":"), default=_plain)


def rounded(value: float) -> float:
    """To more digits than a page shows, and far fewer than it would have to carry."""
    return float(f"{value:.6g}")


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} is no JSON value")
    return value.tolist()


def _without_tags(source: str) -> str:
    """HTML looks for these even inside a script's strings and comments."""
    return re.sub(r"<(?=/?script[\s/>]|!--)", r"\\u003c", source, flags=re.IGNORECASE)
