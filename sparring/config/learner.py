"""The learner's settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from sparring.config.fields import Float, Group, Int, as_list
from sparring.config.schedule import BonusSchedule, RateSchedule, Schedule
from sparring.importing import short_name

PPO = "ppo"
BUILT_IN_OBJECTIVES = (PPO, "impala", "upgo")
TEACHER, IMITATION = "teacher", "imitation"  # Losses with settings of their own.
Estimator = Literal["gae", "td_lambda", "vtrace", "upgo"]


def _as_term(value: Any) -> Any:
    return value if isinstance(value, dict | Term) else {"weight": value}


def _as_terms(value: Any) -> Any:
    names = as_list(value)
    return (
        dict.fromkeys(names, 1)
        if isinstance(names, list) and all(isinstance(n, str) for n in names)
        else value
    )


class Term(Group):
    weight: Schedule = 1.0
    args: dict[str, JsonValue] = Field({})


class Learner(Group):
    objectives: Annotated[
        dict[str, Annotated[Term, BeforeValidator(_as_term)]], BeforeValidator(_as_terms)
    ] = Field(
        {},
        max_length=64,
        description="[Losses](extending.md#objectives) by name, each with a weight, a schedule, or its "
        "`weight` and `args`. `ppo` has weight 1 unless it is named; `impala` and `upgo` are built in too.",
    )
    returns: Estimator = Field(
        "gae",
        description="[The estimator](returns.md#estimators) of the value's targets and PPO's advantages.",
    )
    teacher: str | None = Field(
        None,
        description="A run folder or policy file that the policy [is drawn toward](teaching.md#a-teacher).",
    )
    teacher_weight: BonusSchedule = Field(
        0.3, description="Weight of the KL divergence from that teacher, or a schedule."
    )
    optimizer: Literal["adam", "soap"] = Field(
        "adam",
        description="[`soap`](method.md#soap) learns more from each step, at more time for each version.",
    )
    lr: RateSchedule = Field(
        1e-3, description="The learning rate, from 0 to 1, or a schedule like those of `reward.weights`."
    )
    target_kl: Float | None = Field(
        0.02,
        gt=0,
        description="While the policy is further than this from the one that played, the learning rate "
        "sinks, to a tenth at most. `null` keeps it constant.",
    )
    batch: Int = Field(
        512,
        ge=1,
        le=1 << 24,
        description="Steps in one version (one optimiser step), over all learners. With a core, the whole "
        "unrolls that fit in as many, and at least one.",
    )
    gamma: Float = Field(0.99, ge=0, le=1, description="Discount per step.")
    gae_lambda: Float = Field(
        0.95, ge=0, le=1, description="λ of GAE, TD(λ) and V-trace: lower trusts the value head more."
    )
    clip: Float = Field(
        0.2, gt=0, lt=1, description="PPO's ε: how far a ratio may move from 1 and still pay."
    )
    dual_clip: Float | None = Field(
        3.0,
        gt=1,
        description="The ratio above which a step with negative advantage gives no gradient. "
        "`null` is plain PPO.",
    )
    ratio: Literal["per_head", "joint"] = Field(
        "per_head", description="Clip each action head's ratio by itself, or the product of all."
    )
    entropy: BonusSchedule = Field(0.01, description="Weight of the entropy bonus, or a schedule.")
    entropy_floor: Float = Field(
        0,
        ge=0,
        lt=1,
        description="While the entropy is below this share of uniform legal play's, its weight rises, "
        "by 0.25 at most.",
    )
    value_weight: Float = Field(1.0, ge=0, description="Weight of the value loss, on standardised returns.")
    average: Int = Field(
        1,
        ge=1,
        description="Saved policies and snapshots are a moving average of the weights over this many "
        "versions, or a twentieth of the run if that is less.",
    )
    max_grad_norm: Float = Field(1.0, gt=0, description="Longer gradients are scaled down to this norm.")
    publish_every: Int = Field(
        1,
        ge=1,
        description="Fewest versions between two published weights, and at most a quarter of `pool.max_lag`. "
        "Raising it forces lag, for experiments.",
    )
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="`cpu`, `cuda`, `cuda:N`, or `auto`: CUDA when present. Without an N, the learners of "
        "one host take its GPUs in turn.",
    )
    threads: Int = Field(1, ge=1, le=1024, description="Each learner's torch threads.")
    timeout_s: Float = Field(
        20,
        ge=1,
        le=86_400,
        description="How long learners wait for one of their group, before they take it for frozen. "
        "It must outlast a version.",
    )

    @model_validator(mode="after")
    def _distinct_objectives(self) -> Self:
        reserved = [*BUILT_IN_OBJECTIVES, TEACHER, IMITATION]
        names = [
            *reserved,
            *(short_name(name) for name in self.objectives if name not in BUILT_IN_OBJECTIVES),
        ]
        if len(set(names)) < len(names):
            raise ValueError(
                f"the classes in learner.objectives need different names, other than {', '.join(reserved)}; "
                "the last two have settings of their own"
            )
        for name in BUILT_IN_OBJECTIVES:
            if self.objectives.get(name, Term()).args:
                raise ValueError(f"{name} in learner.objectives takes no args; see learner.clip and the like")
        return self
