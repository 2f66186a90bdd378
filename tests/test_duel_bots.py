import numpy as np
import pytest

import sparring
from sparring.acting.seats import Seats
from sparring.games.duel.bots import make_bot
from sparring.games.duel.constants import ATTACK, FIRST_MINION, FIRST_SKILL, HERO, MOVE
from sparring.games.duel.heroes import HERO_NAMES, STUNNED
from sparring.games.duel.spec import BUTTON_LEAF, MOVE_LEAF, TARGET_LEAF
from tests.duel_stage import BLUE, RED, Stage, cast, started


def player(stage, name):
    """A function that gives the bot's next action as blue."""
    bot, seats, first = make_bot(name, stage.env, np.random.SeedSequence(0)), Seats(stage.env), [True]

    def act():
        decision = bot.decide(seats.turn("", np.array([BLUE]), np.array([bool(first and first.pop())])))
        return {leaf: values[0].squeeze() for leaf, values in decision.actions.items()}

    return act


@pytest.mark.parametrize("hero", HERO_NAMES)
@pytest.mark.parametrize(("stronger", "weaker"), [("hard", "normal"), ("normal", "easy")])
def test_each_bot_destroys_the_base_of_the_one_below(stronger, weaker, hero):
    result = sparring.evaluate(stronger, 40, against=weaker, game="duel", settings={"game_args.heroes": hero})
    assert result["win_rate"] >= 0.8


@pytest.mark.parametrize("name", ["easy", "normal", "hard"])
def test_bots_make_only_legal_moves(name):
    env = started(9)
    bot, seats, pressed = make_bot(name, env, np.random.SeedSequence(0)), Seats(env), set()
    for step in range(700):
        acting, actions = seats.acting.nonzero()[0], {}
        turn = seats.turn("", acting, np.full(len(acting), step == 0))
        chosen = bot.decide(turn).actions
        rows, buttons = np.arange(len(acting)), chosen[BUTTON_LEAF][:, 0]
        assert turn.masks[BUTTON_LEAF][rows, 0, buttons].all()
        for leaf in env.spec.actions:
            actions[leaf.name] = np.zeros((seats.count, leaf.elements), np.int64)
            actions[leaf.name][acting] = chosen[leaf.name]
            if leaf.button:
                legal = np.take_along_axis(
                    turn.masks[leaf.name][rows, buttons], chosen[leaf.name][..., None], 2
                )
                assert legal[np.array(leaf.used)[buttons]].all(), leaf.name
        pressed |= set(buttons.tolist())
        env.step(actions)
    assert pressed >= {MOVE, ATTACK, FIRST_SKILL}


def test_hard_takes_the_last_hit_and_easy_the_nearest_minion():
    stage = Stage("ranger", blue=(-4, 0), red=(25, 0))
    stage.sides["mana"] = 0
    stage.put_dummy(RED, FIRST_MINION, (-2, 0))
    stage.put_dummy(RED, FIRST_MINION + 1, (0, 2), hp=30)
    hard, easy = player(stage, "hard")(), player(stage, "easy")()
    assert (hard[BUTTON_LEAF], hard[TARGET_LEAF]) == (ATTACK, FIRST_MINION + 1)
    assert (easy[BUTTON_LEAF], easy[TARGET_LEAF]) == (ATTACK, FIRST_MINION)


@pytest.mark.parametrize(("name", "hit"), [("hard", False), ("easy", True)])
def test_only_hard_dodges_a_skillshot(name, hit):
    stage = Stage("mage", blue=(-3.5, 0), red=(3.5, 0))
    stage.step(red=cast(1))
    act = player(stage, name)
    assert any(stage.step(act())[BLUE, HERO] for _ in range(7)) == hit


def test_hard_stuns_before_it_executes():
    stage = Stage("knight", level=3)
    act = player(stage, "hard")
    stage.step(first := act())
    assert first[BUTTON_LEAF] == FIRST_SKILL and stage.units["statuses"][RED, HERO, STUNNED]
    assert act()[BUTTON_LEAF] == FIRST_SKILL + 2


@pytest.mark.parametrize(("hp", "homeward"), [(60, True), (560, False)])
def test_hard_goes_home_when_it_is_hurt(hp, homeward):
    stage = Stage("mage", blue=(-14, 0), red=(25, 0))
    stage.set(BLUE, HERO, hp=hp)
    action = player(stage, "hard")()
    assert action[BUTTON_LEAF] == MOVE and action[MOVE_LEAF][0] == (0 if homeward else 4)


def test_hard_gives_up_going_home_when_the_rival_dies():
    stage = Stage("knight", blue=(3, 0), red=(25, 0))
    stage.put_dummy(BLUE, FIRST_MINION, (8, 0))
    stage.set(BLUE, HERO, hp=0.42 * 760)
    stage.sides["mana"] = 0
    stage.env.observe()
    act = player(stage, "hard")
    assert act()[MOVE_LEAF][0] == 0
    stage.sides["respawn"][RED] = 100
    stage.set(RED, HERO, hp=0)
    assert act()[MOVE_LEAF][0] == 4
