"""Replays and reports of games with labels, pointers and reward terms, the duel among them."""

import re

import numpy as np
import pytest

import sparring
from sparring.games.duel.constants import HERO, KINDS, TOWER
from sparring.games.duel.env import Duel
from tests import test_pages
from tests.probe_games import named
from tests.test_pages import HOSTILE, chart_of, lines_of, make_run, policy_for, replay, texts, vertices

browser, tab, visit = test_pages.browser, test_pages.tab, test_pages.visit  # Fixtures.


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    """An untrained policy as blue, which the bot soon beats."""
    folder = tmp_path_factory.mktemp("duel")
    settings = {"game_args": {"heroes": ["mage", "ranger"]}}
    policy = policy_for(folder, "duel")
    return sparring.watch(policy, folder / "replay.html", against="hard", settings=settings)


@pytest.mark.parametrize("trained", [False, True])
def test_a_label_that_the_button_did_not_use_is_no_choice(tmp_path, visit, trained):
    game, settings = named("Labels"), {"game_args": {"throwing": False}}
    player = policy_for(tmp_path, game) if trained else "random"
    page = visit(sparring.watch(player, tmp_path / "replay.html", game=game, settings=settings))
    assert sorted(texts(page, ".unused .faint")) == ["aim ", "force "]
    assert (page.locator(".unused .taken").count(), page.locator(".taken").count()) == (0, 2)


def test_a_per_cell_action_that_never_has_a_choice_gets_no_rows(tmp_path, visit):
    """A homebody has one worker, one tile and no cart."""
    page = visit(sparring.watch("homebody", tmp_path / "replay.html", game="lux"))
    assert [label.partition("[")[0] for label in texts(page, ".choice .faint")] == ["city", "worker"] * 2


def test_a_pointers_options_go_by_their_slots(tmp_path, visit):
    game, settings = named("Tallest"), {"game_args": {"fewest": 3, "most": 3, "slots_used": 3}}
    policy = policy_for(tmp_path, game)
    page = visit(sparring.watch(policy, tmp_path / "replay.html", game=game, settings=settings))
    assert sorted(texts(page, ".option .name")) == ["units[0]", "units[1]", "units[2]"]


def test_a_folder_of_scripts_draws_with_moves_views_and_time_between_steps(tmp_path, browser):
    (folder := tmp_path / "drawing").mkdir()
    (folder / "a.js").write_text("const VIEWS = ['near', 'far'] // Neither a semicolon nor a newline.")
    (folder / "b.js").write_text(
        "function draw(canvas, scene, colours, before, { view, between, moves, sceneAt, step }) {\n"
        "  const { used, chosen, probabilities } = moves[0].actions.action;\n"
        "  const [next, odds] = [sceneAt(step + 1).count, probabilities[0].length];\n"
        "  canvas.title = [view, between > 0, next, used, 10 + chosen[0], odds, colours];\n"
        "}\n"
        "Object.assign(draw, { views: VIEWS, smooth: true, seatColours: ['teal'] });"
    )
    game = f"{test_pages.__file__}:drawn"
    policy = policy_for(tmp_path, game, game_args__script=str(folder))
    path = replay(tmp_path, player=policy, game=game, script=str(folder))
    page = browser.new_page()
    page.clock.install(time=0)
    page.goto(path.as_uri())
    page.clock.pause_at(3600)
    rest = f"1,true,{page.text_content('.taken .name')},3,teal"
    assert page.get_attribute("canvas", "title") == f"near,false,{rest}"
    page.keyboard.press("v")
    page.keyboard.press(" ")
    page.clock.run_for(100)
    assert page.get_attribute("canvas", "title") == f"far,true,{rest}"
    page.keyboard.press(" ")
    page.get_by_role("button", name="near").click()
    assert page.get_attribute("canvas", "title") == f"near,false,{rest}"
    page.close()


def test_the_duels_scene_is_in_blues_frame_and_has_its_rules_once():
    env = Duel(1)
    env.reset(np.random.SeedSequence(0))
    scene = env.scene(0)
    blue, red = (side["units"] for side in scene["sides"])
    assert blue[TOWER]["x"] == -red[TOWER]["x"] < 0
    assert red[HERO]["unseen"] and "unseen" not in red[TOWER]
    assert scene["rules"]["kinds"]["hero"]["sight"] == KINDS[0]["sight"]
    env.step({leaf.name: np.zeros((1, 2, *leaf.shape), int) for leaf in env.spec.actions})
    assert "rules" not in env.scene(0)


