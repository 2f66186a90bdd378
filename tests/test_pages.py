"""Replays and reports, as a browser and a video player show them."""

import base64
import io
import json
import math
import re
import shutil
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
import torch
from gymnasium import spaces
from PIL import Image, ImageColor, ImageSequence
from playwright.sync_api import expect, sync_playwright

import sparring
from sparring.arena.intervals import student_factor
from sparring.arena.replay import pictures, reel
from sparring.arena.report.history import History
from sparring.arena.report.verdict import judge
from sparring.data.spec import GameSpec
from sparring.envs.presets import probe
from sparring.league.store import write_table
from sparring.league.table import Player, Table
from sparring.runs.folder import RunFolder
from sparring.runs.progress import Change, Progress, State
from sparring.training.trainer import Trainer
from tests.games import Counter, named
from tests.playing import config_of, scramble
from tests.running import snapshot

HOSTILE = "</script><!--<script><b id=planted>$x & \"'"
OFFLINE = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
SHOW = f"{__file__}:Show"


class Show(Counter):
    """Renders its count in the way that `look` names."""

    render_mode = "rgb_array"

    def __init__(self, look="shade", length=5, actions=3, shape=(31, 45, 3), reward=1.0):
        super().__init__(length)
        self.look, self.shape, self.reward = look, shape, float(reward)
        self.action_space = spaces.Discrete(actions, start=10)

    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, self.reward, *rest

    def render(self):
        count = int(self.count[0])
        if self.look == "fault" and count == 3:
            raise ZeroDivisionError
        return {
            "text": f"{HOSTILE} \x1b[41m{count}\x1b[0m",
            "scene": {"count": np.int64(count), "name": HOSTILE},
            "still": np.zeros(self.shape, np.uint8),
        }.get(self.look, np.full(self.shape, 40 * count % 256, np.uint8))


def drawn(script):
    return sparring.Game(make=lambda: Show("scene"), drawing=Path(script))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE.split())


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab):
    """Opens a file. Afterwards, no page may have complained, fetched anything, or run users' markup."""
    opened, requests, complaints = [], [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
    }

    def visit(path, width=1200):
        opened.append(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(opened[-1])
        assert tab.locator("#planted").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == width
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == opened


def policy_for(folder, game, **settings):
    config = config_of(game, net__hidden=[8], **settings)
    trainer = Trainer(config, probe(config)[0])
    for role in trainer.roles.values():
        scramble(role.policy)
    (path := folder / "policy.safetensors").write_bytes(trainer.checkpoint(0).policy_only().encode())
    return path


def replay(folder, name="replay.html", player="random", game=SHOW, **game_args):
    return sparring.watch(player, folder / name, game=game, settings={"game_args": game_args})


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def shown_image(page):
    return decode_image(page.get_attribute("#stage img", "src"))


def decode_image(address):
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))


def test_the_controls_change_the_frame(tmp_path, visit):
    page = visit(replay(tmp_path))

    def assert_at(step):
        expect(page.locator("#step")).to_have_text(f"step {step} of 5")
        assert shown_image(page).getpixel((0, 0)) == (40 * step,) * 3
        assert texts(page, ".return") == [str(step)]

    assert_at(0)
    for button, step in (("#forward", 1), ("#forward", 2), ("#back", 1)):
        page.click(button)
        assert_at(step)
    page.fill("#scrub", "4")
    assert_at(4)
    for key, step in (("ArrowLeft", 3), ("End", 5), ("ArrowRight", 5), ("Home", 0), ("Shift+ArrowRight", 5)):
        page.keyboard.press(key)
        assert_at(step)


def test_playing_follows_the_clock_and_the_speed_until_paused(tmp_path, browser):
    page = browser.new_page()
    page.clock.install(time=0)
    page.goto(replay(tmp_path, length=20).as_uri())
    page.clock.pause_at(3600)

    def step_after(milliseconds):
        page.clock.run_for(milliseconds)
        return int(page.input_value("#scrub"))

    page.click("#play")
    assert step_after(1100) == 6
    page.keyboard.press(" ")
    assert step_after(1000) == 6
    page.keyboard.press("+")
    page.keyboard.press(" ")
    assert step_after(1050) == 18
    assert (step_after(300), page.text_content("#play")) == (20, "Play")
    page.close()


