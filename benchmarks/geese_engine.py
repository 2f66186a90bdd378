"""Prints how many steps of Hungry Geese one core makes in a second, features included.

Run it as `python -m benchmarks.geese_engine`. The `careful` bot plays, so most geese are alive and long.
"""

from benchmarks.engine import measure
from sparring.games.geese import game
from sparring.games.geese.spec import VIEWS

if __name__ == "__main__":
    for view in VIEWS:
        speed, alive = measure(game, "careful", view=view)
        print(f"{view}: {speed:,.0f} game steps/s, with {alive:.1f} geese alive")
