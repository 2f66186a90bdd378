import shlex
from typing import Annotated

from typer import Argument


def command(name: Annotated[str, Argument(metavar="NAME", help="The folder to make.")]) -> None:
    """Write a small working game project: env, bot, preset, Dockerfile and Kubernetes overlay."""
    from sparring.launch.project import new

    settings = new(name)
    print(f"wrote {settings.parent}; its README.md says what is in it. To start:\n")
    print(f"  cd {shlex.quote(str(settings.parent))}")
    print(f"  sparring check {settings.name}\n  sparring train {settings.name} --minutes 1")
