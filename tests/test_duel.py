import numpy as np
import pytest
from pytest import approx

from sparring.errors import InputError
from sparring.games.compiling import fingerprint, kernel
from sparring.games.duel.constants import ATTACK, BASE, FIRST_SKILL, HERO, LAST_STEP, MOVE, NONE, TOWER
from sparring.games.duel.spec import (
    BUTTON_LEAF,
    FOES_LEAF,
    IMAGE_LEAF,
    MOVE_LEAF,
    OFFSET_LEAF,
    RIVAL_LEAF,
    TARGET_LEAF,
    describe,
)
from tests.duel_stage import BLUE, RED, Stage, attack, brawl, cast, idle, started, walk

SKILL_1, SKILL_2, SKILL_3 = range(FIRST_SKILL, FIRST_SKILL + 3)


def about(damage, level=1):
    """Passive gold adds a little power within a scene."""
    return approx(damage * (1 + 0.05 * (level - 1)), rel=0.006)


def outputs(env):
    return [*env.observations.values(), *env.masks.values(), env.rewards, env.acting, env.terminated]


def test_a_seed_fixes_the_episode():
    def play(env, seed):
        env.reset(np.random.SeedSequence(seed))
        random = np.random.default_rng(0)
        for _ in range(200):
            env.step(brawl(env, random))
        return [array.tobytes() for array in (env.sides, *outputs(env))]

    used = started(4)
    assert play(used, 2) != play(used, 1) == play(started(4), 1)


@pytest.mark.parametrize("heroes", ["random", ["knight", "mage"]])
def test_mirrored_starts_and_actions_give_mirrored_episodes(heroes):
    env, mirror, random = started(12, heroes=heroes), started(12), np.random.default_rng(0)
    env.sides["units"]["hp"][:6, :, TOWER:] = 20  # So that some episodes are won.
    mirror.sides[:] = env.sides[:, ::-1]
    paid = 0
    for _ in range(LAST_STEP + 20):
        actions = brawl(env, random)
        env.step(actions)
        mirror.step({leaf: array[:, ::-1] for leaf, array in actions.items()})
        assert all(
            (own == other[:, ::-1]).all() for own, other in zip(outputs(env), outputs(mirror), strict=True)
        )
        assert (env.rewards[:, BLUE] == -env.rewards[:, RED]).all()
        paid = paid + abs(env.rewards).sum((0, 1))
    assert (env.sides == mirror.sides[:, ::-1]).all()
    assert paid.all()


def test_both_seats_get_the_same_hero_unless_each_is_pinned():
    heroes = started(300).sides["hero"]
    assert (heroes[:, BLUE] == heroes[:, RED]).all() and np.bincount(heroes[:, BLUE]).min() > 75
    assert started(1, heroes="mage").sides["hero"].tolist() == [[1, 1]]
    env = started(1, heroes=["ranger", "knight"])
    assert [env.action_names(BUTTON_LEAF, seat)[SKILL_2] for seat in (BLUE, RED)] == ["roll", "charge"]


@pytest.mark.parametrize("heroes", ["wizard", ["mage"], ["mage", "random"], [["mage"], "mage"], 3, None])
def test_bad_heroes_are_refused_with_the_choices(heroes):
    with pytest.raises(InputError, match="knight, mage, ranger"):
        describe(heroes=heroes)


def test_an_unknown_game_arg_is_refused():
    with pytest.raises(InputError, match="it takes heroes"):
        describe(hero="mage")


def test_walking_is_at_full_speed_in_the_seats_own_frame():
    stage = Stage("ranger", (-2, 0), (2, 0))
    stage.step(walk(1, 1), walk(2, 0))
    assert stage.position(BLUE) == approx((-2 + 0.6 / 2**0.5, 0.6 / 2**0.5))
    assert stage.position(RED) == approx((1.4, 0))
    assert stage.sees(BLUE, "rival")[0]["vx"] == approx(-60, abs=1)


def test_attack_walks_into_range_and_then_strikes_at_its_interval():
    stage = Stage("knight", (-2, 0), (1, 0))
    blows = [stage.step(attack(HERO))[RED, HERO] for _ in range(9)]
    assert blows == [0, 0, about(58), 0, 0, 0, 0, 0, about(58)]
    assert stage.position(BLUE) == approx((-2 + 2 * 0.64, 0))


