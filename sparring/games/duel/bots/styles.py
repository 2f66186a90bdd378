"""What sets the three bots apart. Lengths are in units, times in steps and healths in shares."""

import numpy as np

from sparring.data.layout import Array
from sparring.games.duel.heroes import HEROES

# For easy, normal, and hard as knight, mage and ranger. Hard's were tuned by evolution in self-play.
_TRAITS = {
    # Abilities, which a bot has or lacks.
    "picks_targets": (0, 1, 1, 1, 1),  # Or else it attacks whatever is nearest.
    "judges": (0, 0, 1, 1, 1),  # A fight by skills, minions and buildings too, and not by health alone.
    "kites": (0, 0, 1, 1, 1),
    "dodges": (0, 0, 1, 1, 1),
    "combines": (0, 0, 1, 1, 1),
    # Going home.
    "home_health": (0.1, 0.3, 0.25, 0.25, 0.25),
    "home_mana": (0, 0, 0.1, 0.1, 0.1),  # Added to that for an empty pool of mana.
    "home_calm": (0, 0, 0.1, 0.1, 0.1),  # Added while no foe is in my half.
    "home_guard": (0, 0, 0.1, 0.1, 0.1),  # Taken off while foes are at my buildings.
    "rested": (0.6, 0.9, 0.85, 0.85, 0.85),
    # Fights. The edge is the logarithm of how much longer I would last than the rival.
    "horizon": (20, 20, 20, 20, 20),  # For how long a fight is imagined.
    "minion_fear": (0, 0, 1, 1, 1),
    "all_in_edge": (9, 0.4, 0.3, 0.3, 0.3),
    "trade_edge": (-9, -0.5, -0.2, -0.2, -0.2),
    "trade_walk": (0, 0, 0.5, 0.5, 0.5),  # How far it walks for a blow in passing.
    "flee_edge": (-9, -9, -0.3, -0.3, -0.3),
    "dive_edge": (9, 9, 1, 1, 1),
    "chase": (0, 6, 6, 8, 8),  # The longest gap from which it goes all in.
    "chase_slack": (0.3, 0.3, 1, 1, 1),  # How far inside its range it keeps the rival.
    "spacing": (0, 0, 1, 1, 1),  # Kept beyond the rival's range while fleeing.
    "wariness": (0, 0, 1.5, 1.5, 1.5),  # The weight of that, against 1 for getting where it wants to be.
    "homeward": (0, 0, 0.3, 0.3, 0.3),  # The pull to its own side of whatever it attacks.
    "midward": (0, 0, 0.1, 0.1, 0.1),  # The pull to the middle of the lane.
    # Farming and pushing.
    "behind": (0, 2, 2, 2, 2),  # Its foremost minion.
    "slack": (0.3, 0.3, 0.5, 0.4, 0.4),  # How far inside its range it stands.
    "last_hit_walk": (0, 0, 2, 2, 2),
    "patience": (0, 0, 0.5, 0.5, 0.5),  # It spares a minion that a blow would leave with less, in blows.
    "tower_margin": (-9, 0.7, 0.5, 0.5, 0.5),
    "siege_escort": (0, 1, 1, 1, 1),  # The fewest minions with which it steps under a building.
    "siege_edge": (-9, -9, 0, 0, 0),
    "tank_health": (0, 9, 0.6, 0.6, 0.6),  # Above this it takes a building's fire while the rival is away.
    # Skills.
    "cast_chance": (0.04, 0.3, 1, 1, 1),
    "lead": (0, 0, 0.7, 0.7, 0.7),  # The share of the rival's velocity that it expects to last.
    "shot_reach": (1, 1, 0.7, 0.7, 0.7),  # The share of a shot's range within which it fires.
    "poke_mana": (0, 0, 30, 30, 30),  # What it keeps for an all-in.
    "farm_mana": (0, 999, 60, 60, 60),  # What it keeps when casting at minions.
    "farm_worth": (0, 9, 1.5, 1.5, 1.5),  # It takes more minions than this, a kill counting as two.
    "dash_edge": (9, 0.4, 0.3, 0.3, 0.3),
    "dash_gap": (0, 4, 3, 0, 3),  # It does not dash at a rival that is nearer.
    "travel_mana": (999, 999, 80, 80, 80),  # With more, it dashes back to the lane.
}
STYLE = np.dtype([(name, "f8") for name in _TRAITS])
_EASY, _NORMAL, *_HARD = zip(*_TRAITS.values(), strict=True)

# [heroes] STYLE
STYLES: dict[str, Array] = {
    "easy": np.array([_EASY] * len(HEROES), STYLE),
    "normal": np.array([_NORMAL] * len(HEROES), STYLE),
    "hard": np.array(_HARD, STYLE),
}
