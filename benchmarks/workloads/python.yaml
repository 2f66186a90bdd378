# As vector.yaml, on plain gymnasium.make("CartPole-v1") objects with their wrappers.
game: CartPole-v1
net: {hidden: [64, 64], activation: tanh}
learner: {batch: 1024, device: cpu}
pool: {reuse: 1, max_lag: 512}
rollout: {envs: 320, native_vector: false}
launch: {servers: 2}
