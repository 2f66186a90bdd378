# 84x84x4 frames, skip 4, the Nature CNN, batch 256, each step used once.
game: ALE/Pong-v5
net: {hidden: [512], activation: relu}
learner: {batch: 256, device: cpu, threads: 1}
pool: {reuse: 1}
rollout: {envs: 32}
launch: {servers: 2}
