"""Adam and target tracking that pass over the rows of weights where nothing is happening.

An input that is zero in a whole batch gives its row no gradient. Most of the thesis's features are always zero, and
many ReLUs fall silent for good, so most rows are at rest.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gammon.speed.products import compiled
from gammon.speed.tape import on_tape

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
_AT_REST = 200  # steps without a gradient after which momentum has decayed by 1e-9, far below float32's precision
_NEVER = 1 << 40


class TrackedAdam:
    """Adam for a network's parameters, and the slow copies that track them."""

    def __init__(
        self, parameters: Sequence[Tensor], copies: Sequence[Tensor], learning_rate: float, decay: float = 0
    ) -> None:
        self.parameters, self.learning_rate, self.decay, self._steps = list(parameters), learning_rate, decay, 0
        self.copies = list(copies)
        self._make_views()
        self._moments = [np.zeros((2, *weight.shape), np.float32) for weight in self._weights]
        self._idle = [np.full(len(weight), _NEVER) for weight in self._weights]  # steps since a row's last gradient

    def _make_views(self) -> None:
        self._weights, self._copies = ([_rows(tensor) for tensor in group] for group in (self.parameters, self.copies))

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy's views must be of its own parameters."""
        vars(self).update(attributes)
        self._make_views()

    def descend(self, loss: Tensor) -> None:
        """Take one step down the gradient of `loss`."""
        gradients = [_rows(gradient.contiguous()) for gradient in torch.autograd.grad(loss, self.parameters)]
        on_tape(partial(self._step, gradients, self.learning_rate))

    def track(self, tau: float) -> None:
        """Move the copies a fraction `tau` of the way to the parameters."""
        on_tape(partial(self._track, tau))

    def _step(self, gradients: list[np.ndarray], learning_rate: float) -> None:
        self._steps += 1
        learning_rate *= (1 - self.decay) ** self._steps
        first, second = 1 - BETA1**self._steps, (1 - BETA2**self._steps) ** 0.5
        for arrays in zip(self._weights, gradients, self._moments, self._idle, strict=True):
            _adam(*arrays, learning_rate * second / first, EPSILON * second)

    def _track(self, tau: float) -> None:
        for arrays in zip(self._weights, self._copies, self._idle, strict=True):
            _track(*arrays, tau)


def _rows(tensor: Tensor) -> np.ndarray:
    """A view with a row for each input; the few numbers of a last layer make one row."""
    array = tensor.detach().numpy()
    return array if array.ndim == 2 and array.shape[1] >= 32 else array.reshape(1, -1)


@compiled
def _adam(
    weight: np.ndarray, gradient: np.ndarray, moments: np.ndarray, idle: np.ndarray, rate: float, epsilon: float
) -> None:
    step, floor, bits = np.float32(rate), np.float32(epsilon), gradient.view(np.uint32)
    for row in range(len(weight)):
        set_bits = np.uint32(0)
        for column in range(weight.shape[1]):
            set_bits = np.uint32(set_bits | bits[row, column])
        missed = max(idle[row] - _AT_REST, 0)
        idle[row] = 0 if set_bits & 0x7FFFFFFF else idle[row] + 1
        if idle[row] > _AT_REST:
            continue
        kept = np.float32(BETA2 ** (missed + 1.0) if missed else BETA2)
        means, squares, values, slopes = moments[0, row], moments[1, row], weight[row], gradient[row]
        for column in range(len(values)):
            mean = np.float32(BETA1) * means[column] + np.float32(1 - BETA1) * slopes[column]
            square = kept * squares[column] + np.float32(1 - BETA2) * slopes[column] * slopes[column]
            means[column], squares[column] = mean, square
            values[column] -= step * mean / (np.sqrt(square) + floor)


@compiled
def _track(weight: np.ndarray, copy: np.ndarray, idle: np.ndarray, tau: float) -> None:
    for row in range(len(weight)):
        if (idle[row] - _AT_REST) * tau < 12:  # after that, the copy is as close as float32 lets it come
            for column in range(weight.shape[1]):
                copy[row, column] += np.float32(tau) * (weight[row, column] - copy[row, column])