@pytest.mark.parametrize("actions", [3, 50])
def test_a_replay_shows_the_policys_value_and_probabilities(tmp_path, visit, actions):
    file = policy_for(tmp_path, SHOW, game_args__actions=actions)
    page = visit(sparring.watch(file, tmp_path / "replay.html", game=SHOW, greedy=True))
    player = sparring.load(file)
    for count in range(3):
        observation = np.float32([count])
        odds = player._actor.explain(player._turn(observation, None, None)).probabilities["action"][0, 0]
        shown = np.arange(3) if actions == 3 else np.argsort(-odds)[:5]
        assert texts(page, ".option .name") == [str(10 + value) for value in shown]
        shares = [float(text.removesuffix("%")) / 100 for text in texts(page, ".option .share")]
        assert shares == pytest.approx(odds[shown], abs=6e-4)
        assert texts(page, ".taken .name") == [str(player.act(observation)[0])]
        assert float(page.text_content(".value")) == pytest.approx(player.value(observation), rel=1e-3)
        page.keyboard.press("ArrowRight")


def test_a_continuous_action_is_shown_in_the_games_units(tmp_path, visit):
    file = policy_for(tmp_path, named("Aim"))
    page = visit(sparring.watch(file, tmp_path / "replay.html", game=named("Aim"), greedy=True))
    shown = [float(number) for number in page.text_content(".taken").split(", ")]
    assert shown == pytest.approx(sparring.load(file).act(np.float32([0]))[0], rel=6e-3)


def test_a_turn_based_game_shows_seats_illegal_moves_and_the_result(tmp_path, visit):
    file = policy_for(tmp_path, "classic/tictactoe-v3")
    page = visit(sparring.watch(file, tmp_path / "replay.html", against="random", seed=1))
    assert texts(page, ".seat h3") == ["random as player_1", f"{file} as player_2"]
    opening = page.text_content(".seat .taken")
    page.keyboard.press("ArrowRight")
    assert texts(page, ".illegal .name") == [opening]
    page.keyboard.press("End")
    words = {"1": "won", "0": "drew", "-1": "lost"}
    assert texts(page, ".result") == [words[value] for value in texts(page, ".return")]


def test_geese_are_drawn_where_they_are(tmp_path, visit):
    page = visit(
        sparring.watch("greedy", tmp_path / "replay.html", game="geese", against="random"), width=360
    )
    assert texts(page, ".taken")[0] in ("north", "east", "south", "west")
    page.evaluate("PICTURES[0].scene = {step: 0, geese: [[10, 0, 66], [], [38], []], food: []}; show(0)")
    address = page.evaluate("stageCanvas.toDataURL()")
    board, colours = decode_image(address).convert("RGB"), page.evaluate("seatColours")
    seat_of = {ImageColor.getrgb(colour): seat for seat, colour in enumerate(colours)}
    # The first goose leaves by the left and the top edge, and crosses nothing between them.
    places = {
        (0.05, 0.5): 0,
        (10.95, 0.5): 0,
        (0.5, 0.05): 0,
        (0.5, 6.95): 0,
        (5.5, 3.7): 2,
        (5.5, 0.5): None,
    }
    cell = board.width / 11
    assert {(x, y): seat_of.get(board.getpixel((int(x * cell), int(y * cell)))) for x, y in places} == places


def test_text_names_and_nan_stay_text_in_a_replay(tmp_path, visit):
    (folder := tmp_path / HOSTILE).mkdir(parents=True)
    file = policy_for(folder, SHOW)
    page = visit(replay(tmp_path, player=file, look="text", reward="nan"), width=360)
    page.keyboard.press("End")
    assert texts(page, "#stage, .seat h3, .return") == [f"{HOSTILE} 5", str(file), "NaN"]


