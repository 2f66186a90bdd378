"""The settings, each with its default and meaning. docs/settings.md is generated from them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from sparring.config.fields import Float, Group, Int, as_list
from sparring.config.learner import Learner
from sparring.config.net import Net
from sparring.config.schedule import BonusSchedule, Schedule, value_at


def _as_names(value: Any) -> Any:
    """YAML reads a team called 42 as a number."""
    return [str(name) for name in (value if isinstance(value, list) else [value])]


MIN_TEMPERATURE, MAX_TEMPERATURE = 0.01, 100
ISOLATED_GAMES, MAX_ISOLATED_GAMES = 8, 256
Players = Annotated[list[str], BeforeValidator(as_list), Field(max_length=64)]


class Budget(Group):
    steps: Int | None = Field(
        None, ge=1, description="End after this many steps trained, rounded up to a whole batch (`--steps`)."
    )
    minutes: Float | None = Field(None, gt=0, description="End after this much run time (`--minutes`).")


class Launch(Group):
    servers: Int = Field(1, ge=1, le=1024, description="AI servers that `train` starts (`--servers`).")
    dispatchers: Int = Field(
        1, ge=1, le=128, description="Dispatchers that `train` starts (`--dispatchers`)."
    )
    learners: Int = Field(
        1, ge=1, le=128, description="Learners that `train` starts, each with a pool (`--learners`)."
    )


class Reward(Group):
    clip: Float | None = Field(
        None, gt=0, description="Train on rewards cut to this size. Reported returns are never clipped."
    )
    weights: dict[str, Schedule] = Field(
        {},
        description="For each named reward term, a number or a schedule of `[steps trained, weight]` points, "
        "such as `reward.weights.gold=[[0,1],[5e7,0]]`. "
        "A term left out keeps the weight of the game's preset, or else 1.",
    )

    def weights_at(self, terms: Iterable[str], steps_trained: int) -> list[float]:
        return [value_at(self.weights.get(term, 1.0), steps_trained) for term in terms]


class Seats(Group):
    roles: list[str] | None = Field(
        None,
        description="A PettingZoo env's role for each of its `possible_agents`. By default, its name less "
        "any final number.",
    )
    teams: list[Int | str] | None = Field(
        None, description="Its team for each. By default, agents whose rewards go together in random play."
    )


class Rollout(Group):
    envs: Int = Field(64, ge=1, le=1 << 20, description="Games that each AI server plays at once.")
    length: Int = Field(32, ge=1, le=4096, description="Most steps in one unroll.")
    temperature: Float = Field(
        1.0,
        ge=MIN_TEMPERATURE,
        le=MAX_TEMPERATURE,
        description="Divides the logits, and multiplies a Gaussian's variance, in play and in the loss.",
    )
    native_vector: bool = Field(
        True, description="Use a Gymnasium id's own vector env, if it has one. Atari games always do."
    )
    isolation: Literal["none", "process"] = Field(
        "none",
        description="`process` gives each game [a process of its own](games.md#native-games), which is "
        "replaced if it crashes or hangs.",
    )
    step_timeout_s: Float = Field(
        60,
        gt=0,
        le=86_400,
        description="An AI server whose games together take longer over one step logs its stack and exits. "
        "With isolation, one game's process does. Making the games may take ten times as long.",
    )

    @model_validator(mode="after")
    def _few_processes(self) -> Self:
        if self.isolation == "process" and self.envs > MAX_ISOLATED_GAMES:
            raise ValueError(f"with rollout.isolation=process, rollout.envs is at most {MAX_ISOLATED_GAMES}")
        return self


class Imitation(Group):
    episodes: Annotated[list[str], BeforeValidator(as_list)] = Field(
        [], description="Files and folders of [episodes to imitate](teaching.md#imitation) while training."
    )
    weight: BonusSchedule = Field(0.1, description="Weight of that loss, or a schedule.")
    teams: Annotated[list[str], BeforeValidator(_as_names)] = Field(
        [], description="Take only the seats of these teams or players. By default, of all."
    )
    results: Literal["all", "wins"] = Field("all", description="`wins` takes only seats that came first.")
    batch: Int = Field(256, ge=1, le=1 << 20, description="Recorded steps in each learner's version.")


class Pool(Group):
    reuse: Float = Field(1.0, ge=1, le=64, description="How often each step is trained on, on average.")
    max_lag: Int = Field(
        256, ge=1, le=1 << 20, description="Steps older than this many versions are dropped."
    )
    when_full: Literal["wait", "overwrite"] = Field(
        "wait",
        description="`wait` pauses the games; `overwrite` drops the oldest steps and serves the newest.",
    )


class League(Group):
    opponents: Players = Field(
        ["random"],
        description="Bots, run folders or policy files that stay in the pool beside the snapshots.",
    )
    anchor: str = Field("random", description="The player whose Elo is 0.")
    latest: Float = Field(0.6, ge=0, description="Weight of games in which every seat has the latest policy.")
    uniform: Float = Field(0.1, ge=0, description="Weight of games against any member of the pool alike.")
    prioritized: Float = Field(
        0.3, ge=0, description="Weight of games against members drawn by (1 − our score against them)²."
    )
    size: Int = Field(16, ge=3, le=256, description="Most snapshots in the pool.")
    admit_score: Float = Field(
        0.6, ge=0, le=1, description="The policy becomes a snapshot once it scores this against every one."
    )
    max_wait_s: Float = Field(60, gt=0, description="Or this long after the last one, whatever it scores.")
    pair_episodes: Int = Field(
        64, ge=1, le=1 << 20, description="Episodes between each two members, for the matrix and the ratings."
    )
    rating_share: Float = Field(
        0.1, ge=0, le=0.9, description="Most of the games that go to those episodes and to evaluation."
    )
    draw_margin: Float = Field(
        0, ge=0, description="In a game that gives no ranks, returns this close or closer are a draw."
    )

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if not self.latest + self.uniform + self.prioritized:
            raise ValueError("one of league.latest, league.uniform and league.prioritized must be above 0")
        return self


class Eval(Group):
    against: Players = Field(["random"], description="Whom the policy is evaluated against, each in turn.")
    episodes: Int = Field(100, ge=1, le=1 << 20, description="Episodes against each of them.")
    every_s: Float = Field(15, gt=0, description="Seconds between evaluations, if the last one has ended.")


class Checkpoint(Group):
    every_s: Float = Field(15, gt=0, description="The most seconds of training that a crash loses.")
    keep: Int = Field(3, ge=2, description="How many checkpoints stay on disk.")


class Autoscale(Group):
    max_servers: Int | None = Field(
        None,
        ge=1,
        le=1 << 20,
        description="On Kubernetes, [scale the AI servers](kubernetes.md#autoscaling) to what the learners "
        "can use, up to this many. `null` leaves that to `kubectl scale`.",
    )
    min_servers: Int = Field(1, ge=1, description="And down to this many.")
    every_s: Float = Field(30, ge=5, le=3600, description="Seconds over which each decision is measured.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_servers > (self.max_servers or self.min_servers):
            raise ValueError("autoscale.min_servers may be at most autoscale.max_servers")
        return self


class Config(Group):
    game: str = Field(
        description="`dogfight`, `duel`, `duel-paper`, `football`, `geese`, `lux`, a Gymnasium or "
        "PettingZoo id, `pkg.module:make` or `file.py:make`."
    )
    game_args: dict[str, JsonValue] = Field({}, description="Keyword arguments for the env or its factory.")
    seed: Int = Field(0, ge=0, lt=1 << 63, description="Seeds the weights and every game (`--seed`).")
    init: str | None = Field(
        None,
        description="A policy that a new run [starts from](running.md#train), where it fits (`--init`).",
    )
    precision: Literal["auto", "fp32", "bf16"] = Field(
        "auto", description="Of the shared layers. `auto` is bf16 for large networks on hardware that has it."
    )
    budget: Budget = Budget()
    launch: Launch = Launch()
    reward: Reward = Reward()
    seats: Seats = Seats()
    rollout: Rollout = Rollout()
    net: Net = Net()
    learner: Learner = Learner()
    imitation: Imitation = Imitation()
    pool: Pool = Pool()
    league: League = League()
    eval: Eval = Eval()
    checkpoint: Checkpoint = Checkpoint()
    autoscale: Autoscale = Autoscale()

    @model_validator(mode="after")
    def _weights_come_in_time(self) -> Self:
        if self.learner.publish_every > max(1, self.pool.max_lag // 4):
            raise ValueError("learner.publish_every may be at most a quarter of pool.max_lag")
        return self


GROUPS: dict[str, type[Group]] = {
    name: type(field.default)
    for name, field in Config.model_fields.items()
    if isinstance(field.default, Group)
}
FIELDS = {name: field for name, field in Config.model_fields.items() if name not in GROUPS} | {
    f"{prefix}.{name}": field
    for prefix, group in GROUPS.items()
    for name, field in group.model_fields.items()
}
# All other keys may change on resume.
FIXED_KEYS = (
    "game",
    "seed",
    "init",
    "seats.roles",
    "seats.teams",
    *(f"net.{name}" for name in Net.model_fields if name not in ("args", "masks")),
    "learner.optimizer",
)
# `sparring set` may change the keys that start like these.
LIVE_KEYS = (
    *("budget.", "reward.", "league.", "eval.", "checkpoint."),
    *(f"learner.{name}" for name in ("lr", "target_kl", "gamma", "gae_lambda", "clip", "dual_clip")),
    *(f"learner.{name}" for name in ("entropy", "value_weight", "max_grad_norm", "objectives")),
    *("learner.returns", "learner.teacher_weight", "imitation.weight"),
)
