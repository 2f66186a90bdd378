game: Pendulum-v1
game_args: {}
seed: 0
precision: auto
budget:
  steps: 2048
  minutes: null
launch:
  servers: 2
  dispatchers: 1
  learners: 1
reward:
  clip: null
rollout:
  envs: 64
  length: 32
  native_vector: true
  step_timeout_s: 60
net:
  hidden:
  - 8
  activation: tanh
learner:
  lr: 0.001
  target_kl: 0.02
  batch: 512
  gamma: 0.99
  gae_lambda: 0.95
  clip: 0.2
  dual_clip: 3.0
  entropy: 0.0
  value_weight: 1.0
  max_grad_norm: 1.0
  device: auto
  threads: 1
pool:
  reuse: 1.0
  max_lag: 256
  when_full: wait
checkpoint:
  every_s: 15
  keep: 3