def test_a_games_script_draws_its_scenes(tmp_path, visit):
    (script := tmp_path / "drawing.js").write_text(
        f"const DATA = {json.dumps(HOSTILE)};\n"
        "function draw(canvas, scene, colours, before) {\n"
        "  if (scene.count === 5) throw Error('no ink');\n"
        "  canvas.title = [scene.name === DATA, scene.count, before?.count, colours.length];\n"
        "} // No newline follows."
    )
    page = visit(replay(tmp_path, game=f"{__file__}:drawn", script=str(script)))
    page.keyboard.press("ArrowRight")
    assert page.get_attribute("canvas", "title") == "true,1,0,1"
    page.keyboard.press("End")
    assert "no ink" in page.text_content("#stage")


def test_a_game_without_a_picture_shows_its_observations(tmp_path, visit):
    page = visit(replay(tmp_path, game=named("Counter")))
    assert page.text_content("#stage") == "observation\n[0.]"
    page.keyboard.press("End")
    assert page.text_content("#stage") == "observation\n[3.]"
    assert shown_image(visit(replay(tmp_path, game=named("Spot")))).size == (41, 38)
    page = visit(replay(tmp_path, player=policy_for(tmp_path, named("Nested")), game=named("Nested")))
    assert page.locator(".taken").count() == 6


def test_equal_frames_are_stored_once_and_huge_ones_are_scaled(tmp_path, visit):
    path = replay(tmp_path, look="still", shape=[500, 2 * pictures.MAX_SIDE, 4])
    assert path.read_text().count("data:image/png") == 1
    assert shown_image(visit(path)).size == (pictures.MAX_SIDE, 250)


