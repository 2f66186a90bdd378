"""`sparring.new`: a game project to start from."""

import os
import re
import unicodedata
from importlib.resources import files
from pathlib import Path

from sparring.errors import InputError
from sparring.runs.files import writing

_TEMPLATE = Path(__file__).with_name("template")
_MARK = "PROJECT"
_RENAMED = {"gitignore": ".gitignore"}
_LONGEST = 40  # It is part of a namespace's name, which has 63 characters at most.


def new(name: str | os.PathLike[str]) -> Path:
    """Writes the project into a new or empty folder, and returns its settings file, which `train` takes."""
    folder = Path(name).expanduser()
    slug = _slug(folder.resolve().name)
    own = (path for path in _TEMPLATE.rglob("*") if path.is_file() and path.suffix != ".pyc")
    texts = {
        _RENAMED.get(path.name, str(path.relative_to(_TEMPLATE))).replace(_MARK, slug): (
            path.read_text("utf-8").replace(_MARK, slug)
        )
        for path in own
    }
    for path in files("sparring.deploy").iterdir():
        if path.name.endswith((".yaml", "Kustomization")):
            texts[f"deploy/base/{path.name}"] = path.read_text("utf-8")
    with writing(folder):
        if folder.exists() and any(
            not entry.name.startswith(".") or entry.name in texts for entry in folder.iterdir()
        ):
            raise InputError(f"{folder} exists and is not empty; give a new name")
        for relative, text in texts.items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_text(text, "utf-8")
    return folder / f"{slug}.yaml"


def _slug(name: str) -> str:
    """As Docker and Kubernetes take a name."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:_LONGEST].strip("-") or "game"
