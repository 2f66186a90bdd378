from typing import Annotated

from typer import Argument, Option

_OUT_HELP = "By default report.html: in the run folder, or for several runs in the working directory."


def command(
    runs: Annotated[list[str], Argument(metavar="DIR...", help="Run folders, live or ended.")],
    out: Annotated[str | None, Option(metavar="FILE", help=_OUT_HELP)] = None,
) -> None:
    """Write one offline page with the curves, ratings and win rates of one run or several."""
    from sparring.arena.report.reporting import report

    print(f"wrote {report(runs, out=out)}")
