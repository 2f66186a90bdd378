game: my_game:Catch
game_args:
  step_s: 0.001
budget:
  steps: 1e6
autoscale:
  max_servers: 4
