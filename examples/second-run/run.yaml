game: duel
budget:
  steps: 1e8