def test_a_missile_in_flight_shows_and_its_last_hit_pays():
    stage = Stage("ranger", (-2, 0), (20, 0))
    stage.put_dummy(RED, 3, (3, 0), hp=25)
    assert stage.sees(BLUE, "foes")[2][["blows", "in_range", "dx"]].item() == (50, 1, 500)
    stage.step(attack(3))
    assert stage.sees(BLUE, "foes")[2]["incoming"] == 50
    stage.step(times=2)
    assert {term: paid for term, paid in stage.rewards(BLUE).items() if paid} == {
        "gold": 0.3,
        "experience": 0.25,
        "last_hit": 1,
    }


@pytest.mark.parametrize(("order", "damage"), [((1, 3), 60 + 240), ((3, 1), 120 + 60)])
def test_the_knight_executes_the_stunned_for_double(order, damage):
    stage = Stage("knight", level=3)
    assert sum(stage.step(cast(skill))[RED, HERO] for skill in order) == about(damage, level=3)


@pytest.mark.parametrize(
    ("hero", "order", "damage"),
    [
        ("mage", (1, 3), 80 + 250),
        ("mage", (3, 1), 125 + 80),
        ("ranger", (1, 3), 65 + 200),
        ("ranger", (3, 1), 100 + 65),
    ],
)
def test_a_skillshot_sets_up_the_third_skill(hero, order, damage):
    stage = Stage(hero, (-2, 0), (2, 0), level=3)
    harm = sum(stage.step(cast(skill)) + stage.step(times=3) for skill in order)
    assert harm[RED, HERO] == about(damage, level=3)


@pytest.mark.parametrize(
    ("hero", "reach", "plain", "bonus"), [("knight", 4.5, 58, 35), ("ranger", 3, 50, 40)]
)
def test_a_dash_empowers_one_attack(hero, reach, plain, bonus):
    stage = Stage(hero, (-4, 0), (2, 0))
    stage.step(cast(2, move=(1, 0)))
    assert stage.position(BLUE) == approx((-4 + reach, 0))
    assert [stage.step(attack(HERO), times=6)[RED, HERO] for _ in range(2)] == [
        about(plain + bonus),
        about(plain),
    ]


@pytest.mark.parametrize(
    ("hero", "skill", "damage"), [("mage", 1, 80), ("mage", 2, 100), ("ranger", 1, 65), ("ranger", 3, 100)]
)
@pytest.mark.parametrize("dodges", [False, True])
def test_aimed_skills_can_be_dodged_after_they_are_seen(hero, skill, damage, dodges):
    stage = Stage(hero, (-3, 0), (3.5, 0), level=3)
    stage.step(cast(skill))
    assert stage.sees(RED, "shots")[skill - 1][["present", "miss"]].item() == (skill, 0)
    assert stage.sees(RED, "rival")[0]["cast"][skill - 1]
    harm = stage.step(red=walk(0, 1) if dodges else None, times=5)
    assert harm[RED, HERO] == (0 if dodges else about(damage, level=3))


def test_an_offset_leads_a_walking_target():
    stage = Stage("mage", (-3, -2), (3, -2))
    harm = stage.step(cast(1, offset=(0, 2)), walk(0, 1))
    # Red's frame: the shot flies toward low x and high y, and red is still below its path.
    shot = stage.sees(RED, "shots")[0]
    assert shot["vx"] < 0 < shot["vy"] and shot["miss"] > shot["reach"] == 90
    assert (harm + stage.step(red=walk(0, 1), times=5))[RED, HERO] == about(80)


@pytest.mark.parametrize(
    ("hero", "skill", "hit"), [("mage", 1, [1]), ("ranger", 1, [0, 1]), ("ranger", 3, [0])]
)
def test_a_minion_stops_a_spark_but_neither_volley_nor_snipe(hero, skill, hit):
    stage = Stage(hero, (-3, 0), (3, 0), level=3)
    stage.put_dummy(RED, 1, (0, 0))
    assert np.flatnonzero((stage.step(cast(skill)) + stage.step(times=7))[RED]).tolist() == hit


