"""Train a setup from a form, and watch its curve grow over the recorded runs. It needs a running kernel."""

import base64
import io
import threading
import time
from dataclasses import dataclass, field
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.figure import Figure

from gammon.display import curves, page
from gammon.display.replay import replay_attempts
from gammon.display.widgets.controls import button, paragraph, row
from gammon.display.widgets.setup_form import SetupForm, papermill_command
from gammon.experiments.run import Run
from gammon.experiments.setup import Setup
from gammon.experiments.store import recorded_runs
from gammon.experiments.training import train

MAX_SEED = 999
DRAWING_SHARE = 0.1  # of the time, at most; the rest is left to training


@dataclass
class Curve:
    """A run as it grows."""

    label: str
    setup: Setup
    seed: int
    episodes: list[dict[str, Any]] = field(default_factory=list)

    def so_far(self) -> Run:
        return Run(self.setup, self.seed, pd.DataFrame(self.episodes[:]), pd.DataFrame(), pd.DataFrame(), {})


class Workbench(widgets.VBox):
    """Starts from the named setup, cut to `steps`. `runs` holds every `Run` trained here, stopped ones included."""

    def __init__(self, setup: str = "setup-2", steps: int = 10_000, seed: int = 0) -> None:
        self.runs: list[Run] = []
        self._curves: list[Curve] = []
        self._stopping, self._drawing = threading.Event(), threading.Lock()
        self._thread: threading.Thread | None = None
        self._busy, self._next_drawing = False, 0.0
        self.form = SetupForm(setup, steps, self._check)
        self.seed = widgets.BoundedIntText(seed, max=MAX_SEED, description="Seed", layout={"width": "12em"})
        self.train = button("Train", self._start, style="primary")
        self.stop = button("Stop", self._stopping.set)
        self.clear = button("Clear", self._clear)
        self.whole = widgets.Checkbox(description="Show the recorded runs to their end", indent=False)
        self.command, self.status, self.plot, self.result = (widgets.HTML() for _ in range(4))
        controls = row(self.train, self.stop, self.clear, self.seed, self.whole)
        training = widgets.VBox([self.form, self.command, controls, self.status, self.plot])
        super().__init__([training.add_class("gammon-training"), self.result])
        self.add_class("gammon-workbench")
        self.seed.observe(lambda _: self._check(), "value")
        self.whole.observe(lambda _: self._draw(), "value")
        self.form.choice.observe(lambda _: self._load_recorded(), "value")
        self._check()
        self._load_recorded()

    def wait(self) -> None:
        """Return when the training in progress has ended."""
        if self._thread:
            self._thread.join()

    def _check(self) -> None:
        """Show the form's command, or what is wrong with the form, and offer only the buttons that would work."""
        try:
            setup = self.form.read()
            self.command.value = _code(papermill_command(self.form.base, setup, self.seed.value))
        except ValueError as error:
            setup, self.command.value = None, paragraph(error, problem=True)
        self.train.disabled = self._busy or setup is None
        self.stop.disabled, self.clear.disabled = not self._busy, self._busy

    def _load_recorded(self) -> None:
        self._recorded = recorded_runs(self.form.base)
        self._draw()

    def _clear(self) -> None:
        self._curves, self.status.value, self.result.value = [], "", ""
        self._draw()

    def _start(self) -> None:
        if self._busy:  # a double click arrives before the button is disabled
            return
        work = self.form.base, self.form.read(), self.seed.value
        self._busy, self.status.value, self.result.value = True, paragraph("Starting."), ""
        self._stopping.clear()
        self._check()
        # A thread of its own leaves the kernel free to hear the stop button.
        self._thread = threading.Thread(target=self._train, args=work, daemon=True)
        self._thread.start()

    def _train(self, base: Setup, setup: Setup, seed: int) -> None:
        curve = Curve(f"{len(self._curves) + 1}. {setup.name}, seed {seed}", setup, seed)
        self._curves.append(curve)
        try:
            run = train(setup, seed, on_episode=lambda episode: self._add(curve, episode), progress=False)
            self.runs.append(run)
            self._draw()
            steps = run.record["steps"]
            command = papermill_command(base, setup.replace(steps=steps), seed)
            self.result.value = (
                f"{paragraph('To repeat this run:', strong=True)}{_code(command)}"
                f"{paragraph('Its attempts with the noise off:', strong=True)}{replay_attempts(run).data}"
            )
            ending = "Finished" if steps == setup.steps else "Stopped"
            report = paragraph(f"{ending} after {len(run.episodes):,} episodes and {steps:,} steps.", live=True)
        except Exception as error:  # nobody would see a thread's traceback
            report = paragraph(f"Training failed: {type(error).__name__}: {error}", problem=True)
        self._busy, self.status.value = False, report
        self._check()

    def _add(self, curve: Curve, episode: dict[str, Any]) -> bool:
        curve.episodes.append(episode)
        if (began := time.monotonic()) >= self._next_drawing:
            self.status.value = paragraph(f"Training: {len(curve.episodes):,} episodes so far.", live=True)
            self._draw()
            self._next_drawing = began + (time.monotonic() - began) / DRAWING_SHARE
        return self._stopping.is_set()

    def _draw(self) -> None:
        with self._drawing:
            own = {curve.label: curve.so_far() for curve in self._curves if curve.episodes}
            name, png = self.form.base.name, io.BytesIO()
            overlay(own, self._recorded, self.whole.value).savefig(png, format="png", dpi=100)
            listed = "".join(f"{label}, {len(run.episodes):,} episodes; " for label, run in own.items())
            alt = f"Learning curves: {listed}{len(self._recorded)} recorded runs of {name}."
            source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
            self.plot.value = f'<img src="{source}" alt="{escape(alt)}" style="max-width:100%">'


def overlay(own: dict[str, Run], recorded: list[Run], whole: bool) -> Figure:
    """Your runs over the recorded ones, which are cut to twice the length of your longest unless `whole`."""
    lengths = [int(run.episodes.steps.sum()) for run in own.values()]
    until = max([2 * length for length in lengths] + [run.setup.steps for run in recorded if whole or not own] + [1])
    groups = {f"Recorded seeds ({len(recorded)})": recorded} | {label: [run] for label, run in own.items()}
    fig = Figure(figsize=(9, 3.4))  # not pyplot's, which belongs to the notebook's thread
    for ax, measure in zip(fig.subplots(1, 2), ("reward", "valid_plays"), strict=True):
        curves.draw(ax, groups, measure, until)
    if own or recorded:
        fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return fig


def _code(command: str) -> str:
    """A command that one click selects."""
    return f'<code class="{page.NO_MATHS}" style="user-select:all;white-space:pre-wrap">{escape(command)}</code>'
