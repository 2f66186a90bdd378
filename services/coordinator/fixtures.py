"""The matches that each AI server has been given, until their results are in."""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from sparring.transport.wire.league_pb2 import Match, MatchProgress, Tally


class Purpose(Enum):
    TRAINING = auto()
    RATING = auto()
    EVALUATION = auto()


@dataclass(frozen=True)
class Pairing:
    purpose: Purpose
    away: str
    home: str = ""  # Only a rating match has a named one.


@dataclass
class _Card:
    """One job of one server."""

    serial: int
    matches: dict[int, tuple[Pairing, Match]] = field(default_factory=dict)
    started: dict[int, int] = field(default_factory=dict)


class Fixtures:
    """A result counts once, since it closes its match. The matches of a server that is lost have none."""

    def __init__(self) -> None:
        self.pending: Counter[Pairing] = Counter()  # Episodes given out.
        self._cards: dict[str, _Card] = {}

    def hear(
        self, server: str, serial: int, progress: Iterable[MatchProgress]
    ) -> Iterator[tuple[Pairing, Tally]]:
        """Gives the new results."""
        if server in self._cards and self._cards[server].serial != serial:
            self._drop_card(server)
        card = self._cards.setdefault(server, _Card(serial))
        for each in progress:
            if each.id in card.matches and each.HasField("result"):
                yield self._close(card, each.id), each.result
            elif each.id in card.matches:
                card.started[each.id] = each.started

    def give(self, server: str, pairing: Pairing, match: Match) -> None:
        # Drawn, so that a restarted coordinator does not take an old match's result for a new one's.
        match.id = 1 + secrets.randbits(62)
        self._cards[server].matches[match.id] = (pairing, match)
        self.pending[pairing] += match.episodes

    def of(self, server: str) -> list[Match]:
        return [match for _, match in self._cards[server].matches.values()]

    def unstarted(self, server: str, trains: bool) -> int:
        card = self._cards[server]
        return sum(
            match.episodes - card.started.get(match.id, 0)
            for pairing, match in card.matches.values()
            if (pairing.purpose is Purpose.TRAINING) == trains
        )

    def keep_only(self, servers: Collection[str]) -> None:
        for server in [server for server in self._cards if server not in servers]:
            self._drop_card(server)

    def call_off(self, chosen: Callable[[Pairing], bool]) -> None:
        for card in self._cards.values():
            for match_id in [key for key, (pairing, _) in card.matches.items() if chosen(pairing)]:
                self._close(card, match_id)

    def _drop_card(self, server: str) -> None:
        card = self._cards.pop(server)
        for match_id in list(card.matches):
            self._close(card, match_id)

    def _close(self, card: _Card, match_id: int) -> Pairing:
        pairing, match = card.matches.pop(match_id)
        card.started.pop(match_id, None)
        self.pending[pairing] -= match.episodes
        if not self.pending[pairing]:
            del self.pending[pairing]
        return pairing
