game: Pendulum-v1
game_args: {}
seed: 0
init: null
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
  weights: {}
seats:
  roles: null
  teams: null
rollout:
  envs: 64
  length: 32
  temperature: 1.0
  native_vector: true
  isolation: none
  step_timeout_s: 60
net:
  factory: null
  args: {}
  hidden:
  - 8
  activation: tanh
  rms_norm: false
  torus: []
  conv: []
  board: resnet
  board_filters: 32
  board_depth: 2
  units:
  - 32
  - 32
  transformer: 0
  transformer_heads: 4
  pairs: []
  attention: true
  masks: true
  core: none
  core_size: 64
  value: mse
  value_bins: 16
  value_heads:
    soon:
      terms:
      - reward
      gamma: 0.5
      weight: 1.0
      ends_at:
      - reward
learner:
  objectives: {}
  returns: gae
  teacher: null
  teacher_weight: 0.3
  optimizer: adam
  lr: 0.001
  target_kl: 0.02
  batch: 512
  gamma: 0.99
  gae_lambda: 0.95
  clip: 0.2
  dual_clip: 3.0
  ratio: per_head
  entropy: 0.0
  entropy_floor: 0
  value_weight: 1.0
  average: 1
  max_grad_norm: 1.0
  publish_every: 1
  device: auto
  threads: 1
  timeout_s: 20
imitation:
  episodes: []
  weight: 0.1
  teams: []
  results: all
  batch: 256
pool:
  reuse: 1.0
  max_lag: 256
  when_full: wait
league:
  opponents:
  - random
  anchor: random
  latest: 0.6
  uniform: 0.1
  prioritized: 0.3
  size: 16
  admit_score: 0.6
  max_wait_s: 60
  pair_episodes: 64
  rating_share: 0.1
  draw_margin: 0
eval:
  against:
  - random
  episodes: 100
  every_s: 15
checkpoint:
  every_s: 15
  keep: 3
autoscale:
  max_servers: null
  min_servers: 1
  every_s: 30