def test_a_rock_stops_a_shot_and_turns_a_dash_aside():
    stage = Stage("ranger", (2.5, 4.5), (8, 4.5))
    assert not (stage.step(cast(1)) + stage.step(times=6))[RED].any()
    stage.step(cast(2, move=(1, 0)))
    assert np.hypot(*np.subtract(stage.position(BLUE), (5.5, 4.5))) == approx(1.7)


def test_a_slow_and_a_stun_last_their_time():
    stage = Stage("ranger")
    stage.step(cast(1))
    stage.step(red=walk(0, 1), times=17)
    assert stage.position(RED)[1] == approx(16 * 0.36 + 0.6)
    stage = Stage("knight")
    stage.step(cast(1))
    for _ in range(7):
        assert stage.env.acting[0, RED] and stage.legal(RED) == [NONE]
        stage.step(red=walk(0, 1))
    assert stage.position(RED) == (1, 0) and MOVE in stage.legal(RED)


@pytest.mark.parametrize("places", [((12, 3), (15, -6)), ((0, 5), (1, 6))], ids=["fog", "bush"])
def test_what_is_hidden_changes_nothing_that_a_seat_is_told(places):
    told = []
    for index, place in enumerate(places):
        stage = Stage(["ranger", "mage" if index else "knight"], (0, 1), place, level=3)
        stage.put_dummy(RED, 1 + index, place)
        aim = TOWER if index else -1
        stage.set(RED, HERO, hp=100 + index, vx=index, target=aim, statuses=index)
        stage.set(RED, HERO, missile_steps=index, missile_target=TOWER, missile_damage=50)
        for field in ("mana", "gold", "level", "cooldowns", "since_cast"):
            stage.sides[field][RED] = 1 + index
        stage.sides["shots"][RED, 0] = (-15 - index, 0, 1, 0, 3, 0, False, False)
        stage.env.observe()
        told.append(stage.told(BLUE))
        assert not stage.env.observations[RIVAL_LEAF][0, BLUE].any()
    assert told[0] == told[1]


def test_a_visible_rivals_cooldowns_stay_secret():
    stage = Stage("mage")
    before = stage.told(BLUE)
    stage.sides["cooldowns"][RED] = 9
    stage.set(RED, HERO, attack_wait=3)
    assert stage.told(BLUE) == before


def test_a_bush_stops_hiding_after_an_attack_or_from_very_near():
    stage = Stage("ranger", (0, 0), (0, 4.5))
    assert stage.sees(RED, "state")["hidden"] and stage.sees(RED, "rival")[0]["present"]
    stage.step(red=attack(HERO))
    assert stage.sees(BLUE, "rival")[0]["present"]
    stage.step(times=7)
    assert not stage.sees(BLUE, "rival")[0]["present"]
    stage.put_dummy(BLUE, 1, (0, 2.2))
    assert stage.sees(BLUE, "rival")[0]["present"]


def test_the_image_shows_the_ground_and_units_around_the_hero():
    image = Stage("mage", (0, 0), (4, -2)).env.observations[IMAGE_LEAF][0, BLUE]
    assert np.flatnonzero(image[:, 6, 0]).tolist() == [0, 11]  # The walls, at y = ±8.25.
    assert np.flatnonzero(image[:, 6, 1]).tolist() == [1, 2, 3, 8, 9, 10]
    assert np.flatnonzero(image[8, :, 0]).tolist() == [1, 2, 9, 10]  # The rocks at x = ±5.5.
    assert np.argwhere(image[..., 2]).tolist() == [[4, 8]]


def test_masks_forbid_walls_and_rocks():
    stage = Stage("knight", (3.7, 4.5), (0, -7.5))
    for button in (MOVE, SKILL_2):
        assert [stage.legal(BLUE, MOVE_LEAF, button, axis) for axis in (0, 1)] == [[0, 1, 2], [0, 1, 2, 3, 4]]
        assert stage.legal(RED, MOVE_LEAF, button, 1) == [2, 3, 4]


