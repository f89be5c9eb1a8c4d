"""The lesson player."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel

from nsica.errors import InputError
from nsica.explore.lesson import bundled_lessons
from nsica.explore.session import open_session
from nsica.scenes import PRESETS
from nsica_gui.timeline.registry import DEFAULT_PANELS, PANELS
from tests.window.driving import click, press, trigger

OWN = """
version = 1
method = "nb-ica"
scene.preset = "still"

[lesson]
title = "<h1>Noise</h1>"

[[lesson.steps]]
text = "Listen."
cursor = 2
views = ["outputs", "runs"]

[[lesson.steps]]
text = "More noise."
question = "And the SIR?"
choices = ["It stays", "It falls"]
correct = 2
answer = "No matrix removes noise."
scene.snr = 10
controls = ["scene.snr", "forgetting"]
"""


@pytest.fixture
def own(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text(OWN)
    return path


def open_docks(window):
    return {name for name, dock in window.docks.items() if dock.isVisible()}


def test_a_question_waits_to_be_run_before_it_is_answered(
    window, settle, own, monkeypatch, answers
):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(own), ""))
    trigger(window, "Lessons", "Open a lesson file…")
    view = window.docks["lesson"].view
    settle(window)
    assert window.model.cursor == 2 and list(window.timeline.panels) == ["outputs"]
    assert open_docks(window) == {"lesson", "runs"}
    assert all(one.textFormat() == Qt.TextFormat.PlainText for one in view.findChildren(QLabel))

    click(view.forward)
    assert settle(window).view.frames == 0 and window.model.overlays.ghost is not None
    assert view.question.isVisible() and not view.answer.isVisible() and not view.form.isVisible()
    click(view.options[0])
    press(window, "PgDown")
    assert settle(window).is_finished and view.answer.text() == "No matrix removes noise."
    assert view.verdict.text() == "You predicted: It stays\nIn fact: It falls"
    assert {name for name, field in view.form.fields.items() if field.isVisible()} == {
        "scene.snr",
        "forgetting",
    }

    noisy = window.model.outcome.scores.mean_sir
    view.form.fields["scene.snr"].accept("40")
    assert settle(window).scores.mean_sir > noisy + 10
    press(window, "PgUp")
    assert settle(window).experiment.input == PRESETS["still"] and not view.back.isEnabled()
    assert window.close() and not answers.asked


def test_a_step_that_plays_is_computed_ahead_to_be_a_whole_ghost(window, own, qtbot):
    own.write_text(OWN.replace("cursor = 2", ""))
    window.model.set_pace(1e-6)
    window.open_paths([own])
    qtbot.waitUntil(lambda: bool(window.model.outcome and window.model.outcome.is_finished))
    assert window.model.cursor == 0
    press(window, "PgDown")
    assert window.model.overlays.ghost.is_finished


def test_leaving_brings_the_layout_back(window, settle, own):
    for leave in (
        lambda: trigger(window, "Lessons", "Leave the lesson"),
        window.docks["lesson"].close,
        lambda: window.open_input(PRESETS["sway"]),
    ):
        window.open_paths([own])
        settle(window)
        leave()
        assert open_docks(window) == {"settings"}
        assert tuple(window.timeline.panels) == DEFAULT_PANELS


def test_an_unknown_view_is_reported(window, own):
    own.write_text(OWN.replace('"runs"', '"geometri"'))
    window.open_paths([own])
    warning = window.banners.shown["lesson"].text
    assert "Step 1" in warning and "'geometri'" in warning and "geometry" in warning


def test_the_nine_lessons_are_in_the_menu_and_name_real_views(window):
    sessions = [open_session(path) for path in bundled_lessons()]
    assert len(sessions) == 9
    for number, session in enumerate(sessions, 1):
        trigger(window, "Lessons", f"{number}  {session.lesson.title}")
        assert window.docks["lesson"].view.where.text().endswith(session.lesson.title)
        steps = session.lesson.steps
        assert any(step.question for step in steps)
        assert {view for step in steps for view in step.views} <= {*PANELS, *window.docks}
    for number in (0, 10):
        with pytest.raises(InputError, match="1 to 9"):
            window.open_lesson(number)


def test_one_key_plays_a_lesson_through_and_opens_the_next(window, settle):
    window.open_lesson(4)
    view, stops = window.docks["lesson"].view, []
    while "ARD" in view.where.text():
        settle(window)
        stops.append((window.model.cursor, view.answer.isVisible()))
        press(window, "PgDown")
    assert stops[:5] == [(5, False), (5, False), (9, True), (9, False), (19, True)]
    assert view.where.text().startswith("1 of") and "Wishart" in view.where.text()
