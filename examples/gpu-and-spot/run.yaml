game: duel-paper
budget:
  steps: 2e9
learner:
  device: cuda # Without a GPU, fail rather than crawl.
autoscale:
  max_servers: 100 # For more, scale the dispatchers too.
