"""How many games each AI server may play, so that their open unrolls stay within the lag limit."""

from itertools import islice

from sparring.config.schema import Config
from sparring.data.flow import Flow
from sparring.transport.core import Role

from .roster import Entry, Roster


class Seating:
    def __init__(self, config: Config, flow: Flow, seats_per_game: int, roster: Roster) -> None:
        self._config, self._roster = config, roster
        self.max_games = max(1, flow.max_seats // seats_per_game)
        self._seated: set[Entry] = set()
        self._seated_at_change = -1

    def envs_for(self, server: Entry) -> int:
        """Its share of the games; 0 if there is none left for it."""
        if len(servers := self._roster.present(Role.AI_SERVER)) <= self.max_games:
            return self._envs_each()
        if self._seated_at_change != self._roster.server_changes:
            self._seated_at_change = self._roster.server_changes
            self._seated = set(islice(servers, self.max_games))
        return self._envs_each() * (server in self._seated)

    def servers(self) -> int:
        """Those that play."""
        return min(len(self._roster.present(Role.AI_SERVER)), self.max_games)

    def notice(self) -> str | None:
        envs = self._config.rollout.envs
        wanted, active = len(self._roster.present(Role.AI_SERVER)) * envs, self.servers() * self._envs_each()
        if active == wanted:
            return None
        max_lag = -(-self._config.pool.max_lag * self._planned_servers() * envs // self.max_games)
        return (
            f"only {active:,} of {wanted:,} games play, to keep steps within the lag limit; "
            f"pool.max_lag={max_lag} would let all play, as would a larger learner.batch"
        )

    def _planned_servers(self) -> int:
        # Counting those still to start spares the first ones a second start.
        return max(len(self._roster.present(Role.AI_SERVER)), self._config.launch.servers)

    def _envs_each(self) -> int:
        # Halved rather than divided, since each change makes every server start its games again.
        envs = self._config.rollout.envs
        while envs > 1 and envs * self._planned_servers() > self.max_games:
            envs //= 2
        return envs
