"""What the dashboards show. `tools.monitoring` turns this into Grafana's JSON."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chart:
    title: str
    about: str
    queries: dict[str, str]  # PromQL, by legend.
    unit: str = "short"
    top: float | None = None  # Of an axis that starts at 0.
    when_empty: str = "No data yet"


@dataclass(frozen=True)
class Tile(Chart):
    """The present value alone."""

    shows_legend: bool = False  # In place of the value.


def run(name: str, by: str = "") -> str:
    """A figure of the coordinator's. Each of its pods starts a new series, which this joins."""
    return f"max{by and f' by ({by}) '}(sparring_run_{name})"


def rate(counter: str, role: str, over: str = "sum") -> str:
    return f'{over}(rate(sparring_{counter}_total{{role="{role}"}}[$__rate_interval]))'


def ratio(above: str, below: str, role: str) -> str:
    return f"{rate(above, role)} / ({rate(below, role)} > 0)"


_WHILE_RUNNING = ' and on() max(sparring_run_state{state="running"}) == 1'
PIPELINE = [
    Tile("Run", "Its state.", {"{{state}}": f"{run('state', 'state')} == 1"}, shows_legend=True),
    Tile("Steps trained", "Distinct steps, over the whole run.", {"steps": run("steps_trained")}),
    Tile("Steps a second", "Trained, by all learners.", {"steps": rate("steps_trained", "learner")}),
    Tile(
        "Bottleneck",
        "ai-server or learner, whichever idles less. transport if both idle for over half of the time.",
        {"{{stage}}": f"{run('bottleneck', 'stage')} == 1{_WHILE_RUNNING}"},
        when_empty="none",
        shows_legend=True,
    ),
    Tile("AI servers", "Those that have a job.", {"servers": run("servers")}),
    Tile(
        "Alerts",
        "How many are firing. Prometheus' Alerts page says what to do about each.",
        {"alerts": 'count(ALERTS{alertstate="firing"}) or vector(0)'},
    ),
    Chart(
        "Steps a second at each stage",
        "The lines lie together unless steps are dropped between two stages.",
        {
            "played": rate("steps_generated", "ai-server"),
            "dispatched": rate("steps_sent", "dispatcher"),
            "stored in rings": rate("steps_received", "memory-pool"),
            "read by learners": rate("steps_received", "learner"),
            "trained": rate("steps_trained", "learner"),
        },
    ),
    Chart(
        "Time spent waiting",
        "Learners wait for steps, and AI servers for room. Add to the side that does not wait.",
        {
            "learners": rate("idle_seconds", "learner", "avg"),
            "AI servers": rate("idle_seconds", "ai-server", "avg"),
        },
        "percentunit",
        top=1,
    ),
    Chart(
        "Ring fill",
        "Empty rings mean too few AI servers. Full ones hold the servers back.",
        {"{{instance}}": "sparring_ring_fill"},
        "percentunit",
        top=1,
    ),
    Chart(
        "Lag",
        "Versions between playing a step and training on it. Steps over the limit are dropped.",
        {"mean": run("lag_mean"), "pool.max_lag": run("max_lag")},
    ),
    Chart(
        "Reuse",
        "How often each step is trained on.",
        {"uses": ratio("step_uses", "steps_trained", "learner")},
    ),
    Chart(
        "Steps dropped a second",
        "By reason. The manual's Architecture page explains each.",
        {"{{reason}}": "sum by (reason) (rate(sparring_run_drops_total[$__rate_interval]))"},
    ),
    Chart(
        "Weight delay",
        "From the learner's publishing to an AI server's having them whole.",
        {
            "mean": ratio("weight_delay_seconds", "weights_received", "ai-server"),
            "slowest server": "max(rate(sparring_weight_delay_seconds_total[$__rate_interval])"
            " / (rate(sparring_weights_received_total[$__rate_interval]) > 0))",
        },
        "s",
    ),
    Chart(
        "Compression",
        "Raw bytes for each byte that the dispatchers send.",
        {"ratio": ratio("bytes_received", "bytes_sent", "dispatcher")},
    ),
    Chart(
        "Traffic",
        "Between the services.",
        {
            "raw steps": rate("bytes_sent", "ai-server"),
            "compressed steps": rate("bytes_sent", "dispatcher"),
            "weights and checkpoints from learners": rate("blob_bytes_served", "learner"),
        },
        "Bps",
    ),
    Chart("Processes", "Those that answer.", {"{{role}}": 'sum by (role) (up{job="sparring"})'}),
    Chart(
        "Cores in use",
        "By all processes of a role, without isolated games.",
        {"{{role}}": 'sum by (role) (rate(process_cpu_seconds_total{job="sparring"}[$__rate_interval]))'},
    ),
    Chart(
        "Memory",
        "Of each role's largest process.",
        {"{{role}}": 'max by (role) (process_resident_memory_bytes{job="sparring"})'},
        "bytes",
    ),
]

