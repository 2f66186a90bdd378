"""Plays a Kaggle export of `lux` against Kaggle's `simple_agent`, in the official engine.

sparring export runs/lux --format kaggle --out main.py
python -m benchmarks.lux_match main.py --episodes 100 --size 12
"""

import argparse
import time
from pathlib import Path

from benchmarks.lux_official import OfficialEngine, official_folder
from sparring.acting.kaggle_script import Script, compile_script
from sparring.games.lux.kaggle import KAGGLE


def play(
    engine: OfficialEngine, agents: list[Path], size: int, seed: int
) -> tuple[list[list[int]], list[float]]:
    """By team: its city tiles and units at the end, and the CPU time of its slowest move."""
    scripts, slowest = [Script(compile_script(path)) for path in agents], [0.0, 0.0]
    observation = engine.start(size, seed)
    while not engine.over:
        commands = []
        for team, script in enumerate(scripts):
            start = time.process_time()
            commands.append(script.answer(observation | {"player": team}, KAGGLE.configuration))
            slowest[team] = max(slowest[team], time.process_time() - start)
        observation = engine.play(commands)
    for script in scripts:
        script.close()
    lines = [line.split(" ") for line in observation["updates"]]
    tiles, units = (
        [line[1] for line in lines if line[0] == "ct"],
        [line[2] for line in lines if line[0] == "u"],
    )
    return [[tiles.count(team), units.count(team)] for team in "01"], slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", type=Path)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--size", type=int, default=12, choices=(12, 16, 24, 32))
    arguments = parser.parse_args()
    if not arguments.agent.is_file() or arguments.episodes < 1:
        parser.error("give an agent's .py file, and at least one episode")
    rival = official_folder() / "test_agents" / "python" / "simple_agent.py"
    wins = draws = tiles = 0
    slowest = 0.0
    with OfficialEngine() as engine:
        for seed in range(arguments.episodes):
            team = seed % 2
            agents = [rival, arguments.agent] if team else [arguments.agent, rival]
            holdings, seconds = play(engine, agents, arguments.size, seed)
            wins += holdings[team] > holdings[1 - team]
            draws += holdings[0] == holdings[1]
            tiles += holdings[team][0]
            slowest = max(slowest, seconds[team])
    print(
        f"won {wins} and drew {draws} of {arguments.episodes}, with {tiles / arguments.episodes:.1f} "
        f"city tiles on average; the slowest move took {slowest:.2f} CPU-seconds"
    )


if __name__ == "__main__":
    main()
