"""Training many runs at once, through joblib."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from typing import Any

import joblib
import psutil
from tqdm import tqdm

from gammon.agents.ddpg.replay import buffer_bytes
from gammon.experiments.run import Run
from gammon.experiments.setup import Setup
from gammon.experiments.training import train
from gammon.machine import free_bytes


def train_many(work: Sequence[tuple[Setup, int]], jobs: int, progress: bool, **arguments: Any) -> Iterator[Run]:
    """Train (setup, seed) pairs in parallel, no more at once than fit in memory, and yield each as it finishes."""
    if len(work) <= 1:
        yield from (train(*pair, progress=progress, **arguments) for pair in work)
        return
    largest = max(_memory(setup) for setup in {setup for setup, _ in work})
    jobs = max(1, min(len(work), joblib.effective_n_jobs(jobs), free_bytes() // largest))
    watch = {"initializer": _end_with, "initargs": (os.getpid(),)}
    parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1, **watch)
    finished = parallel(joblib.delayed(_train_to_send)(*pair, **arguments) for pair in work)
    try:
        yield from tqdm(finished, total=len(work), unit=" runs", leave=False, disable=not progress)
    except BrokenExecutor as error:
        raise RuntimeError("a training worker died; finished runs are kept, so the same call resumes") from error


def _memory(setup: Setup) -> int:
    space: Any = setup.make_env().observation_space
    return buffer_bytes(min(setup.steps, setup.buffer_size), space) + 500_000_000  # and torch itself


def _train_to_send(setup: Setup, seed: int, **arguments: Any) -> Run:
    run = train(setup, seed, progress=False, **arguments)
    return run if run.weights is None else replace(run)  # the copy leaves the agent and its replay buffer behind


def _end_with(parent: int) -> None:
    """Watch for the end of a worker's parent. After `kill -9` nobody would collect its run, or tell it to stop."""

    def watch() -> None:
        while parent in (process.pid for process in psutil.Process().parents()):
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
