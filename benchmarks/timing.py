"""How everything is timed, and what a row of results.csv holds."""

import time
from collections.abc import Callable
from statistics import median

ROUNDS = 9


def rate(work: Callable[[], float], clock: Callable[[], float] = time.process_time) -> float:
    """What `work` counts, per second of the clock."""
    began = clock()
    return work() / (clock() - began)


def alternately(*measures: Callable[[], float]) -> list[float]:
    """Each one's median after a warm-up, taken in turn so that a noisy machine treats them alike."""
    measured = [[measure() for measure in measures] for _ in range(1 + ROUNDS)][1:]
    return [median(values) for values in zip(*measured, strict=True)]


def side_by_side(*works: Callable[[], float]) -> list[float]:
    return alternately(*(lambda work=work: rate(work) for work in works))


def row(interface: str, size: str, unit: str, ours: float, peer: float, peer_name: str, target: float | None) -> dict:
    """`target` is the least ratio of ours to the peer's rate, if there is one."""
    return dict(locals())
