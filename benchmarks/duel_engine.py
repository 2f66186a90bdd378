"""Prints how many steps of the duel one core makes in a second, observations and masks included.

Run it as `python -m benchmarks.duel_engine`. The `normal` bot plays both sides, so they fight and use skills.
"""

from benchmarks.engine import measure
from sparring.games.duel import game

if __name__ == "__main__":
    speed, alive = measure(game, "normal")
    print(f"{speed:,.0f} game steps/s, with {alive:.1f} heroes alive")
