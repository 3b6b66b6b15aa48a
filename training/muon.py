"""The Muon optimiser (Jordan et al. 2024), for the weights of convolutions.

PyTorch's own takes only matrices, and works in a number format that most processors lack.
"""

import math

import torch
from torch import Tensor

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
# An update of this root mean square is as large as one of Adam's, so the two can share a rate.
UPDATE_SIZE = 0.2
# Of the odd polynomial that, applied this often, takes every singular value to about 1.
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315
ITERATIONS = 5


class Muon:
    """Steps equally far in all the directions of a layer's gradient, the weak ones too."""

    def __init__(self, weights: list[Tensor]) -> None:
        self.weights = weights
        self.averages = [torch.zeros_like(weight) for weight in weights]

    def step(self, rate: float) -> None:
        for weight, average in zip(self.weights, self.averages, strict=True):
            average.lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(average, MOMENTUM).flatten(1))
            size = UPDATE_SIZE * math.sqrt(max(update.shape))
            weight.data.mul_(1 - rate * WEIGHT_DECAY)
            weight.data.sub_(update.view(weight.shape), alpha=rate * size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        square = matrix @ matrix.T
        terms = torch.addmm(square, square, square, beta=CUBIC, alpha=QUINTIC)
        matrix = torch.addmm(matrix, terms, matrix, beta=LINEAR)
    return matrix
