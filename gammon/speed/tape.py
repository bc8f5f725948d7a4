"""Record the arithmetic of a torch function, autograd's included, and replay it without the overheads.

On networks as small as the thesis's, torch spends more time deciding what to compute than computing it. A tape
decides once, as a CUDA graph does on a GPU: each operation is kept with the memory that it read and wrote.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from gammon.speed.kernels import Call, Step, steps_for

#: A function is replayed only once this many calls in a row have done exactly the same.
TRIALS = 12
_UNREPEATABLE = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape, torch.Tag.inplace_view}
_recording: ContextVar["_Tape | None"] = ContextVar("recording", default=None)


class Taped:
    """Call it in place of `function`, whose input is whatever its tensors hold at the time.

    A function that reads a tensor's value in Python, or whose first calls differ, is simply called every time.
    Beyond that, it must not depend on Python values that change. The result is overwritten by the next call.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._trials, self._repeatable = function, 0, True
        self._tapes: dict[int, tuple[_Tape, Any, Any]] = {}

    def __call__(self, argument: Any) -> Any:
        """Each distinct `argument` object gets a tape of its own."""
        if not self._repeatable:
            return self._function(argument)
        earlier, result, _ = self._tapes.get(id(argument), (None, None, None))
        if earlier is not None and self._trials >= TRIALS:
            for step in earlier.steps:
                step()
            return result
        with _Tape() as tape:
            result = self._function(argument)
        self._repeatable = tape.repeatable and (earlier is None or earlier.outline == tape.outline)
        self._trials += earlier is not None
        self._tapes[id(argument)] = tape, result, argument
        return result

    def __reduce__(self) -> tuple:
        """A copy records afresh, since a tape belongs to the memory that it was recorded on."""
        return Taped, (self._function,)


def on_tape(step: Callable[[], None]) -> None:
    """Do work that torch does not see, and do it again at this point of every replay."""
    step()
    if (tape := _recording.get()) is not None:
        tape.entries.append(step)
        tape.outline.append(getattr(step, "args", ())[-1:])


class _Tape(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Call | Step] = []
        self.outline: list[Any] = []  # the operations with their plain arguments, to compare two recordings by
        self.repeatable = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or torch takes seconds to import its compiler

    def __enter__(self) -> "_Tape":
        self._token = _recording.set(self)
        return super().__enter__()

    def __exit__(self, *details: Any) -> None:
        _recording.reset(self._token)
        super().__exit__(*details)

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operation(*args, **(kwargs or {}))
        self.repeatable &= not _UNREPEATABLE.intersection(operation.tags)
        # A view shares its base's memory, so it is always up to date; and `empty` promises nothing.
        if not operation.is_view and operation is not torch.ops.aten.empty.memory_format:
            self.outline.append(
                (operation, [leaf for leaf in tree_leaves((args, kwargs)) if not torch.is_tensor(leaf)])
            )
            args, kwargs, out = tree_map_only(Tensor, Tensor.detach, (args, kwargs or {}, result))
            self.entries.append(Call(operation, args, kwargs, out))
        return result

    @cached_property
    def steps(self) -> list[Step]:
        return steps_for(self.entries)
