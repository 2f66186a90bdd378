"""A user's networks and objectives."""

import torch
from torch import nn

import sparring


def named(name):
    return f"{__file__}:{name}"


class Encoder(nn.Module):
    """With all that could go wrong: chance, batch statistics, frozen, sliced, tied and unused weights."""

    def __init__(self, observation_space, width=6, deep=True):
        super().__init__()
        self.first, self.unused = nn.Linear(observation_space.shape[0], width), nn.Linear(1, 1)
        self.rest = nn.Sequential(nn.BatchNorm1d(width), nn.Dropout(0.5), nn.Linear(width, width))
        self.tied = self.rest[2]
        if deep:
            self.frozen = nn.Parameter(torch.randn(width, 9)[:, 0], requires_grad=False)

    def forward(self, values):
        return self.tied(self.rest(self.first(values.mul_(2)))) + getattr(self, "frozen", 0)


class Attention(nn.Module):
    def __init__(self, observation_space):
        super().__init__()
        self.embed = nn.Linear(1, 8)
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), 1)

    def forward(self, values):
        padding = torch.arange(4) >= 1 + (values > 0).sum(1, keepdim=True)
        return self.layers(self.embed(values[..., None]), src_key_padding_mask=padding).mean(1)


def flat(observation_space):
    return nn.Flatten(0)


class Pull(sparring.Objective):
    """Draws a parameter of its own to `goal`, and the policy toward action 0."""

    def __init__(self, spec, features, goal=1.0):
        super().__init__(spec, features)
        self.goal, self.place = goal, nn.Parameter(torch.randn(()))
        self.register_buffer("calls", torch.zeros(()))

    def loss(self, steps, outputs):
        self.calls += 1
        return (self.place - self.goal).square() - outputs.odds["action"].log_softmax(1)[0, 0].mean()


class Unreduced(sparring.Objective):
    def loss(self, steps, outputs):
        return outputs.ratio
