"""A form with a widget for each field of `Setup`, and the command that trains what it says."""

import shlex
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import ipywidgets as widgets
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from gammon.agents.ddpg import DDPGConfig
from gammon.display.parameters import convert
from gammon.display.widgets.controls import dropdown
from gammon.experiments.catalogue import SETUPS
from gammon.experiments.setup import Setup


class SetupForm(widgets.VBox):
    """Choosing a named setup fills in the fields, apart from `steps`. `on_change` is called after every edit."""

    def __init__(self, name: str, steps: int, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.choice = dropdown("Setup", SETUPS, SETUPS[name].name)
        self.fields = {field: _widget(field, info) for field, info in Setup.model_fields.items()}
        learner = [self.fields[field] for field in DDPGConfig.model_fields]
        task = [widget for widget in self.fields.values() if widget not in learner]
        layout = {"grid_template_columns": "repeat(auto-fill, minmax(19em, 1fr))"}
        tabs = widgets.Tab(
            [widgets.GridBox(group, layout=layout) for group in (task, learner)], titles=["Task", "Learner"]
        )
        super().__init__([self.choice, tabs])
        self.fields["steps"].value = str(steps)
        self._fill()
        self.choice.observe(lambda _: self._fill(), "value")
        for widget in (self.choice, *self.fields.values()):
            widget.observe(self._edited, "value")

    @property
    def base(self) -> Setup:
        """The named setup that the form started from."""
        return SETUPS[self.choice.value]

    def read(self) -> Setup:
        """The setup in the form. A `ValueError` names the field at fault."""
        values = {}
        for field, info in Setup.model_fields.items():
            try:
                values[field] = convert(self.fields[field].value, info.rebuild_annotation())
            except ValueError as error:
                raise ValueError(f"{field} cannot be {self.fields[field].value!r:.60}: {error}") from None
        try:
            return Setup(**values)
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    def _edited(self, _change: object) -> None:
        if not self._filling:
            self._on_change()

    def _fill(self) -> None:
        self._filling = True
        for field, value in self.base.model_dump(exclude={"steps"}).items():
            self.fields[field].value = _typed(value) if isinstance(self.fields[field], widgets.Text) else value
        self._filling = False


def papermill_command(base: Setup, setup: Setup, seed: int) -> str:
    """A shell command that trains `setup`, given as changes to a named one, with the seeds from 0 to `seed`."""
    changes = setup.changes(base) | ({} if setup.name == base.name else {"name": setup.name})
    words = ["papermill", "book/setup.ipynb", "out.ipynb"]
    for field, value in ({"setup": base.name, "seeds": seed + 1} | changes).items():
        words += ["-r" if field == "name" else "-p", field, _typed(value)]  # -r: a label such as 1e5 stays text
    return shlex.join(words)


def _widget(field: str, info: FieldInfo) -> widgets.ValueWidget:
    """Numbers get text boxes, because a number box cannot take `1e5` and silently clips what is out of range."""
    look = {"description": field, "tooltip": info.description, "layout": {"width": "auto"}}
    look["style"] = {"description_width": "10.5em"}
    if info.annotation is bool:
        return widgets.Checkbox(**look)
    if get_origin(info.annotation) is Literal:
        return widgets.Dropdown(options=get_args(info.annotation), **look)
    return widgets.Text(**look)


def _typed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
