"""Tune the duel's `hard` by an evolution strategy, and print its columns for `bots/styles.py`.

In each game a mutant of the present style meets another, an ancestor or `normal`. No policy takes part.
"""

import argparse

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from sparring.acting.play import HOME, Play
from sparring.data.layout import Array
from sparring.games.duel.bots import Bot
from sparring.games.duel.bots.styles import STYLE, STYLES
from sparring.games.duel.constants import REWARD_TERMS
from sparring.games.duel.env import Duel
from sparring.games.duel.heroes import HERO_NAMES

# The deviation of each trait's mutations. Traits that are left out stay as they are.
_DEVIATIONS = {
    0.06: "home_health home_mana home_calm home_guard rested midward push_health",
    0.15: "all_in_edge trade_edge flee_edge dive_edge siege_edge dash_edge homeward slack tank_health",
    0.2: "lead shot_reach dash_dodge_health",
    0.25: "minion_fear trade_walk chase_slack patience tower_margin defends",
    0.5: "spacing wariness last_hit_walk siege_escort farm_worth",
    0.9: "chase behind dash_gap parting_gap",
    4.0: "horizon lingers push_from",
    12.0: "poke_mana farm_mana travel_mana",
}
_SIGMA = np.array(
    [sum(size for size, names in _DEVIATIONS.items() if name in names.split()) for name in STYLE.names or ()]
)
# The outcome alone is too noisy a guide.
_FITNESS = np.array([{"win": 1.0, "tower": 0.3, "experience": 0.05}.get(term, 0) for term in REWARD_TERMS])
_GAMES, _RATE = 512, 0.008
_MUTANT_SHARE, _NORMAL_SHARE = 0.7, 0.05
_AT_LEAST = np.array([{"horizon": 2, "minion_fear": 0}.get(name, -np.inf) for name in STYLE.names or ()])


def evolve(budget: int, seed: int) -> Array:
    """[heroes, traits]"""
    rng, seeds = np.random.default_rng(seed), np.random.SeedSequence(seed)
    mean, normal = (structured_to_unstructured(STYLES[name], copy=True) for name in ("hard", "normal"))
    ancestors = [mean.copy()]
    traits, noise = np.zeros((_GAMES, 2, *mean.shape)), np.zeros((_GAMES, 2, len(_SIGMA)))

    def deal(game: int) -> None:
        noise[game], rival = rng.standard_normal(noise.shape[1:]), rng.random()
        traits[game] = np.maximum(mean + (noise[game] * _SIGMA)[:, None], _AT_LEAST)
        if rival > _MUTANT_SHARE:
            noise[game, 1] = 0
            traits[game, 1] = normal if rival > 1 - _NORMAL_SHARE else ancestors[rng.integers(len(ancestors))]

    for game in range(_GAMES):
        deal(game)
    env = Duel(_GAMES)
    env.reset(seeds)
    play = Play(env, {HOME: Bot(traits.view(STYLE).reshape(2 * _GAMES, -1), 2 * _GAMES, seeds)})
    episodes = 0
    while (left := 1 - episodes / budget) > 0:
        heroes = env.sides["hero"][:, 0].copy()
        if (endings := play.step()) is None:
            continue
        for game, fitness in zip(endings.games, endings.terms @ _FITNESS, strict=True):
            mean[heroes[game]] += _RATE * left * _SIGMA * (fitness @ noise[game])
            deal(game)
            if (episodes := episodes + 1) % 2000 == 0:
                ancestors.append(np.maximum(mean, _AT_LEAST))
    return np.asarray(np.maximum(mean, _AT_LEAST))


def score(traits: Array, rival: Array, hero: str, seed: int) -> float:
    """Of one episode in each game, with draws counting half."""
    env, seeds = Duel(_GAMES, hero), np.random.SeedSequence(seed)
    env.reset(seeds)
    env.restarts = False
    seated = np.tile([traits, rival], (_GAMES, 1, 1)).view(STYLE)[..., 0]
    play, wins = Play(env, {HOME: Bot(seated, 2 * _GAMES, seeds)}), list[float]()
    while len(wins) < _GAMES:
        if endings := play.step():
            wins.extend(endings.terms[:, 0, REWARD_TERMS.index("win")])
    return float(np.mean(wins) + 1) / 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.evolve_duel_bot", description=__doc__)
    parser.add_argument("--episodes", type=int, default=50_000, help="about 100 a second (default: 50,000)")
    parser.add_argument("--seed", type=int, default=0)
    if (options := parser.parse_args()).episodes < 1:
        parser.error("--episodes must be at least 1")
    evolved = evolve(options.episodes, options.seed).round(2) + 0.0  # Without -0.
    for name, values in zip(STYLE.names or (), evolved.T, strict=True):
        print(f"{name}: {', '.join(f'{value:g}' for value in values)}")
    for hero in HERO_NAMES:
        result = score(evolved, structured_to_unstructured(STYLES["hard"]), hero, options.seed + 1)
        print(f"As {hero} it scores {result:.2f} against the present style. Take it only above 0.5.")


if __name__ == "__main__":
    main()
