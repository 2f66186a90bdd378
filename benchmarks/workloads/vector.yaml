# Gymnasium's NumPy CartPole, a shared 64x64 tanh trunk, batch 1,024, each step used once.
game: CartPole-v1
net: {hidden: [64, 64], activation: tanh}
learner: {batch: 1024, device: cpu}
pool: {reuse: 1, max_lag: 512}
rollout: {envs: 2048}
launch: {servers: 1}
