"""What sets the three bots apart. Lengths are in units, times in steps and healths in shares."""

import numpy as np

from sparring import Array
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
    "home_health": (0.1, 0.3, 0.58, 0.44, 0.32),
    "home_mana": (0, 0, 0.12, 0.12, 0.13),  # Added to that for an empty pool of mana.
    "home_calm": (0, 0, 0.13, 0.25, 0.14),  # Added while no foe is in my half.
    "home_guard": (0, 0, 0.11, 0.19, 0.08),  # Taken off while foes are at my buildings.
    "rested": (0.6, 0.9, 0.87, 0.86, 0.84),
    # While the rival is dead or on its way back, and I am beyond that x, this health replaces all the above.
    "push_health": (0.1, 0.3, 0.21, 0.25, 0.18),
    "push_from": (0, 0, -3.13, -4.87, -8.61),
    # It turns back for a raider once tower and base together are below this.
    "defends": (0, 0, 1.13, 0.91, 1.29),
    # Fights. The edge is the logarithm of how much longer I would last than the rival.
    "horizon": (20, 20, 20.05, 43.07, 34.68),  # For how long a fight is imagined.
    "lingers": (15, 15, 16.91, 5.31, 10.27),  # For so long, an unseen rival is feared where it was.
    "minion_fear": (0, 0, 1.59, 2.4, 2.21),
    "all_in_edge": (9, 0.4, 0.56, 1.27, 0.16),
    "trade_edge": (-9, -0.5, -0.35, -0.76, -1.06),
    "trade_walk": (0, 0, 0.24, 1.07, 0.73),  # How far it walks for a blow in passing.
    "flee_edge": (-9, -9, -0.29, -0.04, 0),
    "dive_edge": (9, 9, 1.17, 0.95, 1.33),
    "chase": (0, 6, 8.6, 7.37, 7.53),  # The longest gap from which it goes all in.
    "chase_slack": (0.3, 0.3, 1.66, 0.84, 1.18),  # How far inside its range it keeps the rival.
    "spacing": (0, 0, 1.05, 1.62, 1.03),  # Kept beyond the rival's range while fleeing.
    "wariness": (0, 0, 2.81, 2.75, 2.21),  # The weight of that, against 1 for getting where it wants to be.
    # From so far beyond the rival's range, it stops for a blow on its way home.
    "parting_gap": (0, 0, 1.95, -0.73, -0.56),
    "homeward": (0, 0, 0.35, 0.06, 0.28),  # The pull to its own side of whatever it attacks.
    "midward": (0, 0, 0.15, 0.13, 0.14),  # The pull to the middle of the lane.
    # Farming and pushing.
    "behind": (0, 2, 0.26, 0.3, -0.04),  # Its foremost minion.
    "slack": (0.3, 0.3, 0.56, 0.48, 0.61),  # How far inside its range it stands.
    "last_hit_walk": (0, 0, 2.09, 1.51, 1.34),
    "patience": (0, 0, 0.8, 0.75, 0.49),  # It spares a minion that a blow would leave with less, in blows.
    "tower_margin": (-9, 0.7, 0.56, 0.4, 0.27),
    "siege_escort": (0, 1, 4.52, 1.16, 0.31),  # The fewest minions with which it steps under a building.
    "siege_edge": (-9, -9, -0.46, -0.47, -0.48),
    "tank_health": (0, 9, 0.32, 0.35, 0.53),  # Above this it takes a building's fire while the rival is away.
    # Skills.
    "cast_chance": (0.04, 0.3, 1, 1, 1),
    "lead": (0, 0, 0.84, 0.36, 0.11),  # The share of the rival's velocity that it expects to last.
    "shot_reach": (1, 1, 0.37, 0.96, 0.83),  # The share of a shot's range within which it fires.
    "poke_mana": (0, 0, 2.14, 70.11, 31.13),  # What it keeps for an all-in.
    "farm_mana": (0, 999, 106.97, 40.71, 1.96),  # What it keeps when casting at minions.
    "farm_worth": (0, 9, 2.84, 1.23, 2.84),  # It takes more minions than this, a kill counting as two.
    "dash_edge": (9, 0.4, 0.44, 0.2, 0.5),
    "dash_gap": (0, 4, 3.12, -1.02, 0.33),  # It does not dash at a rival that is nearer.
    "dash_dodge_health": (0, 0, 0.87, 1, 0.8),  # Below this it dashes from a shot that no step would dodge.
    "travel_mana": (999, 999, 125.22, 56.24, 90.52),  # With more, it dashes back to the lane.
}
STYLE = np.dtype([(name, "f8") for name in _TRAITS])
_EASY, _NORMAL, *_HARD = zip(*_TRAITS.values(), strict=True)

# [heroes] STYLE
STYLES: dict[str, Array] = {
    "easy": np.array([_EASY] * len(HEROES), STYLE),
    "normal": np.array([_NORMAL] * len(HEROES), STYLE),
    "hard": np.array(_HARD, STYLE),
}
