# What to train. These settings go over the preset in game.py, and KEY=VALUE arguments go over these.
game: game.py:game
learner:
  lr: 1e-3
