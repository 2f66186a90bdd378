# What the cluster trains. The image has game.py in its working directory, so it goes by its module's name.
game: game:game
budget:
  steps: 2e6
