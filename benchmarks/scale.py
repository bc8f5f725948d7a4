"""What is measured by the clock or in memory: starting up, two cores, long runs and a full replay buffer."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import psutil

import gammon
from benchmarks.timing import alternately, rate, row
from gammon.agents.ddpg.replay import ReplayBuffer

FIRST_STEP = (
    "import gymnasium, gammon; e = gymnasium.make('gammon/Discretized-v0'); e.reset(); e.step(e.action_space.sample())"
)
SETUP = gammon.SETUPS["setup-2"].replace(steps=10_000)


def start_up(**environment: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_STEP], env=os.environ | environment, check=True)
    return time.perf_counter() - began


def seeds_a_minute(jobs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        arguments = {"folder": folder, "jobs": jobs, "progress": False}
        return 60 * rate(lambda: len(gammon.runs(SETUP, range(10, 14), **arguments)), time.perf_counter)


def steps_a_second(steps: int) -> float:
    return rate(lambda: gammon.train(SETUP.replace(steps=steps), 10, progress=False).record["steps"])


def full_buffer() -> float:
    """Gigabytes for a million steps that all bring a new observation."""
    space, before = gammon.SETUPS["setup-6-observed"].make_env().observation_space, psutil.Process().memory_info().rss
    buffer, state = ReplayBuffer(10**6, space, 4), np.ones(space.shape, np.float32)
    for step in range(10**6):
        following = state.copy()
        following[0] = step
        buffer.add(state, state[:4], 0.0, following, False)
        state = following
    return (psutil.Process().memory_info().rss - before) / 1e9


def measure() -> list[dict]:
    with tempfile.TemporaryDirectory() as cache:
        cold, [warm] = start_up(NUMBA_CACHE_DIR=cache), alternately(partial(start_up, NUMBA_CACHE_DIR=cache))
    # The warm-up starts the workers, which later calls reuse.
    parallel = alternately(partial(seeds_a_minute, 2), partial(seeds_a_minute, 1))
    lengths = steps_a_second(10 * SETUP.steps), steps_a_second(SETUP.steps)
    return [
        row("Import and first step", "numba's cache warm", "seconds", warm, 2, "the limit", None),
        row("Import and first step", "numba's cache cold", "seconds", cold, 30, "the limit", None),
        row("A full replay buffer", "a million distinct steps", "GB", full_buffer(), 1.5, "the limit", None),
        row("Four seeds on two cores", f"{SETUP.steps:,} steps each", "seeds a minute", *parallel, "one core", 1.8),
        row("A run ten times as long", f"{10 * SETUP.steps:,} steps", "steps", *lengths, "the short run", None),
    ]