def test_masks_heed_cooldown_mana_and_level():
    stage = Stage("mage")
    assert stage.legal(BLUE) == [NONE, MOVE, ATTACK, SKILL_1, SKILL_2]
    stage.step(cast(1, offset=(-2, 2)))
    assert stage.rewards(BLUE)["mana"] == approx(-0.12 + 0.002)
    stage.step(times=20)
    assert SKILL_1 not in stage.legal(BLUE)
    stage.sides["mana"][BLUE] = 20
    stage.step()
    assert stage.legal(BLUE) == [NONE, MOVE, ATTACK, SKILL_1]


def test_legal_targets_and_labels_depend_on_the_button():
    stage = Stage("knight", (3, 0), (4, 0), level=3)
    stage.put_dummy(RED, 1, (4, 1))
    stage.put_dummy(RED, 2, (8, 0))
    targets = [stage.legal(BLUE, TARGET_LEAF, button) for button in (ATTACK, SKILL_1, SKILL_2, SKILL_3)]
    assert targets == [[HERO, 1, 2, TOWER], [HERO, 1], [BASE], [HERO]]
    assert stage.legal(BLUE, OFFSET_LEAF, SKILL_1) == [2]


def test_every_legal_button_has_legal_labels_and_pointers_find_filled_slots():
    env, random = started(16), np.random.default_rng(0)
    for _ in range(600):
        env.step(brawl(env, random))
        buttons = env.masks[BUTTON_LEAF][:, :, 0]
        for leaf in env.spec.actions[1:]:
            assert env.masks[leaf.name].any(-1).all(-1)[buttons & leaf.used].all()
        units = [env.observations[leaf] for leaf in (RIVAL_LEAF, FOES_LEAF)]
        filled = np.concatenate([array[..., 0] for array in units], -1) != 0
        assert filled[env.masks[TARGET_LEAF].any((2, 3))].all()
        assert not any(array[array[..., 0] == 0].any() for array in units)


def test_illegal_actions_are_the_same_as_none():
    env, twin, random = started(16), started(16), np.random.default_rng(0)
    games, seats = np.indices((16, 2))
    for _ in range(600):
        actions = brawl(env, random)
        for array in actions.values():
            junk = random.choice([*range(-1, 10), -(2**63), 2**63 - 1, 2**32 + 1], array.shape)
            np.copyto(array, junk, where=random.random(array.shape) < 0.2)
        buttons = actions[BUTTON_LEAF].clip(0, 5)
        legal = (buttons == actions[BUTTON_LEAF]) & env.masks[BUTTON_LEAF][games, seats, 0, buttons]
        for leaf in env.spec.actions[1:]:
            mask = env.masks[leaf.name][games, seats, buttons]
            chosen = actions[leaf.name].reshape(16, 2, -1, 1) == np.arange(mask.shape[-1])
            ignored = (
                mask[..., BASE].any(-1) & (buttons == SKILL_2)
                if leaf.points_at
                else (mask.sum(-1) == 1).all(-1)
            )
            legal &= (mask & chosen).any(-1).all(-1) | ignored | ~np.array(leaf.used)[buttons]
        env.step(actions)
        twin.step({**actions, BUTTON_LEAF: np.where(legal, buttons, NONE)})
        assert env.sides.tobytes() == twin.sides.tobytes()


def test_a_building_resists_a_hero_with_no_minion_near():
    stage = Stage("knight", (10, 0), (28, 0))
    assert stage.step(attack(TOWER), times=6)[RED, TOWER] == about(58 * 0.2)
    stage.put_dummy(BLUE, 1, (6, 0))
    assert stage.step(attack(TOWER))[RED, TOWER] == about(58)
    assert stage.rewards(BLUE)["tower"] == about(58 / 800)


def test_a_tower_prefers_minions_until_its_hero_is_hurt():
    stage = Stage("knight", (9, 0), (10, 1))
    stage.put_dummy(BLUE, 1, (6, 0), hp=5000)
    assert stage.step(times=8)[BLUE, :2].tolist() == [0, 80]
    stage.step(attack(HERO))
    assert stage.step(times=11)[BLUE, HERO] == 80
    assert stage.sees(BLUE, "state")[["under_tower", "tower_aims_at_me"]].item() == (1, 1)
    stage.step(times=2)
    assert not stage.sees(BLUE, "state")["tower_aims_at_me"]


