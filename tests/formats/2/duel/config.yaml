game: duel
game_args: {}
seed: 0
precision: auto
budget:
  steps: 3000
  minutes: null
launch:
  servers: 1
  dispatchers: 1
  learners: 1
reward:
  clip: null
  weights:
    win:
    - - 20000000.0
      - 3.0
    - - 100000000.0
      - 8.0
    hp: 2.0
    tower: 5.0
    gold: 0.4
    experience: 0.4
    mana: 0.2
    death: 1.0
    kill: 0.0
    last_hit: 0.25
seats:
  roles: null
  teams: null
rollout:
  envs: 16
  length: 16
  temperature: 1.0
  native_vector: true
  step_timeout_s: 60
net:
  hidden:
  - 8
  activation: relu
  rms_norm: true
  torus: []
  conv:
  - - 2
    - 4
    - 4
  units:
  - 4
  attention: true
  masks: true
  core: lstm
  core_size: 4
learner:
  optimizer: soap
  lr:
  - - 3000000.0
    - 0.003
  - - 8000000.0
    - 0.002
  - - 40000000.0
    - 0.0012
  - - 110000000.0
    - 0.0004
  target_kl: 0.02
  batch: 128
  gamma: 0.995
  gae_lambda: 0.85
  clip: 0.2
  dual_clip: 3.0
  ratio: per_head
  entropy: 0.005
  entropy_floor: 0
  value_weight: 1.0
  average: 1000
  max_grad_norm: 1.0
  publish_every: 1
  device: auto
  threads: 1
pool:
  reuse: 1.0
  max_lag: 4096
  when_full: wait
league:
  opponents: []
  anchor: normal
  latest: 0.8
  uniform: 0.05
  prioritized: 0.15
  size: 12
  admit_score: 0.8
  max_wait_s: 300.0
  pair_episodes: 16
  rating_share: 0.0
  draw_margin: 0
eval:
  against: []
  episodes: 24
  every_s: 300.0
checkpoint:
  every_s: 15
  keep: 3
