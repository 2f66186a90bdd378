game: treasure.py:Treasure
learner:
  objectives:
    loss.py:RewardPrediction:
      weight: [[0, 1], [1e6, 0]] # It fades out over the first million steps.
      args: {hidden: 64}
