"""Works out who plays with whom, which a PettingZoo env does not say."""

import math
from itertools import combinations

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.random_play import Stretches
from sparring.envs.roles import number_teams

TOGETHER, UNKNOWN, OPPOSED = 1, 0, -1
# A correlation is clear if it is this large, and this many standard errors from 0.
MIN_CORRELATION = 0.4
MIN_ERRORS = 3.0
ROUNDING = 1e-6


def infer_teams(spec: GameSpec, played: Stretches) -> tuple[int, ...]:
    """Joins seats whose results go together, then those of one role among several, but never opponents."""
    roles, seats = spec.seat_roles, range(spec.seats)
    bonds = {pair: _bond(played, list(pair)) for pair in combinations(seats, 2)}
    pairs = [pair for pair, bond in bonds.items() if bond == TOGETHER]
    if len(set(roles)) > 1:
        pairs += [(one, other) for one, other in bonds if roles[one] == roles[other]]
    teams = list(seats)
    for one, other in pairs:
        if teams[one] == teams[other]:
            continue
        joined = [seat for seat in seats if teams[seat] in (teams[one], teams[other])]
        if all(bonds[pair] != OPPOSED for pair in combinations(joined, 2)):
            teams = [joined[0] if seat in joined else teams[seat] for seat in seats]
    moving = [teams[seat] for seat in seats if played.decisions[:, seat].any()]
    if len(moving) > len(set(moving)) == 1:
        return (0,) * spec.seats  # A seat that never moved does not make a contest of a cooperative game.
    return number_teams(teams)


def _bond(played: Stretches, pair: list[int]) -> int:
    ranks, returns = played.ranks[:, pair], played.returns[:, pair]
    ranks = ranks[~np.isnan(ranks).any(axis=1)]
    if (ranks[:, 0] != ranks[:, 1]).any():
        return OPPOSED
    if _vary(ranks) or (_vary(returns) and np.allclose(returns[:, 0], returns[:, 1], ROUNDING, 0)):
        return TOGETHER
    # A cost on every step makes even enemies' returns go together: take out what the length explains.
    lengths = np.column_stack([played.decisions[:, pair], played.decisions.max(axis=1)])
    # And whatever else they share on the way, seats that are paid in opposite ways at the end are enemies.
    if _correlation(played.last_rewards[:, pair], lengths[:, :0]) == OPPOSED:
        return OPPOSED
    return _correlation(returns, lengths)


def _vary(values: Array) -> bool:
    """Whether both columns do, by more than rounding."""
    return len(values) > 1 and bool((np.ptp(values, axis=0) > ROUNDING * np.abs(values).max()).all())


def _correlation(values: Array, causes: Array) -> int:
    """The sign, if it is clear, of the correlation of two columns less what `causes` explain of them."""
    if (freedom := len(values) - causes.shape[1] - 3) < 1:
        return UNKNOWN
    causes = np.column_stack([causes, np.ones(len(values))])
    rest = values - causes @ np.linalg.lstsq(causes, values)[0]
    if (rest.std(axis=0) <= ROUNDING * np.abs(values).max()).any():
        return UNKNOWN
    correlation = rest.prod(axis=1).mean() / rest.std(axis=0).prod()
    clear = abs(correlation) >= max(MIN_CORRELATION, math.tanh(MIN_ERRORS / math.sqrt(freedom)))
    return int(np.sign(correlation)) if clear else UNKNOWN
