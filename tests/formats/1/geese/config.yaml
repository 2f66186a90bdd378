game: geese
game_args: {}
seed: 0
precision: auto
budget:
  steps: 24000
  minutes: null
launch:
  servers: 1
  dispatchers: 1
  learners: 1
reward:
  clip: null
seats:
  roles: null
  teams: null
rollout:
  envs: 16
  length: 32
  native_vector: true
  step_timeout_s: 60
net:
  hidden:
  - 4
  activation: relu
  rms_norm: true
  torus: []
learner:
  lr: 0.0004
  target_kl: 0.02
  batch: 256
  gamma: 0.997
  gae_lambda: 0.7
  clip: 0.2
  dual_clip: 3.0
  entropy: 0.01
  entropy_floor: 0
  value_weight: 2.0
  average: 1000
  max_grad_norm: 1.0
  device: auto
  threads: 1
pool:
  reuse: 1.0
  max_lag: 256
  when_full: wait
league:
  opponents:
  - greedy
  anchor: greedy
  latest: 0.6
  uniform: 0.1
  prioritized: 0.3
  size: 16
  admit_score: 0.6
  max_wait_s: 2.0
  pair_episodes: 4
  rating_share: 0.6
  draw_margin: 0
eval:
  against:
  - greedy
  episodes: 4
  every_s: 1.0
checkpoint:
  every_s: 15
  keep: 2
