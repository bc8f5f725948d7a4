"""book/workbench.ipynb in a real JupyterLab. With GAMMON_SCREENSHOTS=1 these tests retake the book's screenshots."""

import io
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from PIL import Image, ImageOps

from gammon.files import CHECKOUT, write_whole


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """The address and token of a JupyterLab on loopback, with settings of its own and a copy of the notebook."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    shutil.copy(CHECKOUT / "book" / "workbench.ipynb", home)
    settings = {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for name, values in settings.items():
        write_whole(home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings", json.dumps(values))
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_DATA_DIR": "data",
        "IPYTHONDIR": "ipython",
        "GAMMON_RUNS": "runs",
    }
    environment = os.environ | {name: str(home / folder) for name, folder in folders.items()}
    environment |= {"JUPYTER_TOKEN": token, "JUPYTER_PREFER_ENV_PATH": "1", "GAMMON_FIGURES": ""}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--LanguageServerManager.autodetect=False"]
    log = home / "server.log"
    with log.open("wb") as output:
        process = psutil.Popen(command, cwd=home, env=environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + 180
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/", log.read_text(encoding="utf-8"))):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
            time.sleep(0.2)
        yield found[0], token
    finally:
        with suppress(psutil.NoSuchProcess):
            for started in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    started.kill()
        process.wait()


@pytest.fixture(scope="module")
def lab(server, open_page):
    """The workbench with every cell run."""
    address, token = server
    page, _ = open_page(address, width=1400, height=1500)
    page.goto(f"{address}lab/tree/workbench.ipynb?token={token}")
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.connectionStatus === 'connected' && {kernel}.status === 'idle'")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    assert not errors.all_inner_texts()
    yield page
    assert not errors.all_inner_texts()


def photograph(part, name):
    if os.environ.get("GAMMON_SCREENSHOTS"):
        picture, small = Image.open(io.BytesIO(part.screenshot())).convert("RGB"), io.BytesIO()
        picture = picture.crop(ImageOps.invert(picture).getbbox())  # without its white margins
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png")
        write_whole(CHECKOUT / "book" / "screenshots" / f"{name}.png", small.getvalue())


def test_change_a_setup_train_stop_and_see_the_overlay(lab, expect):
    bench = lab.locator(".gammon-workbench")
    train, stop = (bench.get_by_role("button", name=name, exact=True) for name in ("Train", "Stop"))
    bench.get_by_label("Setup", exact=True).select_option("setup-2")
    expect(bench.locator("code")).to_contain_text("-p setup setup-2")
    bench.get_by_label("steps", exact=True).fill("many")
    expect(bench.get_by_role("alert")).to_contain_text("steps cannot be 'many'")
    expect(train).to_be_disabled()
    bench.get_by_label("steps", exact=True).fill("2e5")
    bench.get_by_label("name", exact=True).fill("short memory")
    bench.get_by_role("tab", name="Learner").click()
    bench.get_by_label("gamma", exact=True).fill("0.5")
    expect(bench.locator("code")).to_contain_text("-p gamma 0.5 -p steps 200000 -r name 'short memory'")

    train.click()
    enough = r"\d{3,}" if os.environ.get("GAMMON_SCREENSHOTS") else r"([2-9]|\d\d+)"
    expect(bench.get_by_role("status")).to_contain_text(re.compile(rf"Training: {enough} episodes"))
    stop.click()
    expect(bench.get_by_role("status")).to_contain_text("Stopped")
    episodes, steps = re.search(
        r"([\d,]+) episodes and ([\d,]+) steps", bench.get_by_role("status").inner_text()
    ).groups()
    assert 0 < int(steps.replace(",", "")) < 200_000
    expect(bench.locator("code").last).to_contain_text(f"-p steps {steps.replace(',', '')} ")
    overlay = bench.get_by_role("img", name=re.compile(f"short memory.* {episodes} episodes.*recorded runs of setup-2"))
    expect(overlay).to_be_visible()
    assert overlay.evaluate("image => image.decode().then(() => image.naturalWidth)") > 300
    photograph(bench.locator(".gammon-training"), "workbench")

    replay = bench.locator(".gammon-replay")
    expect(replay.locator("figcaption")).to_contain_text("the target (blue)")
    replay.get_by_role("button", name="Next").click()
    expect(replay.locator("figcaption")).to_contain_text(re.compile(r"\b64 of 64|^Steps? (?!1\b)"))
    photograph(replay, "attempts")


def test_the_keyboard_lifts_a_checker(lab, expect):
    table = lab.locator(".gammon-playing")
    table.locator("[data-place][tabindex='0']").first.press("Tab")
    expect(table.locator("[data-place]:focus")).to_have_count(1)
    lab.keyboard.press("Space")
    expect(table).to_contain_text("Click where the checker goes")
    table.get_by_role("button", name="Undo").click()
    expect(table).to_contain_text("Click a checker")


def test_play_by_clicking_with_a_hint(lab, expect):
    table = lab.locator(".gammon-playing")

    def place(name):
        return table.get_by_role("button", name=name, exact=True)

    place("Hint").click()
    hint = table.locator("tbody tr").first.locator("td").first.inner_text()
    photograph(table, "playing")
    table.get_by_label("Opponent").select_option("td-gammon-0")
    expect(table).to_contain_text(re.compile(r"Pips: you 167, td-gammon-0 \d+"))
    place("12").click()
    expect(table.get_by_role("alert")).to_contain_text(re.compile("no checker can move", re.IGNORECASE))

    for move in hint.split():
        source, target = move.rstrip("*").split("/")
        place(source).click()
        expect(table).to_contain_text("Click where the checker goes")
        place(target).click()
        expect(table).not_to_contain_text("Click where the checker goes")
    place("End turn").click()
    expect(table).to_contain_text(f"You played {hint}. td-gammon-0 rolled")
