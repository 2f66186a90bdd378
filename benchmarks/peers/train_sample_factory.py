"""Sample Factory's APPO on a workload. Arguments: WORKLOAD RUN_DIR [--its_own_flag=VALUE ...]."""

import signal
import sys
from pathlib import Path

import gymnasium
import numpy as np
from sample_factory.algo.utils.misc import LEARNER_ENV_STEPS
from sample_factory.cfg.arguments import parse_full_cfg, parse_sf_args
from sample_factory.envs.env_utils import register_env
from sample_factory.train import make_runner

from benchmarks.machine import usable_cores
from benchmarks.progress import append_progress
from benchmarks.workload import WORKLOADS

MATCHED_FLAGS = """
    --device=cpu --use_rnn=False --recurrence=1 --num_epochs=1 --normalize_input=False
    --batched_sampling=True --summaries_use_frameskip=False --with_wandb=False
"""
NETWORK_FLAGS = {
    "mlp": "--encoder_mlp_layers 64 64 --nonlinearity=tanh --learning_rate=1e-3",
    "nature_cnn": """
        --encoder_conv_architecture=convnet_atari --encoder_conv_mlp_layers 512 --nonlinearity=relu
        --obs_scale=255
    """,
}
# The fastest of the layouts tried on two cores. One of its "envs" is a batch of `batched_envs` games.
LAYOUT_FLAGS = {
    "vector": """
        --num_workers=1 --num_envs_per_worker=1 --worker_num_splits=1 --batched_envs=2048
        --num_batches_per_epoch=64 --serial_mode=True --async_rl=False
    """,
    "python": f"""
        --num_workers={usable_cores()} --num_envs_per_worker=2 --worker_num_splits=2 --batched_envs=512
        --num_batches_per_epoch=16
    """,
    "pong": """
        --num_workers=1 --num_envs_per_worker=1 --worker_num_splits=1 --batched_envs=32
        --rollout=16 --num_batches_per_epoch=2 --serial_mode=True --async_rl=False
    """,
}


def forward_to_env(wrapper, name):
    if name.startswith("_") or name == "env":
        raise AttributeError(name)
    return getattr(wrapper.env, name)


# It pins Gymnasium 0.29, whose CartPole is a cheaper game. This is all that it misses in the present one.
gymnasium.Wrapper.__getattr__ = forward_to_env


class EnvsAsAgents(gymnasium.Env):
    """Shows a batch of envs as one multi-agent env, which is Sample Factory's fastest path."""

    is_multiagent = True

    def __init__(self, workload_name, config, env_config=None, render_mode=None):
        self.num_agents = config.batched_envs
        threads = usable_cores() if config.serial_mode else 1
        self.envs = WORKLOADS[workload_name].make_envs(self.num_agents, threads)
        self.observation_space = self.envs.observation_space
        self.action_space = self.envs.action_space

    def reset(self, *, seed=None, options=None):
        return self.envs.reset(), {}

    def step(self, actions):
        return *self.envs.step(actions), {}


def main():
    workload, run_dir = WORKLOADS[sys.argv[1]], Path(sys.argv[2])
    flags = [
        f"--env={workload.name}",
        f"--train_dir={run_dir}",
        f"--batch_size={workload.batch}",
        *f"{MATCHED_FLAGS} {NETWORK_FLAGS[workload.network]} {LAYOUT_FLAGS[workload.name]}".split(),
        *sys.argv[3:],
    ]
    register_env(workload.name, EnvsAsAgents)
    parser, _ = parse_sf_args(flags)
    parser.add_argument("--batched_envs", type=int)
    _, runner = make_runner(parse_full_cfg(parser, flags))

    def record_update(runner, message, policy_id):
        returns = runner.policy_avg_stats.get("reward")
        return_mean = float(np.mean(returns[policy_id])) if returns else None
        append_progress(run_dir, message[LEARNER_ENV_STEPS], return_mean)

    def stop_after_this_update(*_):
        runner.cfg.train_for_env_steps = 0  # killed outright, it would leave its buffers in /dev/shm

    signal.signal(signal.SIGTERM, stop_after_this_update)
    runner.policy_msg_handlers[LEARNER_ENV_STEPS].append(record_update)
    sys.exit(runner.init() or runner.run())


if __name__ == "__main__":
    main()