def test_a_replay_over_the_limit_keeps_evenly_spaced_frames_and_the_last(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(reel, "MAX_BYTES", 20_000)
    page = visit(replay(tmp_path, length=1001))
    stride = int(re.search(r"one step in (\d+)", page.text_content("#about"))[1])
    assert page.evaluate("DATA.frames.map((frame) => frame.step)") == [*range(0, 1001, stride), 1001]
    assert page.evaluate("JSON.stringify([DATA.frames, PICTURES]).length") < 21_000
    page.keyboard.press("ArrowRight")
    assert shown_image(page).getpixel((0, 0))[0] == 40 * stride % 256


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_a_video_has_every_position(tmp_path, suffix):
    path = replay(tmp_path, f"replay{suffix}", shape=[201, 405, 3])
    if suffix == ".gif":
        with Image.open(path) as gif:
            shades = [frame.convert("RGB").getpixel((0, 0))[0] for frame in ImageSequence.Iterator(gif)]
    else:
        shades = [frame[0] for frame in list(imageio_ffmpeg.read_frames(path))[1:]]
    assert shades == pytest.approx([0, 40, 80, 120, 160, 200], abs=5)


@pytest.mark.parametrize(
    ("name", "game", "cause"),
    [
        ("config.yaml", "Counter", "must end in .html or .mp4"),
        ("absent/replay.html", "never_made", "there is no folder"),
        ("folder.html", "never_made", "it is a folder"),
        ("replay.mp4", "Counter", "renders no frames"),
        ("replay.gif", "Counter", "renders no frames"),
    ],
)
def test_watch_refuses_a_wrong_destination(tmp_path, name, game, cause):
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(sparring.InputError, match=cause):
        replay(tmp_path, name, game=named(game))
    assert snapshot(tmp_path) == {}


def test_a_video_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(sparring.InputError, match="pip install imageio-ffmpeg"):
        replay(tmp_path, "replay.mp4", game=named("never_made"))


@pytest.mark.parametrize("name", ["replay.html", "replay.mp4"])
def test_a_game_that_fails_midway_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(ZeroDivisionError):
        replay(tmp_path, name, look="fault")
    assert snapshot(tmp_path) == {tmp_path / name: b"old"}


def test_the_watch_command_writes_a_replay(tmp_path, launcher):
    command = launcher.start(
        "watch", "random", "game_args.max_episode_steps=2", "--game", "CartPole-v1"
    ).wait()
    assert (command.out, command.err) == ("wrote replay.html\n", "")
    assert (tmp_path / "replay.html").read_text().count("data:image/png") >= 2


def make_run(path, lines=(), table=None, **settings):
    folder = RunFolder(path)
    path.mkdir(parents=True)
    spec = GameSpec(observations=(), actions=(), seats=2 if table else 1)
    folder.create(config_of(**settings), Progress(spec=spec, state=State.FINISHED))
    if lines:
        folder.metrics_file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    if table:
        write_table(folder.league_file, table)
    return path


def lines_of(returns):
    return [{"elapsed_s": i, "steps_trained": 100 * i, "return_mean": r} for i, r in enumerate(returns)]


def evaluated(scores, opponent="random"):
    """Each evaluation is repeated on three lines."""
    return [
        {
            **line,
            "eval_steps": 300 * (i // 3),
            "eval_score": scores[i // 3],
            "eval": {
                opponent: {"score": scores[i // 3], "episodes": 400, "return_by_role": {opponent: i // 3}}
            },
        }
        for i, line in enumerate(lines_of([0] * 3 * len(scores)))
    ]


def cyclic_table():
    players = [
        Player("rock", "bot", "rock", episodes=900, recent_points=150, recent_episodes=200),
        Player("paper", "snapshot", "", steps=20_000, elo=40),
        Player(HOSTILE, "policy", "", elo=-30),
        Player("new", "snapshot", "", steps=50_000, elo=90),
        Player("unrated", "bot", "", rated=False),
    ]
    table = Table({player.name: player for player in players}, anchor="rock", latest_elo=120)
    for winner, loser, points in (("paper", "rock", 90), (HOSTILE, "paper", 80), ("rock", HOSTILE, 70)):
        table.record(winner, loser, points, 100)
    return table


def chart_of(page, title):
    return page.locator(".chart", has=page.get_by_role("heading", name=title, exact=True))


def vertices(chart):
    """Of each curve."""
    return [path.get_attribute("d").count("L") for path in chart.locator(".curve").all()]


@pytest.mark.parametrize("width", [360, 1200])
def test_a_report_shows_the_leagues_numbers(tmp_path, visit, width):
    lines = evaluated([0.2, 0.4, 0.6, 0.8], HOSTILE)
    run = make_run(tmp_path / "<b id=planted>", lines, cyclic_table(), game=HOSTILE, game_args__note=HOSTILE)
    page = visit(sparring.report(run), width)
    assert texts(page, "h1, .headline") == ["<b id=planted>", "Getting stronger"]
    assert vertices(chart_of(page, f"Score against {HOSTILE}")) == [4]
    assert vertices(chart_of(page, f"Return as {HOSTILE}")) == [4]
    assert [texts(row, "th, td") for row in page.locator(".matrix tbody tr").all()] == [
        ["rock", "", "10", "70", ""],
        ["paper", "90", "", "20", ""],
        [HOSTILE, "30", "80", "", ""],
        ["new", "", "", "", ""],
        ["latest", "75", "", "", ""],
    ]
    page.locator(".matrix td", has_text="90").scroll_into_view_if_needed()
    page.locator(".matrix td", has_text="90").hover()
    assert texts(page, "#tooltip") == ["paper against rock90.0% in 100 episodes"]
    assert texts(page, ".ratings tbody th") == ["latest", "new", "paper", "rock", HOSTILE]
    assert texts(page, ".ratings tbody tr:nth-child(4) td") == ["0", "", "75%", "200 of 900"]
    assert texts(page, ".cycles li") == [f"{HOSTILE} beats paper, who beats rock, who beats {HOSTILE}"]
    assert texts(page, "#settings dd").count(HOSTILE) == 2


def test_curves_survive_rollbacks_nan_and_torn_lines(tmp_path, visit):
    lines = lines_of([None, 1, 2, 3, 4, math.nan, math.inf, 7, 8])
    for line in lines[5:]:
        line["steps_trained"] -= 450
    run = make_run(tmp_path / "run", lines)
    with (run / "metrics.jsonl").open("a") as file:
        file.write('\0\0\n{"elapsed_s": 9, "steps_trained": 450, "return_mean": 9}')
    page = visit(sparring.report(run))
    chart = chart_of(page, "Return")
    assert (texts(page, ".chart h3"), vertices(chart), texts(page, ".league")) == (["Return"], [4], [])
    right_end = {"x": chart.locator("svg").bounding_box()["width"] - 5, "y": 50}
    chart.locator("svg").hover(position=right_end)
    assert texts(page, "#tooltip") == ["8 at 350 steps"]
    page.click("#by-seconds")
    chart.locator("svg").hover(position=right_end)
    assert (vertices(chart), texts(page, "#tooltip")) == ([6], ["8 at 8 s"])


def test_several_runs_are_overlaid(tmp_path, visit, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = [
        make_run(Path("a/run"), lines_of([1, 2, 3]), cyclic_table(), seed=1),
        make_run(Path("b/run"), lines_of([5, 5]), cyclic_table(), seed=1),
        make_run(Path("new"), learner__lr=0.5),
    ]
    assert sparring.report([*runs, tmp_path / "new"]) == Path("report.html")
    page = visit(tmp_path / "report.html")
    assert texts(page, ".legend > span") == ["a/run", "b/run"]
    assert sorted(vertices(chart_of(page, "Return"))) == [2, 3]
    assert texts(page, "#leagues h2") == ["League of a/run", "League of b/run"]
    assert texts(page, "#settings tbody :is(th, td)") == [
        "seed",
        "1",
        "1",
        "0",
        "learner.lr",
        "0.001",
        "0.001",
        "0.5",
    ]
    page = visit(sparring.report(tmp_path / "new"))
    assert (texts(page, ".headline"), texts(page, ".chart")) == (["Too early to tell"], [])


def test_seeds_share_a_curve_with_students_interval(tmp_path, visit):
    curves = [[0, 1, 7], [0, 2], [0, 6]]
    runs = [make_run(tmp_path / f"s{seed}", lines_of(each), seed=seed) for seed, each in enumerate(curves)]
    other = make_run(
        tmp_path / "other", [line | {"info": {HOSTILE: 1}} for line in lines_of([1, 1])], net__hidden=[8]
    )
    page = visit(sparring.report([*runs, other], out=tmp_path / "report.html"))
    assert set(texts(page, ".legend > span")) == {"s0 + s1 + s2", "other"}
    assert HOSTILE in texts(page, ".chart h3") and page.locator(".band").count() == 1
    bands = page.evaluate("DATA.charts[0].curves[0].bands")
    assert (bands["steps"]["places"], bands["seconds"]["places"]) == ([0, 100, 200], [0, 1, 2])
    assert (bands["steps"]["values"], bands["steps"]["counts"]) == ([0, 3, 7], [3, 3, 1])
    assert bands["steps"]["reach"] == pytest.approx([0, 4.303 * (7 / 3) ** 0.5, 0], rel=1e-4)


@pytest.mark.parametrize(("freedom", "factor"), [(3, 3.182), (4, 2.776), (9, 2.262), (100, 1.984)])
def test_students_factor_is_that_of_the_tables(freedom, factor):
    assert student_factor(freedom) == pytest.approx(factor, abs=0.005)


def test_runs_play_each_other_and_their_names_stay_text(tmp_path, visit):
    game, runs = f"{Path(__file__).parent.parent}/examples/tutorials/nim.py:game", []
    for name, bias in (("<b id=planted>one", [9, 0, 0]), ("three", [0, 0, 9]), ("astray", [0, 0, 0])):
        config = config_of(game.replace("examples", "gone") if name == "astray" else game)
        trainer = Trainer(config, spec := probe(config_of(game))[0])
        trainer.roles[""].policy.heads[0].bias.data[:] = torch.tensor(bias)
        (folder := RunFolder(tmp_path / name)).path.mkdir()
        folder.create(
            config, Progress(spec=spec, changes=[Change(elapsed_s=1, steps_trained=5, settings=[HOSTILE])])
        )
        folder.policy_file.write_bytes(trainer.checkpoint(0).policy_only().encode())
        runs.append(folder.path)
    score = round(100 * sparring.evaluate(runs[0], 20, against=runs[1])["score"])
    page = visit(sparring.report(runs[:2], out=tmp_path / "report.html", episodes=20))
    assert texts(page, ".crossplay td") == ["", str(score), str(100 - score), ""] and score != 50
    assert texts(page, ".crossplay tbody th") == ["<b id=planted>one", "three"]
    assert texts(page, ".change") == [f"Set at 5 steps: {HOSTILE}"] * 2
    page = visit(sparring.report(runs[:0:-1], out=tmp_path / "report.html"))
    assert "there is no file" in texts(page, ".crossplay .bad")[0]


def test_a_million_lines_make_a_small_page_with_both_ends(tmp_path):
    run = make_run(tmp_path / "run")
    with (run / "metrics.jsonl").open("w") as file:
        file.writelines(f'{{"elapsed_s":{i},"steps_trained":{i},"return_mean":{i}}}\n' for i in range(10**6))
    page = sparring.report(run).read_text()
    values = json.loads(re.search(r'"values":(\[.*?\])', page)[1])
    assert (values[0], values[-1]) == (0, 999_999)
    assert np.diff(values).max() < 4000 and len(page) < 100_000


NOISE = np.random.default_rng(0).normal(size=90)
RAMP = np.arange(90.0)


@pytest.mark.parametrize(
    ("returns", "headline"),
    [
        (RAMP + NOISE, "Getting stronger"),
        (np.minimum(RAMP, 30) + NOISE, "Stronger than at the start"),
        (np.minimum(RAMP, 120 - RAMP) + NOISE, "Stronger than at the start, but weaker lately"),
        (NOISE - RAMP, "Getting weaker"),
        (NOISE, "No clear change"),
        (np.full(90, 0.1), "No clear change"),
        (RAMP[:3], "Too early to tell"),
    ],
)
def test_the_verdict_tells_a_change_from_noise(returns, headline):
    assert judge(History(lines_of(returns), []), Table(), has_rivals=False)["headline"] == headline


def test_the_verdict_on_a_league_compares_like_with_like():
    def headline(evaluations, table):
        return judge(History(lines_of(RAMP), evaluations[::3]), table, has_rivals=True)["headline"]

    harder_opponent = evaluated([0.9, 0.95]) + evaluated([0.3, 0.31], "expert")
    table = cyclic_table()
    assert headline(harder_opponent, table) == "No clear change"
    assert headline([], table) == "Too early to tell"
    table.record("new", "paper", 95, 100)
    table.refit()
    assert headline([], table) == "Too early to tell"
    for name in table.players.keys() - {"new", "paper"}:
        table.record("new", name, 95, 100)
    table.refit()
    assert headline(harder_opponent, table) == "Getting stronger"


def test_report_refuses_wrong_input_and_changes_nothing(tmp_path):
    run = make_run(tmp_path / "run", lines_of([1]))
    before = snapshot(tmp_path)
    for runs, out, cause in (
        ([run, tmp_path], None, "is not a run folder"),
        ([], None, "at least one"),
        (run, run / "metrics.jsonl", "must end in .html"),
    ):
        with pytest.raises(sparring.InputError, match=cause):
            sparring.report(runs, out=out)
    assert snapshot(tmp_path) == before


def test_the_report_command_does_not_load_torch(tmp_path):
    run = make_run(tmp_path / "run", evaluated([0.5]), cyclic_table())
    code = "import sys; sys.modules['torch'] = None; from sparring.cli.main import main; main()"
    output = subprocess.check_output([sys.executable, "-c", code, "report", run], text=True)
    assert output == f"wrote {run / 'report.html'}\n"