_ONE_TERM = "This game has one reward term, or no episode has ended"
LEARNING = [
    Chart("Return", "Of the seats that train, over the latest episodes.", {"mean": run("return_mean")}),
    Chart("Episode length", "In steps of a seat that trains.", {"mean": run("episode_length_mean")}),
    Chart(
        "Explained variance",
        "Of the returns, by the value head. At 0 it predicts nothing.",
        {"explained": run("explained_variance")},
    ),
    Chart("Policy loss", "Minus the dual-clip objective.", {"loss": run("policy_loss")}),
    Chart("Value loss", "On standardised returns.", {"loss": run("value_loss")}),
    Chart("Entropy", "If it falls early, raise learner.entropy.", {"entropy": run("entropy")}),
    Chart(
        "KL",
        "From the policy that played. Above learner.target_kl the learning rate sinks.",
        {"KL": run("kl")},
        "sci",
    ),
    Chart(
        "Clip fractions",
        "The share of ratios outside PPO's clip, and of those that the dual clip cut off. Lag raises both.",
        {"clip": run("clip_fraction"), "dual clip": run("dual_clip_fraction")},
        "percentunit",
    ),
    Chart("Gradient norm", "Before learner.max_grad_norm.", {"norm": run("grad_norm")}),
    Chart(
        "Reward terms",
        "Each term's sum over an episode, before its weight.",
        {"{{term}}": run("term_mean", "term")},
        when_empty=_ONE_TERM,
    ),
    Chart(
        "Weighted size of reward terms",
        "What each term adds to a return, whatever its sign. Between equals a zero-sum term has mean 0.",
        {"{{term}}": f"{run('term_size', 'term')} * abs({run('term_weight', 'term')})"},
        when_empty=_ONE_TERM,
    ),
    Chart(
        "Schedules",
        "As they apply now.",
        {"learning rate": run("lr"), "entropy weight": run("entropy_weight")},
        "sci",
    ),
]

_NO_LEAGUE = "This game has one team, or nothing has been rated yet"
LEAGUE = [
    Chart(
        "Elo",
        "The latest policy's, beside the fixed opponents'. league.anchor is at 0.",
        {"latest": run("elo"), "{{opponent}}": run("opponent_elo", "opponent")},
        when_empty=_NO_LEAGUE,
    ),
    Chart(
        "Evaluation score",
        "The share of opposing teams outranked, draws counting half.",
        {"{{opponent}}": run("against_score", "opponent"), "mean": run("eval_score")},
        "percentunit",
        1,
        _NO_LEAGUE,
    ),
    Chart(
        "Evaluation win rate",
        "Outright firsts.",
        {"{{opponent}}": run("against_win_rate", "opponent")},
        "percentunit",
        1,
        _NO_LEAGUE,
    ),
    Chart(
        "Elo of snapshots",
        "The hardest is the one that the latest policy scores least against.",
        {"{{snapshot}}": run("snapshot_elo", "snapshot")},
        when_empty=_NO_LEAGUE,
    ),
    Chart(
        "Score against snapshots",
        "In training games. Under a half against an old one, the policy has forgotten something.",
        {"{{snapshot}}": run("snapshot_score", "snapshot")},
        "percentunit",
        1,
        _NO_LEAGUE,
    ),
    Chart("Snapshots", "In the pool.", {"snapshots": run("snapshots")}, when_empty=_NO_LEAGUE),
]

DASHBOARDS = {"pipeline": PIPELINE, "learning": LEARNING, "league": LEAGUE}
