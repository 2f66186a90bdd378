"""One of JSBSim's F-16s. The fight is over the equator, on a patch small enough to be taken as flat."""

from math import cos, degrees, sin
from pathlib import Path

import jsbsim

from sparring.games.dogfight.controls import Stick
from sparring.games.dogfight.sensing import METRES_EAST, METRES_NORTH, Body, Own, axes_of

TICKS, TICK_S = 12, 1 / 60  # From one decision to the next.
_FOOT = 0.3048
# Left to itself, JSBSim looks for its aircraft only in this Python's own site-packages.
_MODELS = str(Path(jsbsim.__file__).parent)
_CONTROLS = tuple(f"fcs/{name}-cmd-norm" for name in Stick._fields)
_INSTRUMENTS = (
    *("position/lat-geod-rad", "position/long-gc-rad", "position/h-sl-meters"),
    *(f"attitude/{name}-rad" for name in ("phi", "theta", "psi")),
    *(f"velocities/{name}-fps" for name in ("u", "v", "w", "vc", "v-north", "v-east", "v-down")),
    "accelerations/n-pilot-z-norm",
)
# In still air and far from the ground these change nothing, but take time.
_IDLE_MODELS = ("Input", "Output", "Winds", "GroundReactions", "ExternalReactions", "BuoyantForces")


class Jet:
    """Its `attitude` is roll, pitch and heading, and its `load` what the pilot feels, in g."""

    def __init__(self) -> None:
        jsbsim.FGJSBBase().debug_lvl = 0  # Or it describes the model on standard output.
        self.simulator = jsbsim.FGFDMExec(_MODELS)
        self.simulator.load_model("f16")
        self.simulator.set_dt(TICK_S)
        properties = self.simulator.get_property_manager()
        nodes = {name: node for name in _CONTROLS + _INSTRUMENTS if (node := properties.get_node(name))}
        self._setters = [nodes[name].set_double_value for name in _CONTROLS]
        self._getters = [nodes[name].get_double_value for name in _INSTRUMENTS]
        for model in _IDLE_MODELS:
            self.simulator[f"simulation/models/FG{model}/enabled"] = 0

    def start(self, north: float, east: float, altitude: float, heading: float, speed: float) -> None:
        """Level, with 3,000 lb of fuel. The model would start with its gear down and its engine off."""
        simulator = self.simulator
        simulator["ic/lat-geod-deg"] = degrees(north / METRES_NORTH)
        simulator["ic/long-gc-deg"] = degrees(east / METRES_EAST)
        simulator["ic/h-sl-ft"] = altitude / _FOOT
        simulator["ic/psi-true-rad"] = heading
        simulator["ic/u-fps"], simulator["ic/v-fps"], simulator["ic/w-fps"] = speed / _FOOT, 0, 0
        simulator.reset_to_initial_conditions(2)  # It leaves `run_ic` to us.
        simulator["gear/gear-cmd-norm"] = simulator["gear/gear-pos-norm"] = 0
        simulator.run_ic()
        simulator["propulsion/set-running"] = -1
        self._read()

    def fly(self, stick: Stick) -> None:
        for setter, position in zip(self._setters, stick, strict=True):
            setter(position)
        run = self.simulator.run
        for _ in range(TICKS):
            run()
        self._read()

    def _read(self) -> None:
        latitude, longitude, altitude, roll, pitch, heading, *speeds, load = [get() for get in self._getters]
        u, v, w, airspeed, north, east, down = [speed * _FOOT for speed in speeds]
        self.attitude, self.load = (roll, pitch, heading), -load
        place = (latitude * METRES_NORTH, longitude * METRES_EAST, -altitude)
        self.body = Body(place, (north, east, down), axes_of(roll, pitch, heading))
        self.own = Own(altitude, sin(roll), cos(roll), sin(pitch), cos(pitch), u, v, w, airspeed)
