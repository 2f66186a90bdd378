"""What a check has found."""


class Findings:
    """Problems, each once, and notes on what could not be decided."""

    def __init__(self) -> None:
        self.problems: dict[tuple[str, str], dict[str, str]] = {}
        self.notes: list[str] = []

    def add(self, kind: str, subject: str, problem: str, mend: str) -> None:
        self.problems.setdefault((kind, subject), {"kind": kind, "problem": problem, "mend": mend})


class Unplayable(Exception):
    """After the problem that has just been added, play cannot go on."""
