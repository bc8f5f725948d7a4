"""Whole plays, built from the single moves of `rules`: listing them, checking one, and ordering them.

`out` has room for `MAX_PLAYS` codes.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from gammon.engine.rules import (
    BAR,
    MOVE_BITS,
    OFF,
    destination,
    first_move_of,
    first_moves,
    kernel,
    movable,
    movable_after,
    occupied_after,
    opposed_by,
    slots_with,
    with_move,
)

_ABOVE_THREE = 3 * MOVE_BITS


@kernel
def distinct_plays(board: np.ndarray, die: int, other: int, out: np.ndarray) -> int:
    """Write one code for each position that the roll can reach, and return how many; 0 if it is blocked."""
    occupied, blocked = slots_with(board[0], 1), opposed_by(board, 2)
    if die == other:
        return _doubles(board[0], occupied, blocked, die, out)
    return _two_dice(board, occupied, blocked, max(die, other), min(die, other), out)


@kernel
def _two_dice(board: np.ndarray, occupied: int, blocked: int, high: int, low: int, out: np.ndarray) -> int:
    side, count = board[0], 0
    high_first, low_first = first_moves(side, occupied, blocked, high, low)
    blots, leapt = opposed_by(board, 1), 0
    for die, other, sources in ((high, low, high_first), (low, high, low_first)):
        while sources:
            source = trailing_zeros(sources)
            sources &= sources - 1
            target = destination(source, die)
            start = with_move(0, 0, source, target)
            seconds = movable_after(side, occupied, blocked, source, die, other)
            if not seconds:
                out[count] = start
                count += 1
            if die == low:
                seconds &= ~high_first  # these two moves have been listed in the other order
            while seconds:
                second = trailing_zeros(seconds)
                seconds &= seconds - 1
                end = destination(second, other)
                out[count] = with_move(start, 1, second, end)
                # Otherwise two plays coincide only if they bear off, or in effect leap one checker by both dice.
                if max(target, end) == OFF:
                    count += not _repeats(board, out, count)
                else:
                    leap = ((second == target) & ~blots >> target) << source | (end == source) << second
                    count += not leap & leapt
                    leapt |= leap
    return count


@kernel
def _repeats(board: np.ndarray, out: np.ndarray, count: int) -> bool:
    effect = _effect(board, out[count])
    for earlier in range(count):  # noqa: SIM110 (numba has no generator expressions)
        if _effect(board, out[earlier]) == effect:
            return True
    return False


@kernel
def _effect(board: np.ndarray, code: int) -> tuple[int, int]:
    """What two moves do: the slots left and reached, and a blot hit in passing (any other hit follows)."""
    source, target = first_move_of(code)
    second, end = first_move_of(code >> MOVE_BITS)
    if second == target or end == source:
        via, start, stop = (target, source, end) if second == target else (source, second, target)
        return start << 5 | stop, via if via < BAR and board[1, 23 - via] == 1 else -1
    return (1 << source) + (1 << second) << 10, (1 << target) + (1 << end)


@kernel
def _doubles(side: np.ndarray, occupied: int, blocked: int, die: int, out: np.ndarray) -> int:
    """Lengthen every play by one move, four times. Taking sources from the rear forwards gives each result once."""
    out[0] = occupied << _ABOVE_THREE  # an unfinished play carries the slots that it leaves occupied
    begin, end, moves = 0, 1, 0
    for made in range(4):
        count = end
        for index in range(begin, end):
            code, occupied = out[index] & (1 << _ABOVE_THREE) - 1, out[index] >> _ABOVE_THREE
            sources = movable(occupied, blocked, die)
            if made:
                sources &= (2 << first_move_of(code >> MOVE_BITS * (made - 1))[0]) - 1
            while sources:
                source = trailing_zeros(sources)
                sources &= sources - 1
                target = destination(source, die)
                out[count] = with_move(code, made, source, target)
                if made < 3:
                    out[count] |= occupied_after(side, occupied, code, source, target) << _ABOVE_THREE
                count += 1
        if count == end:
            break
        begin, end, moves = end, count, made + 1
    for index in range(begin, end):
        out[index - begin] = out[index] & (1 << MOVE_BITS * moves) - 1
    return end - begin if moves else 0


@kernel
def next_moves(board: np.ndarray, die: int, other: int, made: int, code: int) -> int:
    """The slots from which a legal play can go on after `code`, its first `made` moves, if it began with `die`."""
    if made == (4 if die == other else 2):
        return 0
    side, occupied, blocked = board[0], slots_with(board[0], 1), opposed_by(board, 2)
    if made == 0:
        return first_moves(side, occupied, blocked, die, other)[0]
    for move in range(made):
        source, target = first_move_of(code >> MOVE_BITS * move)
        occupied = occupied_after(side, occupied, code & (1 << MOVE_BITS * move) - 1, source, target)
    return movable(occupied, blocked, other)


@kernel
def is_blocked(board: np.ndarray, die: int, other: int) -> bool:
    occupied, blocked = slots_with(board[0], 1), opposed_by(board, 2)
    return not (movable(occupied, blocked, die) or movable(occupied, blocked, other))


@kernel
def is_legal(board: np.ndarray, die: int, other: int, code: int) -> bool:
    """Whether the code's moves, in their order, are a whole legal play. Any code may be asked about."""
    if code == 0:
        return is_blocked(board, die, other)
    return _follows(board, die, other, code) or _follows(board, other, die, code)


@kernel
def _follows(board: np.ndarray, die: int, other: int, code: int) -> bool:
    made = so_far = 0
    while so_far != code:
        source, target = first_move_of(code >> MOVE_BITS * made)
        if target != destination(source, other if made else die):
            return False
        if not next_moves(board, die, other, made, so_far) >> source & 1:
            return False
        so_far = with_move(so_far, made, source, target)
        made += 1
    return not next_moves(board, die, other, made, code)


@kernel
def first_action(board: np.ndarray, die: int, other: int) -> int:
    """The valid action that comes first when each is read as (source, destination, source, ...) and sorted."""
    firsts, others = first_moves(board[0], slots_with(board[0], 1), opposed_by(board, 2), die, other)
    lowest = (firsts | others) & -(firsts | others)
    one = _lowest(board, die, other, firsts & lowest)
    two = _lowest(board, other, die, others & lowest) if die != other else 0
    if one == 0 or two == 0:
        return one | two
    for bit in range(5, 2 * MOVE_BITS, 5):
        if one >> bit & 31 != two >> bit & 31:
            return one if one >> bit & 31 < two >> bit & 31 else two
    return one


@kernel
def _lowest(board: np.ndarray, die: int, other: int, sources: int) -> int:
    """The play that begins with `die` from one of `sources`, and takes the lowest source at every move."""
    code = made = 0
    while sources:
        source = trailing_zeros(sources)
        code = with_move(code, made, source, destination(source, other if made else die))
        made += 1
        sources = next_moves(board, die, other, made, code)
    return code


@kernel
def random_play(board: np.ndarray, die: int, other: int, luck: float, out: np.ndarray) -> int:
    """The play that `luck`, uniform in [0, 1), picks among the distinct results."""
    count = distinct_plays(board, die, other, out)
    return out[int(luck * count)] if count else 0
