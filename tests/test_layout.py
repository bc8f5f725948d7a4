"""Rules about the whole package."""

import ast
import os
from pathlib import Path

import gammon
from gammon.speed.stale import forget_stale_kernels

PACKAGE = Path(gammon.__file__).parent
LAYERS = ("files", "machine", "speed", "engine", "board", "envs", "agents", "experiments", "display", "registration")


def test_imports_point_one_way():
    upward = set()
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("gammon"):
                layer = [*node.module.split("."), node.names[0].name][1]
                upward |= {(path.name, layer)} if LAYERS.index(layer) > LAYERS.index(own) else set()
    assert upward == {("position.py", "board")}  # its picture in Jupyter


def test_an_edit_of_one_kernel_outdates_the_compiled_code_of_all(tmp_path):
    files = {"plain.py": 40, "newer.nbi": 30, "rules.py": 20, "older.nbi": 10}
    for name, time in files.items():
        (tmp_path / name).write_text("@kernel\ndef movable(): ..." * (name == "rules.py"), encoding="utf-8")
        os.utime(tmp_path / name, (time, time))
    forget_stale_kernels(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == files.keys() - {"older.nbi"}
