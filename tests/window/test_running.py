"""Running, stepping, rewinding, and replacing a run that is under way."""

import gc
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QObject, QThread
from shiboken6 import delete

import nsica
from nsica.engine import Engine
from nsica.explore.experiment import Experiment
from nsica.methods.fastica import FastIca
from nsica.recording import Recording
from nsica.scenes import PRESETS, render
from nsica_gui.widgets import label
from nsica_gui.worker import Task, Thread
from tests.window.driving import click, control, drag, drawn, pick, press, status

LONG = PRESETS["sway"].model_copy(update={"seconds": 120, "rate": 4000})


def test_the_window_gives_the_numbers_of_the_library(window):
    recording = render(PRESETS["paper"])
    expected = nsica.separate(recording.samples, recording.rate, "nb-ica")
    np.testing.assert_array_equal(window.model.outcome.view.sources, expected.sources)
    np.testing.assert_allclose(drawn(window, "free-energy")[0], expected.free_energy)
    assert control(window, "Position").text() == "frame 20 / 20   5.00 s"


def test_keys_reset_step_and_run(window, settle):
    whole = window.model.outcome.view.sources
    press(window, "Ctrl+R")
    assert settle(window).view.frames == 0
    press(window, "Right", "Right", "Right")
    assert settle(window).view.frames == 3
    press(window, "Left")
    assert window.model.cursor == 1
    press(window, "Space")
    np.testing.assert_array_equal(settle(window).view.sources, whole)
    press(window, "Home")
    assert window.model.cursor == -1
    click(control(window, "Run to the end"))
    assert window.model.cursor == 19


def test_a_pace_holds_the_run_back_and_space_pauses_it(window, settle, qtbot):
    press(window, "Ctrl+R")
    settle(window)
    pick(control(window, "Pace"), "¼×")
    press(window, "Space")
    qtbot.waitUntil(lambda: window.model.cursor >= 0, timeout=20_000)
    press(window, "Space")
    assert not window.model.is_running
    assert settle(window).view.frames < 10


def test_dragging_the_cursor_shows_that_moment(window, qtbot):
    watcher = label("detail")
    qtbot.addWidget(watcher)
    window.model.watch_detail(watcher)
    watcher.show()
    drag(window, 4.1, 2.1)
    outcome = window.model.outcome
    assert window.model.cursor == 8
    assert "has been silent since 1.50 s: its ARD precision rose by" in status(window)
    reading = window.timeline.panels["free-energy"].readings(outcome, window.model.cursor)[0]
    assert float(reading.value) == pytest.approx(outcome.view.free_energy[8], rel=0.01)
    qtbot.waitUntil(lambda: window.model.is_settled, timeout=60_000)
    np.testing.assert_array_equal(window.model.detail.record.path, outcome.view.path[8])


def test_opening_in_mid_run_never_shows_the_old_run_again(open_window, settle, qtbot):
    window, seen = open_window(LONG), []
    qtbot.waitUntil(lambda: window.model.cursor > 2, timeout=200_000)
    window.model.outcome_changed.connect(lambda: seen.append(window.model.outcome))
    pick(control(window, "Scene"), PRESETS["still"].title)
    assert settle(window).is_finished
    since_cleared = seen[seen.index(None) + 1 :]
    assert {outcome.experiment.input for outcome in since_cleared} == {PRESETS["still"]}


def test_closing_in_mid_run_ends_the_worker(open_window, qtbot):
    window = open_window(LONG)
    qtbot.waitUntil(lambda: window.model.cursor > 2, timeout=200_000)
    assert window.close()
    assert all(thread.wait(20_000) for thread in Thread._started)
    assert not window.model.outcome.is_finished


def test_a_guard_can_refuse_closing_and_replacing(window):
    window.guards.append(lambda: False)
    pick(control(window, "Scene"), PRESETS["still"].title)
    assert not window.close()
    assert window.model.experiment.input == PRESETS["paper"]
    assert control(window, "Scene").currentText() == PRESETS["paper"].title


def test_a_batch_fit_shows_progress_off_the_window_thread_and_is_cancelled(
    window, settle, qtbot, monkeypatch
):
    threads = set()

    def endless_fit(self, samples, progress):
        threads.add(QThread.isMainThread())
        while True:
            progress(0.5)
            threading.Event().wait(0.005)

    monkeypatch.setattr(FastIca, "fit", endless_fit)
    pick(control(window, "Method"), "FastICA (batch)")
    qtbot.waitUntil(lambda: status(window) == "Fitting FastICA…", timeout=60_000)
    assert control(window, "Progress").value() == 500
    click(window.statusBar().cancel)
    qtbot.waitUntil(lambda: window.model.activity is None)
    assert threads == {False}
    assert not window.model.is_moving
    monkeypatch.undo()
    pick(control(window, "Method"), "FastICA (batch)")
    press(window, "End")
    assert settle(window).is_finished
    assert "seen the whole recording" in window.statusBar().badge.text()


def test_a_failure_in_mid_run_keeps_the_frames_and_is_put_in_words(
    open_window, settle, monkeypatch
):
    step = Engine.step

    def fill_the_disk(self, state, window):
        if state.index == 5:
            raise OSError(28, "No space left on device")
        return step(self, state, window)

    monkeypatch.setattr(Engine, "step", fill_the_disk)
    window = open_window()
    assert settle(window).view.frames == 5
    assert "No space left on device" in window.banners.shown["error"].text
    monkeypatch.undo()
    press(window, "Ctrl+R", "End")
    assert settle(window).is_finished
    assert "error" not in window.banners.shown


def test_compilation_is_announced(window, qtbot):
    from numba.core import event

    with event.trigger_event("numba:compile", data={}):
        qtbot.waitUntil(lambda: status(window).startswith("Compiling"))
    qtbot.waitUntil(lambda: not status(window).startswith("Compiling"))


def test_a_growing_take_ends_as_the_whole_recording_would(window, settle, qtbot):
    samples, model = window.model.outcome.recording.samples, window.model
    whole = window.model.outcome.view.sources

    def take(seconds):
        return Recording(samples[: round(16_000 * seconds)], 16_000, ("left", "right"), "Take")

    model.open_live(
        Experiment(input=PRESETS["paper"], method="nb-ica", settings={"n_sources": 2}), take(0.1)
    )
    model.grow(take(2.2))
    qtbot.waitUntil(lambda: model.cursor == 7, timeout=20_000)
    assert model.is_running
    model.grow(take(5), is_growing=False)
    np.testing.assert_array_equal(settle(window).view.sources, whole)
    assert window.timeline.span == (0, 5)


def test_a_task_reports_back_unless_it_is_cancelled(window, qtbot):
    task = Task(lambda progress: 6 * 7, window)
    with qtbot.waitSignal(task.succeeded) as finished:
        task.launch()
    assert finished.args == [42]

    def endless(progress):
        while True:
            progress(0)

    task = Task(endless, window)
    with qtbot.assertNotEmitted(task.failed, wait=10):
        task.launch()
        task.cancel()
        assert task.wait(20_000)


def test_a_finished_task_is_heard_and_then_let_go(qtbot):
    class Owner(QObject):
        def take(self, answer):
            answers.append(answer)

    owner, answers, tasks = Owner(), [], weakref.WeakSet()
    for number in range(5):
        task = Task(lambda progress, number=number: number, owner)
        tasks.add(task)
        task.succeeded.connect(owner.take)
        task.launch()
        task.wait()
    qtbot.waitUntil(lambda: answers == [0, 1, 2, 3, 4])
    gc.collect()
    assert set(tasks) == {task}
    delete(owner)
    assert task.is_cancelled
