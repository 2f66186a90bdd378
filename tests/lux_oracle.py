"""Random play of Lux in our engine and the official one at once."""

import random
from collections import Counter

import numpy as np

from benchmarks.lux_engine import commands_of
from sparring.data.turn import Turn
from sparring.games.lux import game
from sparring.games.lux.env import Lux
from sparring.games.lux.orders import ACTIONS, CART_LEAF, CITY_LEAF, WORKER_LEAF
from sparring.games.lux.position import BUILD_CART, BUILD_WORKER, GOODS, PILLAGE, SIDE, TRANSFER

SHARED = ("step", "width", "height", "updates", "globalUnitIDCount", "globalCityIDCount")


def loaded(observation):
    env = Lux(1, board=observation["width"])
    env.reset(np.random.SeedSequence(0))
    env.restarts = False
    env.load(0, observation)
    return env


def waiting(env):
    return {name: np.zeros((env.games, 2, env.side, env.side), np.int64) for name in ACTIONS}


def obey(env, commands):
    for seat, own in enumerate(commands):
        env.command(seat, own)
    env.step(waiting(env))


def assert_shows(env, observation):
    ours = game.kaggle.observe(env, 0)
    assert {name: ours[name] for name in SHARED} == {name: observation[name] for name in SHARED}


def random_actions(env, bot, chance, wildness):
    """The bot's, which keep the teams alive, with some carts and a share of uniform legal ones mixed in."""
    masks = {name: mask[0] for name, mask in env.masks.items()}
    seen = {name: each[0] for name, each in env.observations.items()}
    actions = dict(bot.decide(Turn("", np.arange(2), np.zeros(2, bool), seen, masks)).actions)
    for name, share in ((WORKER_LEAF, wildness), (CART_LEAF, 1), (CITY_LEAF, wildness)):
        for team, cell in np.argwhere(masks[name][..., 1:].any(2)):
            if chance.random() < share:
                actions[name][team, cell] = chance.choice(np.flatnonzero(masks[name][team, cell]))
            elif name == CITY_LEAF and actions[name][team, cell] == BUILD_WORKER and chance.random() < 0.25:
                actions[name][team, cell] = BUILD_CART
    return {name: each.reshape(1, 2, env.side, env.side) for name, each in actions.items()}


def stray_commands(position, team, chance):
    """Whatever the masks say. Many are invalid, or a second one for the same unit or tile."""
    units, commands = position["units"][: position["unit_count"]], []
    for unit in units:
        if chance.random() < (0.08 if unit["team"] == team else 0.01):
            name, near = (
                f"u_{unit['id']}",
                units["id"][np.isin(abs(units["cell"] - unit["cell"]), (0, 1, 2, SIDE))],
            )
            amount = chance.choice([0, 7, 30, 5000, -1, "12.5", "some"])
            gift = f"t {name} u_{chance.choice(near)} {chance.choice([*GOODS, 'wood', 'gold'])} {amount}"
            move = f"m {name} {chance.choice('neswcx')}"
            commands.append(
                chance.choice([gift, gift, move, move, f"p {name}", f"bcity {name}", f"m {name}"])
            )
    for cell in position["tiles"][: position["tile_count"]]:
        if chance.random() < 0.03:
            commands.append(f"{chance.choice(['bw', 'bc', 'r'])} {cell % SIDE} {cell // SIDE}")
    return commands + chance.sample(["dc 1 1", "r 99 0", "bw -1 2", "p u_0", "fly"], 1)


def compare_episode(engine, size, seed):
    """Odd seeds are played by actions, and even ones by commands. Counts what happened."""
    chance, events = random.Random(seed), Counter()
    env = loaded(engine.start(size, seed))
    position, wildness = env.positions[0], chance.choice([0.05, 0.15, 0.5])
    bot = game.bots["builder"](env, np.random.SeedSequence(seed))
    while not engine.over:
        actions = random_actions(env, bot, chance, wildness)
        commands = commands_of(env, actions)
        if seed % 2 == 0:
            for team, own in enumerate(commands):
                own += stray_commands(position, team, chance)
                chance.shuffle(own)
        for team, own in enumerate(commands):  # Only to count the valid ones.
            game.kaggle.act(env, team, own)
        units = position["units"][: position["unit_count"]]
        paved = position["cells"]["road"][units["cell"]] % 6 > 0
        events["transfers"] += int((units["order"] == TRANSFER).sum())
        events["pillaged roads"] += int(((units["order"] == PILLAGE) & paved).sum())
        events["cart turns"] += int(units["kind"].sum())
        events["uranium turns"] += int(units["cargo"][:, 2].any())
        events["turns"] += 1
        if seed % 2:
            units["order"], position["cells"]["order"][:], env._commanded[:] = 0, 0, False
        env.step(actions)
        assert_shows(env, engine.play(commands))
        assert env.over[0] == engine.over
    return events
