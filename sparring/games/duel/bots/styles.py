"""What sets the three bots apart. Lengths are in units, times in steps and healths in shares."""

import numpy as np

from sparring.data.layout import Array
from sparring.games.duel.heroes import HEROES

# For easy, normal, and hard as knight, mage and ranger. Hard's come from tools/evolve_duel_bot.py.
_TRAITS = {
    # Abilities, which a bot has or lacks.
    "picks_targets": (0, 1, 1, 1, 1),  # Or else it attacks whatever is nearest.
    "judges": (0, 0, 1, 1, 1),  # A fight by skills, minions and buildings too, and not by health alone.
    "kites": (0, 0, 1, 1, 1),
    "dodges": (0, 0, 1, 1, 1),
    "combines": (0, 0, 1, 1, 1),
    # Going home.
    "home_health": (0.1, 0.3, 0.47, 0.42, 0.33),
    "home_mana": (0, 0, 0.16, 0.14, 0.09),  # Added to that for an empty pool of mana.
    "home_calm": (0, 0, 0.14, 0.18, 0.08),  # Added while no foe is in my half.
    "home_guard": (0, 0, 0.2, 0.15, 0.02),  # Taken off while foes are at my buildings.
    "rested": (0.6, 0.9, 0.85, 0.85, 0.81),
    "push_health": (0.1, 0.3, 0.2, 0.2, 0.2),  # Replaces all that while the rival is dead or on its way back,
    "push_from": (0, 0, -3, -3, -3),  # if I am beyond this x.
    "defends": (
        0,
        0,
        1.3,
        1.3,
        1.3,
    ),  # It turns back for a raider once tower and base together are below this.
    # Fights. The edge is the logarithm of how much longer I would last than the rival.
    "horizon": (20, 20, 20.41, 36.3, 25.46),  # For how long a fight is imagined.
    "lingers": (15, 15, 15, 15, 15),  # For so long, a rival that went out of sight is feared where it was.
    "minion_fear": (0, 0, 1.34, 1.99, 1.89),
    "all_in_edge": (9, 0.4, 0.46, 1.16, 0.29),
    "trade_edge": (-9, -0.5, -0.31, -0.75, -0.94),
    "trade_walk": (0, 0, 0.32, 0.65, 0.68),  # How far it walks for a blow in passing.
    "flee_edge": (-9, -9, -0.45, -0, -0.15),
    "dive_edge": (9, 9, 1.3, 1.01, 1.16),
    "chase": (0, 6, 6.91, 7.71, 5.7),  # The longest gap from which it goes all in.
    "chase_slack": (0.3, 0.3, 1.44, 1.09, 0.88),  # How far inside its range it keeps the rival.
    "spacing": (0, 0, 1.48, 1.01, 0.55),  # Kept beyond the rival's range while fleeing.
    "wariness": (0, 0, 2.17, 2.38, 2.19),  # The weight of that, against 1 for getting where it wants to be.
    "parting_gap": (
        0,
        0,
        1,
        1,
        1,
    ),  # From so far beyond the rival's range, it stops for a blow on its way home.
    "homeward": (0, 0, 0.32, 0.19, 0.19),  # The pull to its own side of whatever it attacks.
    "midward": (0, 0, 0.07, 0.12, 0.12),  # The pull to the middle of the lane.
    # Farming and pushing.
    "behind": (0, 2, -0.54, 0.07, -0.29),  # Its foremost minion.
    "slack": (0.3, 0.3, 0.41, 0.61, 0.58),  # How far inside its range it stands.
    "last_hit_walk": (0, 0, 2.05, 2.49, 1.21),
    "patience": (0, 0, 0.53, 0.68, 0.61),  # It spares a minion that a blow would leave with less, in blows.
    "tower_margin": (-9, 0.7, 0.66, 0.58, 0.33),
    "siege_escort": (0, 1, 4.36, 0.61, 0.56),  # The fewest minions with which it steps under a building.
    "siege_edge": (-9, -9, -0.51, -0.38, -0.27),
    "tank_health": (0, 9, 0.36, 0.39, 0.65),  # Above this it takes a building's fire while the rival is away.
    # Skills.
    "cast_chance": (0.04, 0.3, 1, 1, 1),
    "lead": (0, 0, 0.65, 0.28, 0.03),  # The share of the rival's velocity that it expects to last.
    "shot_reach": (1, 1, 0.55, 0.81, 1.07),  # The share of a shot's range within which it fires.
    "poke_mana": (0, 0, 15.4, 63.16, 25.11),  # What it keeps for an all-in.
    "farm_mana": (0, 999, 92.65, 40.37, 10.44),  # What it keeps when casting at minions.
    "farm_worth": (0, 9, 2.73, 1.39, 2.13),  # It takes more minions than this, a kill counting as two.
    "dash_edge": (9, 0.4, 0.38, 0.37, 0.53),
    "dash_gap": (0, 4, 3.48, -0.76, 0.94),  # It does not dash at a rival that is nearer.
    "dash_dodge_health": (0, 0, 0.9, 0.9, 0.9),  # Below this it dashes from a shot that no step would dodge.
    "travel_mana": (999, 999, 118.7, 91.22, 88.94),  # With more, it dashes back to the lane.
}
STYLE = np.dtype([(name, "f8") for name in _TRAITS])
_EASY, _NORMAL, *_HARD = zip(*_TRAITS.values(), strict=True)

# [heroes] STYLE
STYLES: dict[str, Array] = {
    "easy": np.array([_EASY] * len(HEROES), STYLE),
    "normal": np.array([_NORMAL] * len(HEROES), STYLE),
    "hard": np.array(_HARD, STYLE),
}
