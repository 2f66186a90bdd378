"""The actors of an AI server: the latest policy, and the frozen players that its matches call up."""

import itertools
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.play import HOME
from sparring.acting.players import bot_actor, policy_actor
from sparring.config.schema import Config
from sparring.data.model_file import decode
from sparring.data.turn import Actor
from sparring.envs.batch_env import BatchEnv
from sparring.envs.find import find_game
from sparring.importing import is_same_code
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.wire.league_pb2 import Contestant

# Players that no match needs stay, to save fetching them again, within both of these.
_MAX_IDLE_PLAYERS = 64
_MAX_IDLE_BYTES = 256 << 20


class Bench:
    """`actors` is for the play loop. `wanted` names the blobs that should be put on the store's shelf."""

    def __init__(
        self, config: Config, env: BatchEnv, latest: Actor, store: BlobStore, seeds: np.random.SeedSequence
    ) -> None:
        self.actors = {HOME: latest}
        self.wanted: frozenset[str] = frozenset()
        self._config, self._env, self._store, self._seeds = config, env, store, seeds
        self._made: OrderedDict[str, tuple[int, int]] = OrderedDict()  # Key in `actors`, and bytes.

    def expect(self, contestants: Sequence[Contestant]) -> None:
        """All that its matches need."""
        needed = {_source(contestant) for contestant in contestants}
        idle = [source for source in self._made if source not in needed]
        while (
            len(idle) > _MAX_IDLE_PLAYERS or sum(self._made[source][1] for source in idle) > _MAX_IDLE_BYTES
        ):
            del self.actors[self._made.pop(idle.pop(0))[0]]
        self.wanted = frozenset(
            each.blob for each in contestants if each.blob and each.blob not in self._made
        )

    def call_up(self, home: Contestant, away: Contestant) -> tuple[int, int] | None:
        """Their keys in `actors`, unless one has not arrived yet."""
        first, second = self._key(home), self._key(away)
        return None if first is None or second is None else (first, second)

    def actor_of(self, blob: Blob) -> PolicyActor:
        file = decode(blob.data(), "an opponent or the teacher")
        if (ours := self._config.net.factory) and is_same_code(ours, file.header.config.net.factory or ""):
            file = file.with_factory(ours)  # The run may have moved since its snapshot.
        return policy_actor(file, self._seeds.spawn(1)[0], self._config.precision)

    def _key(self, contestant: Contestant) -> int | None:
        if not (source := _source(contestant)):
            return HOME
        if source not in self._made:
            if contestant.bot:
                actor, size = (
                    bot_actor(source, find_game(self._config), self._env, self._seeds.spawn(1)[0]),
                    0,
                )
            elif blob := self._store.shelf.get(source):
                actor, size = self.actor_of(blob), blob.size
            else:
                return None
            key = next(key for key in itertools.count() if key not in self.actors)
            self.actors[key], self._made[source] = actor, (key, size)
        self._made.move_to_end(source)
        return self._made[source][0]


def _source(contestant: Contestant) -> str:
    return contestant.blob or contestant.bot
