"""A play, a roll, and the checks that stand between a user's values and the compiled rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import index
from typing import Any

import numpy as np

from gammon.engine.rules import BAR, MOVE_BITS, OFF

Move = tuple[int, int]
Dice = tuple[int, int]
HITS_SHIFT = 4 * MOVE_BITS  # above a code's moves, one bit a move may say that it hits

#: The 21 distinct rolls, larger die first.
ROLLS: tuple[Dice, ...] = tuple((high, low) for high in range(1, 7) for low in range(1, high + 1))
#: How likely each of them is.
CHANCE = {(high, low): (1 if high == low else 2) / 36 for high, low in ROLLS}


class IllegalPlay(ValueError):
    """A play that the rules forbid. The message names the rule."""


def checked_dice(dice: Iterable[int]) -> Dice:
    try:
        die, other = dice
        if 1 <= index(die) <= 6 and 1 <= index(other) <= 6 and die is not True and other is not True:
            return index(die), index(other)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"dice must be two whole numbers from 1 to 6, such as (5, 2), not {dice!r}")


def slot_name(slot: int) -> str:
    return {BAR: "bar", OFF: "off"}.get(slot, str(slot + 1))


class Play:
    """One turn's moves, in order, as (source, destination) pairs: points 0 to 23, 24 the bar, 25 off.

    Any moves may be given; `Position.is_legal` judges them. `str` gives standard notation, which counts the points
    from 1. A play that a position made also knows which of its moves hit, and prints them with a star.
    """

    __slots__ = ("_legal_in", "_packed")
    _packed: int | tuple[Move, ...]  # a code with its hits, if the moves fit in one
    _legal_in: bytes | None  # the position that offered this play, and so need not check it again

    def __init__(self, moves: Iterable[Sequence[int]] = ()) -> None:
        try:
            pairs = tuple((index(source), index(target)) for source, target in moves)
        except (TypeError, ValueError):
            raise ValueError(f"moves must be (source, destination) pairs of whole numbers, not {moves!r}") from None
        self._legal_in = None
        fits = len(pairs) <= 4 and all(0 <= s <= BAR and 0 <= t <= OFF and s != t for s, t in pairs)
        self._packed = sum((s | t << 5) << MOVE_BITS * i for i, (s, t) in enumerate(pairs)) if fits else pairs

    @property
    def moves(self) -> tuple[Move, ...]:
        """The (source, destination) pairs."""
        if isinstance(self._packed, tuple):
            return self._packed
        packed = (self._packed >> shift & 1023 for shift in range(0, HITS_SHIFT, MOVE_BITS))
        return tuple((move & 31, move >> 5) for move in packed if move)

    @property
    def hits(self) -> tuple[int, ...]:
        """The indices of the moves that are known to hit."""
        marks = self._packed >> HITS_SHIFT if isinstance(self._packed, int) else 0
        return tuple(move for move in range(4) if marks >> move & 1)

    @property
    def code(self) -> int | None:
        """The moves as the kernels take them, or None if no code can hold them."""
        return self._packed & (1 << HITS_SHIFT) - 1 if isinstance(self._packed, int) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Play) and self.moves == other.moves

    def __hash__(self) -> int:
        return hash(self.moves)

    def __repr__(self) -> str:
        return f"Play({self.moves})"

    def __str__(self) -> str:
        paths: list[list[int]] = []
        hit = {self.moves[move][1] for move in self.hits}
        for source, target in self.moves:
            path = next((path for path in paths if path[-1] == source), None)
            if path is None:
                paths.append([source, target])
            elif source in hit:
                path.append(target)
            else:
                path[-1] = target
        words = []
        for route, times in Counter(sorted(map(tuple, paths), key=lambda route: -route[0])).items():
            names = [slot_name(slot) + "*" * (slot in hit) for slot in route[1:]]
            hit -= set(route[1:])
            words.append("/".join([slot_name(route[0]), *names]) + (f"({times})" if times > 1 else ""))
        return " ".join(words) or "pass"


def play_from_code(code: int, legal_in: bytes | None = None) -> Play:
    """The play that a kernel's code stands for."""
    play = object.__new__(Play)
    play._packed, play._legal_in = code, legal_in
    return play


class Plays(Sequence[Play]):
    """The legal plays of a roll. It reads like a tuple, but makes each play only when it is asked for."""

    __slots__ = ("_codes", "_legal_in")

    def __init__(self, codes: np.ndarray, legal_in: bytes) -> None:
        self._codes, self._legal_in = codes, legal_in

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return Plays(self._codes[which], self._legal_in)
        return play_from_code(self._codes.item(which), self._legal_in)

    def __iter__(self) -> Iterator[Play]:
        return map(play_from_code, self._codes.tolist(), repeat(self._legal_in))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plays | tuple | list) and [*self] == [*other]

    def __repr__(self) -> str:
        return f"Plays({', '.join(map(str, self))})"
