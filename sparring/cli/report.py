from typing import Annotated

from typer import Argument, Option

from sparring.cli.output import games_print_to_stderr

_OUT_HELP = "By default report.html: in the run folder, or for several runs in the working directory."


def command(
    runs: Annotated[list[str], Argument(metavar="DIR...", help="Run folders, live or ended.")],
    out: Annotated[str | None, Option(metavar="FILE", help=_OUT_HELP)] = None,
    episodes: Annotated[
        int, Option(metavar="N", help="Of cross-play between each two runs; 0 plays none.")
    ] = 100,
) -> None:
    """Write one offline page with the curves, ratings and win rates of one run or several."""
    from sparring.arena.report.reporting import report

    with games_print_to_stderr():
        path = report(runs, out=out, episodes=episodes)
    print(f"wrote {path}")
