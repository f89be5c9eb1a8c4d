"""Saving and opening sessions in the window, and the guard on unsaved work."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from nsica.explore.session import open_session
from nsica.files import FileInput
from nsica.scenes import PRESETS, editing, render
from nsica_gui import asking
from nsica_gui.explore import sessions
from tests.window.driving import click, press, trigger, type_setting


@pytest.fixture
def saved_at(monkeypatch, tmp_path):
    path = tmp_path / "work.toml"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    return path


@pytest.fixture
def audio(tmp_path):
    path = tmp_path / "take.wav"
    soundfile.write(path, render(PRESETS["voices"]).samples[:16000], 16000)
    return path


def write_notes(window, text):
    window.docks["notes"].set_open()
    QTest.keyClicks(window.docks["notes"].view, text)
    window.timeline.setFocus()


def test_a_session_comes_back_as_it_was(window, open_window, settle, qtbot, saved_at):
    press(window, "K")
    window.model.seek(7)
    settle(window)
    window.model.fork({"forgetting": 0.9})
    settle(window)
    write_notes(window, "<b>k & x</b>")
    window.timeline.show_panels(["outputs", "paths"])
    window.timeline.set_span(1, 3)
    assert window.isWindowModified()
    press(window, "Ctrl+S")
    assert not window.isWindowModified()

    other = open_window(PRESETS["tones"])
    other.open_paths([saved_at])
    qtbot.waitUntil(lambda: bool(other.model.overlays.pins), timeout=60_000)
    assert np.array_equal(settle(other).view.sources, window.model.outcome.view.sources)
    assert other.model.cursor == 7 and other.model.experiment.forks[0].frame == 8
    assert other.docks["notes"].isVisible()
    assert other.docks["notes"].view.toPlainText() == "<b>k & x</b>"
    assert list(other.timeline.panels) == ["outputs", "paths"] and other.timeline.span == (1, 3)
    (pin,), (original,) = other.model.overlays.pins, window.model.overlays.pins
    assert pin.name == original.name
    assert np.array_equal(pin.outcome.view.sources, original.outcome.view.sources)
    assert not other.isWindowModified() and not other.banners.shown


def test_trying_presets_and_methods_never_asks(window, settle, answers):
    window.open_input(PRESETS["sway"])
    window.model.revise(window.model.experiment.with_method("olgp-spectral"))
    window.model.seek(3)
    settle(window)
    window.open_input(PRESETS["still"])
    assert not window.banners.shown and window.close() and not answers.asked


def test_changed_settings_get_a_way_back_and_a_question_on_closing(window, settle, answers):
    type_setting(window, "forgetting", "0.8")
    window.open_input(PRESETS["sway"])
    assert not answers.asked
    click(window.banners.shown["session"].buttons["Go back"])
    assert settle(window).plan.settings.forgetting == 0.8
    answers.reply = "Cancel"
    assert not window.close() and "settings" in answers.asked[0]


def test_an_edited_scene_is_not_replaced_without_leave(window, answers, saved_at):
    edited = editing.replace_sound(PRESETS["paper"], 1, "tabla")
    window.model.revise(window.model.experiment.model_copy(update={"input": edited}))
    answers.reply = "Cancel"
    window.open_input(PRESETS["sway"])
    assert window.model.experiment.input == edited
    answers.reply = "Save"
    window.open_input(PRESETS["sway"])
    assert window.model.experiment.input == PRESETS["sway"]
    assert open_session(saved_at).experiment.input == edited


def test_notes_and_pins_outlast_an_input_but_not_unasked_a_session(window, answers, saved_at):
    press(window, "Ctrl+S", "K")
    write_notes(window, "mine")
    window.open_input(PRESETS["sway"])
    assert not answers.asked
    answers.reply = "Cancel"
    window.open_paths([saved_at])
    assert "notes, pinned runs" in answers.asked[0]
    assert window.docks["notes"].view.toPlainText() == "mine" and window.model.overlays.pins


def test_another_input_is_not_saved_over_the_session(window, saved_at, monkeypatch):
    press(window, "Ctrl+S")
    window.open_input(PRESETS["sway"])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: ("", ""))
    press(window, "Ctrl+S")
    assert open_session(saved_at).experiment.input == PRESETS["paper"]


def test_a_failed_save_keeps_the_window_open(window, answers, saved_at):
    write_notes(window, "mine")
    saved_at.mkdir()
    answers.reply = "Save"
    assert not window.close() and "folder" in window.banners.shown["error"].text


def test_the_real_question_can_be_cancelled(window, monkeypatch):
    monkeypatch.setattr(sessions, "ask", asking.ask)
    write_notes(window, "mine")
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().reject())
    assert not window.close()


def test_moved_audio_is_located_and_changed_audio_reported(
    open_window, settle, qtbot, audio, saved_at, monkeypatch
):
    window = open_window(FileInput(paths=(audio,)))
    settle(window)
    trigger(window, "File", "Save session as…")
    moved = audio.rename(audio.with_name("moved.wav"))
    soundfile.write(moved, soundfile.read(moved)[0][::-1], 16000)
    window.open_input(PRESETS["still"])
    window.open_paths([saved_at])
    assert "take.wav" in window.banners.shown["error"].text
    assert window.model.experiment.input == PRESETS["still"]
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    click(window.banners.shown["error"].buttons["Locate…"])
    assert settle(window).experiment.input.paths == (moved,) and window.isWindowModified()
    qtbot.waitUntil(lambda: "audio" in window.banners.shown)
    assert "has changed" in window.banners.shown["audio"].text


@pytest.mark.parametrize(
    ("line", "named"),
    [("settings.swepes = 3", "swepes"), ("layout.panels = ['adr']", "adr"), ("nots = ''", "nots")],
)
def test_a_mistake_is_named_and_the_work_stays(window, tmp_path, line, named):
    path = tmp_path / "bad.toml"
    path.write_text(f"version = 1\nscene.preset = 'sway'\n{line}\n")
    window.open_paths([path])
    assert named in window.banners.shown["error"].text
    assert window.model.experiment.input == PRESETS["paper"]
