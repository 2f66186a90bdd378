import numpy as np
import pytest
import torch

from sparring.training.soap import Soap


def linear(inputs, outputs):
    layer = torch.nn.Linear(inputs, outputs, bias=False)
    torch.nn.init.zeros_(layer.weight)
    return layer


def test_soap_matches_a_literal_version():
    gradients = np.random.default_rng(0).normal(size=(70, 3, 5)) @ np.triu(np.ones((5, 5)))
    layer = linear(5, 3)
    soap = Soap(dict(layer.named_parameters()), max_grad_norm=1e9)
    weight, first, second = np.zeros((3, 3, 5))
    left, right, rows, columns = np.eye(3), np.eye(5), np.zeros((3, 3)), np.zeros((5, 5))
    for step, gradient in enumerate(gradients, 1):
        soap.differentiate((layer.weight * torch.from_numpy(gradient)).sum())
        soap.step(0.01)

        first = 0.9 * first + 0.1 * gradient
        second = 0.999 * second + 0.001 * (left.T @ gradient @ right) ** 2
        rotated = left.T @ first @ right / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-6)
        weight = weight - 0.01 * left @ rotated @ right.T
        rows = 0.99 * rows + 0.01 * gradient @ gradient.T
        columns = 0.99 * columns + 0.01 * gradient.T @ gradient
        if step % 20 == 0:
            left, right = np.linalg.qr(rows @ left).Q, np.linalg.qr(columns @ right).Q
    np.testing.assert_allclose(layer.weight.detach(), weight, atol=1e-5)


def test_a_gradient_of_zero_leaves_the_weights_as_they_are():
    soap = Soap(dict((layer := linear(4, 2)).named_parameters()), max_grad_norm=1)
    for _ in range(45):
        soap.differentiate(layer.weight.sum() * 0)
        soap.step(0.1)
    assert not layer.weight.any()


def test_an_error_within_a_step_leaves_the_weights_as_they_were(monkeypatch):
    model = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Linear(3, 2))
    soap = Soap(dict(model.named_parameters()), max_grad_norm=1)
    monkeypatch.setattr(torch.linalg, "qr", None)
    with pytest.raises(TypeError):
        for _ in range(20):
            before = torch.nn.utils.parameters_to_vector(model.parameters())
            soap.differentiate(model(torch.ones(3)).sum())
            soap.step(0.1)
    assert torch.equal(torch.nn.utils.parameters_to_vector(model.parameters()), before)
