"""A Table in `league.sqlite`, written whole in one transaction."""

import json
import sqlite3
from contextlib import closing
from dataclasses import astuple, fields
from pathlib import Path

from sparring.data.model_file import check_format
from sparring.errors import InputError
from sparring.league.table import Player, Table

FORMAT = 1
_FACTS = ("anchor", "latest_elo", "admitted")
_COLUMNS = {
    "players": [field.name for field in fields(Player)],
    "results": ["first", "second", "points", "episodes"],
    "facts": ["name", "json"],
}


def read_table(path: Path) -> Table:
    """An empty one if there is no file."""
    if not path.exists():
        return Table()
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("BEGIN")  # One view of all three, while the coordinator writes.
            found = database.execute("PRAGMA user_version").fetchone()[0]
            check_format(found, FORMAT, path)
            if not found:  # Its first transaction never ended.
                return Table()
            players, results, facts = (
                database.execute(f"SELECT {', '.join(columns)} FROM {name} ORDER BY rowid").fetchall()
                for name, columns in _COLUMNS.items()
            )
    except sqlite3.Error as error:
        raise InputError(f"{path} is damaged or unreadable: {error}") from None
    return Table(
        {row[0]: Player(*row) for row in players},
        {(first, second): (points, episodes) for first, second, points, episodes in results},
        **{name: json.loads(value) for name, value in facts},
    )


def write_table(path: Path, table: Table) -> None:
    """Raises OSError if the folder cannot take it."""
    rows = {
        "players": [astuple(player) for player in table.players.values()],
        "results": [(*pair, *result) for pair, result in table.results.items()],
        "facts": [(name, json.dumps(getattr(table, name))) for name in _FACTS],
    }
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("BEGIN")
            database.execute(f"PRAGMA user_version = {FORMAT}")
            for name, columns in _COLUMNS.items():
                database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join(columns)})")
                database.execute(f"DELETE FROM {name}")
                database.executemany(
                    f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows[name]
                )
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from None