@pytest.mark.parametrize(("red", "ranks", "win"), [(None, [0, 1], 1), (attack(BASE), [0, 0], 0)])
def test_the_base_falls_only_after_the_tower_and_ends_the_game(red, ranks, win):
    stage = Stage("knight", (20, 0), (-20, 0))
    stage.units["hp"][:, BASE] = 1
    assert not stage.step(attack(BASE), red)[:, BASE].any()
    stage.units["hp"][:, TOWER] = 0
    stage.env.observe()
    stage.step(attack(BASE), red)
    assert stage.env.over[0] and stage.env.terminated.all() and stage.env.ranks[0].tolist() == ranks
    assert stage.rewards(BLUE)["win"] == win
    ended = stage.sides.tobytes()
    stage.step(walk(1, 0))
    assert stage.sides.tobytes() == ended
    assert not (stage.env.over.any() or stage.env.acting.any() or stage.env.rewards.any())


def test_a_kill_pays_and_the_dead_return_at_the_fountain_for_no_reward():
    stage = Stage("knight")
    stage.set(RED, HERO, hp=38)
    stage.step(attack(HERO))
    paid = {"hp": 38 / 760, "gold": 1.5, "experience": 0.75, "death": 1, "kill": 1}
    assert stage.rewards(BLUE) == approx(dict.fromkeys(stage.env.spec.reward_terms, 0) | paid)
    assert stage.sees(BLUE, "state")[["rival_dead", "rival_respawn"]].item() == (1, 70)
    for _ in range(70):
        assert stage.env.acting[0].tolist() == [True, False]
        stage.step()
        assert not stage.env.rewards.any()
    assert stage.env.acting.all()
    assert stage.sees(RED, "state")[["health", "in_fountain"]].item() == (1000, 1)


def test_two_heroes_can_kill_each_other_in_one_step():
    stage = Stage("knight")
    stage.units["hp"][:, HERO] = 1
    stage.step(attack(HERO), cast(1))
    assert stage.sides["kills"].tolist() == [1, 1] and not stage.env.acting.any()


def test_a_level_adds_health_but_pays_no_hp_reward():
    stage = Stage("knight")
    stage.units["hp"][:, HERO] = 380
    stage.sides["experience"][BLUE] = 100
    stage.step()
    assert stage.units["max_hp"][:, HERO] == approx([760 * 1.07, 760])
    assert stage.rewards(BLUE)["hp"] == approx(0, abs=1e-12)


def test_the_fountain_heals_and_shelters_a_hero_who_keeps_the_peace():
    stage = Stage("ranger", (-28, 0), (-27, 4))
    stage.set(BLUE, HERO, hp=100)
    assert stage.step(red=attack(HERO), times=5)[BLUE, HERO] == 0
    assert stage.units["hp"][BLUE, HERO] == approx(100 + 5 * 0.04 * 520)
    stage.step(attack(HERO))
    assert stage.step(red=attack(HERO), times=3)[BLUE, HERO] == about(50)


def test_idle_heroes_draw_at_the_last_step_and_the_game_starts_again():
    env = started(32)
    actions = idle(env)
    for step in range(LAST_STEP - 1):
        env.step(actions)
        assert not env.over.any()
        assert step > LAST_STEP // 2 or env.sides["units"]["hp"][:, :, TOWER].all()
    env.step(actions)
    assert env.terminated.all() and not (env.truncated.any() or env.ranks.any() or env.sides["clock"].any())


def test_a_kernels_fingerprint_follows_its_imports(tmp_path):
    (game := tmp_path / "toy").mkdir()
    (game / "rules.py").write_text("from sparring.games.toy import moves")
    (game / "moves.py").write_text("from sparring.games.toy.constants import SPEED")
    prints = []
    for file, source in [("constants", "SPEED = 1"), ("bots", "CARE = 1"), ("constants", "SPEED = 2")]:
        (game / f"{file}.py").write_text(source)
        prints.append(fingerprint([game / "rules.py"], tmp_path))
    assert prints[0] == prints[1] != prints[2]


def test_a_kernel_compiles_where_it_cannot_be_cached(monkeypatch):
    def double(number):
        return 2 * number

    monkeypatch.setattr("numba.config.CACHE_LOCATOR_CLASSES", "IPythonCacheLocator")  # It finds no folder.
    assert kernel(double)(21) == 42
