"""An objective for any game with one discrete action: predict what the chosen action earns at once."""

from torch import nn

import sparring


class RewardPrediction(sparring.Objective):
    def __init__(self, spec, features, hidden=32):
        """Keywords come from its `args`."""
        super().__init__(spec, features)
        (self.action,) = spec.actions
        self.head = nn.Sequential(
            nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, self.action.sizes[0])
        )

    def loss(self, steps, outputs):
        taken = steps.actions[self.action.name].long()  # [steps, 1]
        predicted = self.head(outputs.features).gather(1, taken)[:, 0]
        return nn.functional.mse_loss(predicted, steps.rewards)
