"""Which code may be taped. A tape misses whatever a function does in Python, such as count its calls or draw noise
with numpy, so only code that is known to do nothing of the kind is taped. Edited code runs as written, more slowly."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from torch import nn

from gammon.speed.tape import Taped

#: Add the `digest` of your own code once you are sure that all it does is torch arithmetic on its argument's tensors.
REVIEWED = {
    "5032e5411155": "DDPG.update",
    "f0fbf760215d": "DDPG._running_actor",
    "61d23c0a0eb1": "Regression.update",
}


def taped_if_reviewed(method: Callable[[Any], Any], *networks: nn.Module) -> Callable[[Any], Any]:
    return Taped(method) if digest(method, *networks) in REVIEWED else method


def digest(method: Callable[[Any], Any], *networks: nn.Module) -> str:
    """Names the source of a method, and of the networks' layers that are not torch's own."""
    layers = {type(layer) for network in networks for layer in network.modules()}
    functions = [getattr(method, "__func__", method)] + [
        function
        for layer in layers
        if not layer.__module__.startswith("torch.")
        for name, function in vars(layer).items()
        if inspect.isfunction(function) and name != "__init__"
    ]
    return hashlib.sha256("".join(sorted(map(_source, functions))).encode()).hexdigest()[:12]


@cache
def _source(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):  # typed at a prompt, or not a function
        return repr(function)
