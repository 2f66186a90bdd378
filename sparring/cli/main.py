"""The `sparring` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from sparring.cli import (
    check,
    evaluate,
    export,
    imitate,
    new,
    pull,
    record,
    report,
    secret,
    serve,
    set,
    status,
    train,
    watch,
)
from sparring.errors import MESSAGE_PREFIX, InputError, RunError

app = typer.Typer(
    help="Distributed reinforcement learning for game agents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("new")(new.command)
app.command("check")(check.command)
app.command("train")(train.command)
app.command("eval")(evaluate.command)
app.command("watch")(watch.command)
app.command("export")(export.command)
app.command("record")(record.command)
app.command("imitate")(imitate.command)
app.command("report")(report.command)
app.command("status")(status.command)
app.command("set")(set.command)
app.command("pull")(pull.command)
app.command("serve")(serve.command)
app.command("secret", hidden=True)(secret.command)


def main() -> None:
    try:
        app(prog_name="sparring")
    except (InputError, RunError) as error:
        # Wrong input is one line, even if it quotes an array; a failure may end in a traceback.
        message = " ".join(str(error).split()) if isinstance(error, InputError) else error
        print(f"{MESSAGE_PREFIX}{message}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
