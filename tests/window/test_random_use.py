"""Seeded random use of every feature: no crash, hang, stale frame or growing memory.

    NSICA_RANDOM_ACTIONS=10000 NSICA_RANDOM_SEED=1 pytest -s tests/window/test_random_use.py

The seed fixes the draws, but what they land on depends on how far the worker has got.
"""

import gc
import os
import random

import numpy as np
import psutil
import pytest
import soundfile
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from nsica.errors import InputError
from nsica.scenes import PRESETS, Scene, render
from nsica_gui.job import Job
from nsica_gui.live.feature import LiveInput
from nsica_gui.outcome import Outcome
from nsica_gui.sound import speaker
from nsica_gui.window import Window
from tests.window.fakes import RATE, FakeSpeaker, plug_in_microphone
from tests.window.monkey import Monkey

ACTIONS = int(os.environ.get("NSICA_RANDOM_ACTIONS", 120))
SEED = int(os.environ.get("NSICA_RANDOM_SEED", 0))
SHORT = {"seconds": 1.9, "rate": 8000}
MOST_SAMPLES = 100_000
AUDIT_EVERY = 40
COUNT_EVERY = max(40, ACTIONS // 40)
MOST_RUNS_ALIVE = 25
LONG = 5000
MOST_MEGABYTES_GAINED, MOST_WIDGETS_GAINED = 150, 300
"""Late in a long test, by when the libraries are loaded and the docks built."""


@pytest.fixture
def monkey(monkeypatch, tmp_path, answers):
    """With short scenes, scripted devices, and a folder of good and bad files."""
    draw = random.Random(SEED)
    for name, scene in PRESETS.items():
        monkeypatch.setitem(PRESETS, name, scene.model_copy(update=SHORT))
    samples = render(PRESETS["three"]).samples / 8
    sounds = {"three": samples, "left": samples[:, 0], "right": samples[:9000, 1]}
    sounds |= {"room": render(PRESETS["room"]).samples / 8, "blip": samples[:300]}
    for name, sound in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", sound, SHORT["rate"])
    np.savetxt(tmp_path / "table.csv", samples[:2000])
    (tmp_path / "broken.wav").write_text("no sound")
    inputs = [[path] for path in sorted(tmp_path.iterdir())]
    inputs += [[tmp_path / "left.wav", tmp_path / "right.wav"], [tmp_path / "saved.toml"]]

    def save_as(parent, title, start, kinds):
        return draw.choice(["", *[str(tmp_path / "saved")] * 4]), draw.choice(kinds.split(";;"))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", save_as)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(inputs[-1][0]), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (draw.choice(inputs), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(speaker, "Speaker", FakeSpeaker)
    device, monkey = plug_in_microphone(monkeypatch), Monkey(draw, inputs)

    def turn():
        answers.reply = draw.choice(["Discard", "Discard", "Save", "Cancel"])
        device.blocks[:] = [samples[:, :2][draw.randrange(9000) :][: RATE // 20].astype("f4")]
        monkey.answer_a_dialog()

    # A timer does not fire again while its slot runs, and an answer may open another dialog.
    timer = QTimer(interval=10)
    timer.timeout.connect(lambda: QTimer.singleShot(0, timer, turn))
    timer.start()
    yield monkey
    timer.stop()


def watch(window):
    model = window.model

    def is_current():
        assert model.outcome is None or model.outcome.experiment == model.experiment

    def is_foreseen(failure):
        if not isinstance(failure.error, InputError):
            raise failure.error

    model.outcome_changed.connect(is_current)
    model.failed.connect(is_foreseen)
    return window


def check(window):
    model, outcome = window.model, window.model.outcome
    assert -1 <= model.cursor < (outcome.view.frames if outcome else 0)
    assert all(panel.outcome is outcome for panel in window.timeline.panels.values())
    assert not [
        banner.text for banner in window.banners.shown.values() if "went wrong" in banner.text
    ]


def keep_short(window):
    scene = window.model.experiment.input
    if isinstance(scene, Scene) and scene.seconds * scene.rate > MOST_SAMPLES:
        short = scene.model_copy(update=SHORT)
        window.model.revise(window.model.experiment.model_copy(update={"input": short}))


def audit(window, settle):
    """What is on show must be what a fresh run gives."""
    model, recorder = window.model, window.findChild(LiveInput).recorder
    if recorder is not None and recorder.capture is not None:
        return  # a take starts a run of its own, which never settles
    model.pause()
    model.seek(min(max(model.cursor, 1), 3))
    outcome = settle(window)
    if outcome is not None and outcome.view.frames and not model.is_live:
        run = outcome.experiment.start()
        while len(run.history) < min(outcome.view.frames, 8):
            run.advance()
        expected = run.history.view().sources
        np.testing.assert_array_equal(outcome.view.sources[: len(expected)], expected)


def census():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    # Not gc.get_objects: holding a tuple that another thread is still filling breaks that thread.
    kinds = [type(thing) for thing in gc.get_referrers(Window, Job, Outcome)]
    return {
        "MB": psutil.Process().memory_info().rss >> 20,
        "widgets": len(QApplication.allWidgets()),
        **{kind.__name__: kinds.count(kind) for kind in (Window, Job, Outcome)},
    }


@pytest.mark.timeout(300 + ACTIONS)
def test_random_use(monkey, open_window, settle, qtbot):
    before, counted = census(), []
    monkey.window = watch(open_window(PRESETS["paper"]))
    for number in range(1, ACTIONS + 1):
        window = monkey.window
        with qtbot.captureExceptions() as raised:
            while monkey.counts.total() < number:
                monkey.act()
            keep_short(window)
            qtbot.wait(monkey.draw.choice([1, 1, 1, 30]))
            check(window)
            if number % AUDIT_EVERY == 0:
                audit(window, settle)
            if number % COUNT_EVERY == 0:
                counted.append(census())
                print(number, counted[-1], flush=True)
            # One window lasts the second half, or closing it would hide what it piles up.
            if number % COUNT_EVERY == 0 and number < ACTIONS / 2:
                window.model.reset()
                window.model.run()
                qtbot.wait(monkey.draw.randint(1, 40))
                while not window.close():
                    qtbot.wait(10)
                window.deleteLater()
                qtbot.waitUntil(lambda window=window: not isValid(window))
                monkey.window = watch(open_window(PRESETS["paper"]))
        if raised:
            raise AssertionError("after " + "\n".join(monkey.latest)) from raised[0][1]
    print(dict(monkey.counts))
    assert max(count["Window"] for count in counted) <= before["Window"] + 1
    assert max(count["Outcome"] for count in counted) <= before["Outcome"] + MOST_RUNS_ALIVE
    if ACTIONS >= LONG:
        earlier, last = counted[len(counted) * 6 // 10], counted[-1]
        assert last["MB"] - earlier["MB"] <= MOST_MEGABYTES_GAINED
        assert last["widgets"] - earlier["widgets"] <= MOST_WIDGETS_GAINED
