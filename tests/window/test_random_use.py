"""Seeded random use, without waiting for the worker: no crash, no hang, no stale frame."""

import os
import random

import numpy as np
from PySide6.QtCore import Qt

from nsica.scenes import PRESETS
from nsica_gui.timeline.registry import PANELS
from tests.window.driving import control, drag, press, type_setting

ACTIONS = int(os.environ.get("NSICA_RANDOM_ACTIONS", 100))
KEYS = ["Space", "Left", "Right", "Home", "End", "Ctrl+R", "F", "K", "+", "-", "0", "Esc"]
SCENES = [
    PRESETS[name].model_copy(update={"seconds": 1.9, "rate": 4000})
    for name in ("paper", "three", "spare", "crowd")
]
VALUES = {
    "n_sources": ["1", "2", "5", "auto"],
    "frame_seconds": ["0.1", "0.3", "10"],
    "forgetting": ["0", "0.9"],
}


def test_random_use(open_window, settle, qtbot):
    window, draw = open_window(SCENES[0]), random.Random(ACTIONS)
    model, timeline = window.model, window.timeline
    window.guards.clear()

    def change_a_setting():
        name = draw.choice(list(VALUES))
        field = window.settings.form.fields.get(name)
        if field is not None and field.isEnabled():
            type_setting(window, name, draw.choice(VALUES[name]))

    def drag_the_mouse():
        button = draw.choice([Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton])
        drag(window, 2 * draw.random(), 2 * draw.random(), button)

    def check():
        outcome = model.outcome
        assert -1 <= model.cursor < (outcome.view.frames if outcome else 0)
        assert outcome is None or outcome.experiment.input == model.experiment.input

    actions = [
        *[lambda: press(window, draw.choice(KEYS))] * 5,
        *[change_a_setting, drag_the_mouse] * 2,
        lambda: window.open_input(draw.choice(SCENES)),
        lambda: control(window, "Method").choose(draw.choice(["", "nb-ica", "fastica"])),
        lambda: timeline.show_panels(["outputs", *draw.sample(list(PANELS), 4)]),
        lambda: model.overlays.set_pins(model.overlays.pins[1:]),
    ]
    for _ in range(ACTIONS):
        draw.choice(actions)()
        qtbot.wait(draw.choice([1, 1, 30]))
        check()
    press(window, "End")
    outcome = settle(window)
    expected = outcome.experiment.start().finish().history.view()
    np.testing.assert_array_equal(outcome.view.sources, expected.sources)