@pytest.mark.parametrize("width", [360, 1200])
def test_a_duel_is_drawn_in_every_view_and_its_cards_keep_their_heights(duel, visit, width):
    page = visit(duel, width)
    heights = page.evaluate(
        """() => [...new Set(DATA.frames.flatMap((_, index) => {
          if (index % 7 && index < lastIndex) return [];
          shownView = views[index % views.length];
          show(index, index < lastIndex ? 0.5 : 0);
          const cards = [...document.querySelectorAll(".seat")].map((card) => card.offsetHeight);
          return [document.querySelector("#stage pre")?.textContent.slice(0, 200) ?? String(cards)];
        }))]"""
    )
    assert len(heights) == 1 and re.fullmatch(r"\d+,\d+", heights[0]), heights
    assert duel.stat().st_size < 100_000 + 3500 * page.evaluate("lastIndex")


def test_attention_and_masks_are_those_of_the_step_shown(duel, visit):
    steps = visit(duel).evaluate(
        """DATA.frames.filter((frame) => frame.moves[0]).map(({ step, moves }) =>
          [sceneAt(step).sides[1].units, moves[0].actions.target, moves[0].choices.at(-1)])"""
    )
    for foes, pointer, choice in steps:
        seen = [bool(unit and unit["hp"] and not unit.get("unseen")) for unit in foes]
        odds = [share for _, share in choice["options"]]
        assert [share != "empty" for share in odds] == seen
        assert pointer["probabilities"][0] == [0 if isinstance(share, str) else share for share in odds]
        assert sum(pointer["probabilities"][0]) == pytest.approx(1, abs=1e-3)
        assert choice.get("chosen") == (pointer["chosen"][0] if pointer["used"] else None)
        assert pointer["used"] or "illegal" not in odds
    assert [name for name, _ in choice["options"]][:2] == ["rival", "minion 1"]
    assert {pointer["used"] for _, pointer, _ in steps} == {False, True}


def test_a_sides_view_hides_what_it_cannot_see(duel, visit):
    page = visit(duel)

    def shows_red_hero(view):
        """At the start neither hero sees the other."""
        page.get_by_role("button", name=view).click()
        return page.evaluate(
            """() => {
              const [blue, hero] = sceneAt(0).sides.map((side) => side.units[0]);
              hero.x = blue.x + 3;  // On the field, and not only on the minimap.
              show(0);
              const before = stageCanvas.toDataURL();
              hero.y += 2;
              show(0);
              return stageCanvas.toDataURL() !== before;
            }"""
        )

    assert [shows_red_hero(view) for view in ("Everything", "Blue's view", "Red's view")] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("width", [360, 1200])
def test_a_report_charts_each_reward_term_with_its_weight(tmp_path, visit, width):
    old = [{**line, "clip_fraction": 0.1} for line in lines_of([1, 2, 3])]
    new = [
        {
            **line,
            "dual_clip_fraction": 0.001 * number,
            "reward_terms": {
                HOSTILE: {"mean": 0, "size": 4, "weight": 2 - number},
                "win": {"mean": None, "size": 1, "weight": 0},
            },
        }
        for number, line in enumerate(old)
    ]
    old, new = make_run(tmp_path / "old", old), make_run(tmp_path / "new", new)
    page = visit(sparring.report(new), width)
    assert texts(page, "[data-section='Reward terms'] h3") == [HOSTILE, "win"]
    assert [vertices(chart_of(page, title)) for title in (HOSTILE, "win")] == [[3, 3, 3], [3, 3]]
    weight = chart_of(page, HOSTILE).locator(".strip svg")
    weight.scroll_into_view_if_needed()
    weight.hover(position={"x": 35, "y": 20})
    assert texts(page, "#tooltip") == ["2 at 0 steps"]
    assert vertices(chart_of(page, "Clip fraction")) == [3, 3]
    page = visit(sparring.report([old, new], out=tmp_path / "both.html"), width)
    assert texts(chart_of(page, HOSTILE), ".legend > span") == ["new: size", "new: mean"]
    page = visit(sparring.report(old), width)
    assert (texts(page, ".chart h3"), texts(page, ".strip")) == (["Return", "Clip fraction"], [])


def test_a_dogfight_is_drawn_with_its_missiles_to_the_end(tmp_path, visit):
    page = visit(replay(tmp_path, player="pursue", game="dogfight", task="missile"))
    pictures = set()
    for key in ("Home", "End", "Shift+ArrowLeft"):
        page.keyboard.press(key)
        pictures.add(page.locator("#stage canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 3
