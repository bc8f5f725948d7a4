"""Finding runs, and training the ones that are missing."""

import hashlib
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter

from gammon.experiments.learners import AgentFactory
from gammon.experiments.parallel import train_many
from gammon.experiments.run import Run
from gammon.experiments.setup import Reward, Setup
from gammon.experiments.training import Seed
from gammon.files import DATA, runs_folder

RECORDED = DATA / "runs"
#: Holds the `SOURCE` that `make record` last found the recorded runs to agree with.
STAMP = RECORDED / "source.txt"
MAX_SEEDS = 10_000
_PACKAGE = Path(__file__).parents[1]
_DECISIVE = (
    "engine/*.py envs/*.py speed/*.py "
    "agents/baselines.py agents/ddpg/*.py "
    "experiments/evaluation.py experiments/learners.py experiments/setup.py experiments/training.py"
)


def _digest(patterns: str) -> str:
    files = [path for pattern in patterns.split() for path in sorted(_PACKAGE.glob(pattern), key=Path.as_posix)]
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in files)).hexdigest()[:12]


#: A digest of the code that decides a run, as it was when it was imported.
SOURCE = _digest(_DECISIVE)
_WITH_PLAYERS = _digest(f"{_DECISIVE} agents/**/*.py agents/trained/* board/*.py")


def runs(
    setup: Setup,
    seeds: Iterable[int] = range(5),
    *,
    retrain: bool = False,
    folder: str | Path | None = None,
    reward: Reward | None = None,
    agent: AgentFactory | None = None,
    jobs: int = -1,
    progress: bool = True,
) -> list[Run]:
    """One run for each seed, in the order given: loaded if it is stored, otherwise trained in parallel and stored.

    Runs are looked for in `data/`, then in `folder` (`runs/` by default), and only if today's code made them.
    `retrain` looks nowhere. With your own `reward` or `agent`, nothing is loaded or stored. `jobs` is joblib's
    `n_jobs`; inside `joblib.parallel_config(backend="dask")` the seeds go to that cluster.
    """
    if not isinstance(setup, Setup):
        raise TypeError(f"setup must be a Setup, such as gammon.SETUPS['setup-6'], not {setup!r:.60}")
    if not isinstance(seeds, Iterable) or len(seeds := list(islice(seeds, MAX_SEEDS + 1))) > MAX_SEEDS:
        raise ValueError(f"seeds must be a list or range of at most {MAX_SEEDS:,} seeds, such as range(5)")
    seeds = TypeAdapter(list[Seed], config={"title": "seeds"}).validate_python(seeds)
    cache, custom = own_store(folder), reward is not None or agent is not None
    found: dict[int, Run] = {}
    if not (retrain or custom):
        found |= stored_runs(RECORDED, setup, seeds) if recorded_is_current() else {}
        found |= stored_runs(cache, setup, set(seeds) - set(found))
    missing = [(setup, seed) for seed in dict.fromkeys(seeds) if seed not in found]
    if missing and not custom:
        folder_of(cache, setup).mkdir(parents=True, exist_ok=True)  # a read-only place must fail before the work
    for run in train_many(missing, jobs, progress, reward=reward, agent=agent):
        if not custom:
            run.save(folder_of(cache, setup) / f"seed-{run.seed}")
        found[run.seed] = run
    return [found[seed] for seed in seeds]


def recorded_runs(setup: Setup) -> list[Run]:
    """The runs of exactly this setup that `data/` holds, in seed order. It never trains."""
    return list(stored_runs(RECORDED, setup).values())


def recorded_is_current() -> bool:
    """False once the engine, environments or learners have been edited since `data/` was checked against them."""
    return STAMP.exists() and STAMP.read_text(encoding="utf-8").strip() == SOURCE


def own_store(folder: str | Path | None = None) -> Path:
    """Where a reader's runs go. Each version of the code has its own folder, so old curves never pass for new."""
    return Path(folder or runs_folder()).expanduser() / f"source-{_WITH_PLAYERS}"


def folder_of(store: Path, setup: Setup) -> Path:
    """A setup's folder in a store. Only the key finds it; the name is there for people."""
    label = re.sub(r"[^a-z0-9]+", "-", setup.name.lower()).strip("-")[:40]
    return next(iter(sorted(store.glob(f"*-{setup.key}"))), store / f"{label or 'setup'}-{setup.key}")


def stored_runs(store: Path, setup: Setup, seeds: Iterable[int] | None = None) -> dict[int, Run]:
    """A setup's finished runs in one store, by seed."""
    folders = {int(path.parent.name[5:]): path.parent for path in store.glob(f"*-{setup.key}/seed-*[0-9]/run.json")}
    found = {}
    for seed in sorted(folders if seeds is None else folders.keys() & set(seeds)):
        found[seed] = run = Run.load(folders[seed], "recorded" if store == RECORDED else "cached")
        if run.setup.changes(setup) or run.seed != seed:
            raise ValueError(f"{folders[seed]} holds a run of another setup or seed: {run.setup.changes(setup)}")
        run.setup = setup
    return found
