import base64
import html
import re
import shlex

import pandas as pd
import pytest
from papermill.cli import _resolve_type, papermill

import gammon
from gammon.display.parameters import convert
from gammon.display.widgets import controls
from gammon.display.widgets.setup_form import SetupForm, papermill_command
from gammon.display.widgets.workbench import Curve, Workbench, overlay

HOSTILE = "<script>$x$ '../\" ; `id` --help"


def setup_of(command):
    """The setup and number of seeds that papermill's own parser finds in a command."""
    options = papermill.make_context("papermill", shlex.split(command)[1:]).params
    given = {name: _resolve_type(value) for name, value in options["parameters"]} | dict(options["parameters_raw"])
    base, seeds = gammon.SETUPS[given.pop("setup")], given.pop("seeds")
    fields = gammon.Setup.model_fields
    return base.replace(**{name: convert(value, fields[name].annotation) for name, value in given.items()}), seeds


@pytest.fixture
def bench():
    bench = Workbench("setup-2", steps=40)
    for field, typed in {"hidden": "8, 8", "episode_steps": "10", "evaluation_episodes": "1"}.items():
        bench.form.fields[field].value = typed
    return bench


def test_the_form_holds_every_field_of_every_setup():
    form = SetupForm("Setup 2", 500, on_change=lambda: None)
    for name, setup in gammon.SETUPS.items():
        form.choice.value = name
        assert form.read() == setup.replace(steps=500)


@pytest.mark.parametrize("label", [HOSTILE, "1e5", "-x"])
def test_the_command_means_the_setup(label):
    base = gammon.SETUPS["setup-6"]
    changed = base.replace(
        name=label, hidden=(8, 9), strides=(2,), fixed_dice=False, coefficient=-1e-5, dice_seed=2**62 + 1
    )
    assert setup_of(papermill_command(base, changed, seed=2)) == (changed, 3)


@pytest.mark.parametrize(("field", "value"), [("gamma", "2"), ("steps", ""), ("hidden", "8"), ("clip_sum", True)])
def test_an_impossible_field_is_named_and_stops_training(bench, field, value):
    before, bench.form.fields[field].value = bench.form.fields[field].value, value
    assert bench.train.disabled and re.search(f'role="alert".*>{field} ', bench.command.value)
    bench.form.fields[field].value = before
    assert not bench.train.disabled


def test_a_stopped_run_is_kept_and_its_command_repeats_it(bench, monkeypatch):
    def stop_at_the_second_episode(setup, seed, on_episode, progress):
        def watch(episode):
            if bench._curves[-1].episodes:
                bench.stop.click()
            return on_episode(episode)

        return gammon.train(setup, seed, on_episode=watch, progress=progress)

    monkeypatch.setattr("gammon.display.widgets.workbench.train", stop_at_the_second_episode)
    bench.form.fields["name"].value = HOSTILE
    bench.train.click()
    bench.wait()
    assert "Stopped after 2 episodes and 20 steps" in bench.status.value
    assert "<script" not in bench.command.value + bench.result.value + bench.plot.value
    setup, _ = setup_of(html.unescape(re.search("<code.*?>(.*?)</code>", bench.result.value)[1]))
    pd.testing.assert_frame_equal(gammon.train(setup, 0, progress=False).episodes, bench.runs[0].episodes)


def test_a_failure_is_shown_and_the_bench_recovers(bench, monkeypatch):
    def fail(*_, **__):
        raise FloatingPointError("the loss is nan")

    monkeypatch.setattr("gammon.display.widgets.workbench.train", fail)
    bench.train.click()
    bench.wait()
    assert "the loss is nan" in bench.status.value
    assert bench.stop.disabled and not bench.train.disabled


def test_the_overlay_draws_every_recorded_run_under_yours():
    recorded = gammon.recorded_runs(gammon.SETUPS["setup-2"])
    episodes = [{"steps": 64, "reward": reward, "valid_plays": 0} for reward in (-1.0, 0.5)]
    own = Curve("mine", gammon.SETUPS["setup-2"], 0, episodes).so_far()
    *seeds, _mean, _, mine = overlay({"mine": own}, recorded, whole=False).axes[0].lines
    assert mine.get_xydata().tolist() == [[64, -1.0], [128, 0.5]]
    assert [line.get_ydata().tolist() for line in seeds] == [run.episodes.reward[:4].tolist() for run in recorded] != []


def test_the_built_book_gets_a_screenshot_and_no_widget(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setenv("GAMMON_FIGURES", str(tmp_path))
    monkeypatch.setattr(controls, "display", shown.append)
    controls.show_live(lambda: pytest.fail("a widget was made"), {"playing": "A hint."})
    [figure] = shown
    assert base64.b64decode(re.search('base64,(.*?)"', figure.data)[1]).startswith(b"\x89PNG")
