"""Google Research Football (Kurach et al. 2020), on gfootball's own engine and scenarios."""

from functools import partial
from pathlib import Path

from sparring import Game
from sparring.games.football.bots import Scripted, builtin, idle, striker
from sparring.games.football.env import Football
from sparring.games.football.presets import preset
from sparring.games.football.spec import describe

game = Game(
    make_batch=Football,
    describe=describe,
    preset=preset,
    bots={rule.__name__: partial(Scripted, rule) for rule in (idle, striker, builtin)},
    drawing=Path(__file__).with_name("drawing.js"),
    slow=True,
)
