"""Editing a scene with the mouse and the forms."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from nsica.files import FileInput
from nsica.scenes import PRESETS, SOUNDS, columns_at
from nsica.scenes.jumps import jump_times
from nsica_gui.drawing import polar
from tests.window.driving import LEFT, click, control, pick

SCENE = PRESETS["paper"].model_copy(update={"rate": 4000})


@pytest.fixture
def window(open_window, settle):
    window = open_window(SCENE, sweeps=2)
    settle(window)
    return window


@pytest.fixture
def editor(window, qtbot):
    click(control(window, "Edit scene"))
    qtbot.wait(5)
    return window.docks["scene"].view


@pytest.fixture
def drag(qtbot):
    def through(widget, start, *stops):
        qtbot.mousePress(widget, LEFT, pos=start)
        for stop in stops:
            qtbot.mouseMove(widget, stop)
        qtbot.mouseRelease(widget, LEFT, pos=stops[-1])

    return through


def scene_of(window):
    return window.model.experiment.input


def at(editor, source, seconds):
    lanes, scene = editor.lanes, editor.draft.scene
    return QPoint(round(lanes.x_of(scene, seconds)), round(lanes.lane(scene, source).center().y()))


def intervals(window, source):
    return [edge for p in scene_of(window).sources[source].parts for edge in (p.start, p.end or 5)]


def type_in(qtbot, page, name, text):
    box = page.form.fields[name].box
    box.selectAll()
    qtbot.keyClicks(box, text + "\r")


def test_the_run_follows_a_drag_which_is_one_step_to_undo(window, editor, settle, qtbot):
    qtbot.mousePress(editor.lanes, LEFT, pos=at(editor, 0, 1.5))
    for seconds in (1.2, 1.0, 0.5):
        qtbot.mouseMove(editor.lanes, at(editor, 0, seconds))
        qtbot.waitUntil(lambda: window.model.outcome.experiment.input == editor.draft.scene)
    qtbot.mouseRelease(editor.lanes, LEFT, pos=at(editor, 0, 0.5))
    assert intervals(window, 0) == pytest.approx([0, 0.5, 2.5, 5], abs=0.02)
    assert not settle(window).recording.truth.sources[2400:9600, 0].any()
    assert window.model.overlays.ghost.experiment.input == SCENE
    edited = scene_of(window)
    qtbot.keySequence(window, QKeySequence.StandardKey.Undo)
    assert scene_of(window) == SCENE
    assert not editor.buttons["Undo"].isEnabled()
    click(editor.buttons["Redo"])
    assert scene_of(window) == edited


def test_a_bar_slides_up_to_its_neighbour_and_keeps_its_length(window, editor, drag):
    drag(editor.lanes, at(editor, 0, 0.7), at(editor, 0, 1.0), at(editor, 0, 4.0))
    assert intervals(window, 0) == pytest.approx([1, 2.5, 2.5, 5])


def test_a_click_selects_without_editing_and_delete_removes(window, editor, qtbot):
    qtbot.mouseClick(editor.lanes, LEFT, pos=at(editor, 1, 4.2))
    assert (editor.draft.source, editor.draft.part, scene_of(window)) == (1, 1, SCENE)
    for _ in range(3):
        qtbot.keyClick(editor.lanes, Qt.Key.Key_Delete)
    assert intervals(window, 1) == []
    pick(editor.sound.sounds, SOUNDS["tabla"])
    assert [(p.sound, p.start, p.end) for p in scene_of(window).sources[1].parts] == [
        ("tabla", 0, None)
    ]


def test_a_double_click_fills_a_gap_or_cuts_a_pause(window, editor, qtbot):
    qtbot.mouseDClick(editor.lanes, LEFT, pos=at(editor, 1, 3.0))
    assert intervals(window, 1) == [0, 5]
    qtbot.mouseDClick(editor.lanes, LEFT, pos=at(editor, 1, 1.0))
    assert intervals(window, 1) == pytest.approx([0, 0.75, 1.25, 5], abs=0.02)


def test_dragging_an_arrow_points_the_column_there_at_the_cursor(window, editor, drag, settle):
    window.model.seek(7)
    settle(window)
    compass = editor.compass
    target = polar(compass.centre, compass.radius, 100).toPoint()
    drag(compass, compass.tips(SCENE, 2.0)[1].toPoint(), target)
    columns = settle(window).recording.truth.columns(np.array([2.0]))[0]
    assert np.degrees(np.arctan2(columns[1, 1], columns[0, 1])) == pytest.approx(100, abs=1.5)
    assert columns[:, 0] == pytest.approx(columns_at(SCENE, [2.0])[0, :, 0])
    assert editor.path.isVisible()


def test_jumps_are_added_dragged_and_removed(window, editor, drag, qtbot):
    lanes, place = editor.lanes, at(editor, 1, 1.0)
    QApplication.sendEvent(lanes, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
    menu = lanes.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == "Jump here").trigger()
    menu.close()
    assert jump_times(scene_of(window), 1) == pytest.approx([1.0], abs=0.02)
    lane = lanes.lane(SCENE, 1)
    drag(lanes, QPoint(place.x(), round(lane.top() + 0.2 * lane.height())), at(editor, 1, 4.0))
    assert jump_times(scene_of(window), 1) == pytest.approx([4.0], abs=0.02)
    editor.tabs.setCurrentIndex(1)
    click(editor.path.remove_jump)
    assert scene_of(window).sources[1].path.kind == "fixed"


def test_forms_set_the_path_the_speed_and_the_noise(window, editor, qtbot):
    editor.tabs.setCurrentIndex(1)
    pick(editor.path.form.fields["kind"].box, "swaying")
    assert editor.path.form.fields["swing"].isVisible()
    type_in(qtbot, editor.path, "swing", "33")
    editor.tabs.setCurrentIndex(2)
    type_in(qtbot, editor.whole, "speed", "2")
    type_in(qtbot, editor.whole, "snr", "15")
    scene = scene_of(window)
    assert (scene.sources[0].path.swing, scene.speed, scene.snr) == (33, 2, 15)


def test_sources_and_sensors_come_and_go(window, editor, settle, qtbot):
    for name in ("Add a sensor", "Add a source"):
        click(editor.buttons[name])
    outcome = settle(window)
    assert (outcome.recording.sensors, outcome.view.layout.outputs, editor.draft.source) == (
        3,
        3,
        2,
    )
    for name in ("Remove the selected source", "Remove the last sensor"):
        click(editor.buttons[name])
    assert [source.parts for source in scene_of(window).sources] == [s.parts for s in SCENE.sources]
    assert not editor.buttons["Remove the last sensor"].isEnabled()


def test_a_clip_gives_way_to_the_users_file(window, editor, settle, tmp_path, monkeypatch):
    tone = np.sin(2 * np.pi * 250 / 4000 * np.arange(8000))
    soundfile.write(tmp_path / "tone.wav", tone / 2, 4000)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([tmp_path / "tone.wav"], ""))
    pick(editor.sound.sounds, "Your own file…")
    played = settle(window).recording.truth.sources[400:5000, 0]
    assert np.corrcoef(played, tone[400:5000])[0, 1] > 0.99
    assert editor.sound.sounds.currentText() == "tone.wav"


def test_an_unreadable_file_is_named_and_leaves_no_step(
    window, editor, qtbot, tmp_path, monkeypatch
):
    (tmp_path / "notes.wav").write_text("no sound")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([tmp_path / "notes.wav"], ""))
    with qtbot.waitSignal(window.model.failed, timeout=60_000):
        pick(editor.sound.sounds, "Your own file…")
    assert "notes.wav" in window.banners.shown["error"].text
    assert (editor.draft.scene, editor.draft.can_undo) == (SCENE, False)


def test_a_room_has_seats_to_drag(window, editor, drag, qtbot):
    editor.tabs.setCurrentIndex(3)
    qtbot.mouseClick(editor.room.switch, LEFT, pos=QPoint(8, editor.room.switch.height() // 2))
    type_in(qtbot, editor.room, "reverberation", "0.12")
    type_in(qtbot, editor.room, "spacing", "0.2")
    qtbot.wait(5)
    plan = editor.floor_plan
    start = plan.place_of(SCENE.sources[0].seats[0]).toPoint()
    drag(plan, start, polar(plan.centre, 5 * plan.metre, 20).toPoint())
    scene = scene_of(window)
    seat = scene.sources[0].seats[0]
    assert (scene.room.reverberation, scene.room.spacing) == (0.12, 0.2)
    assert (seat.bearing, seat.distance) == pytest.approx((20, 1.8), abs=1)


def test_an_impossible_edit_is_refused_in_words(window, editor, qtbot):
    pick(editor.sound.sounds, SOUNDS["sine"])
    type_in(qtbot, editor.sound, "frequency", "3000")
    assert "half the sample rate" in window.banners.shown["error"].text
    assert editor.sound.form.fields["frequency"].box.text() == "440"


def test_a_recording_cannot_be_edited_and_says_so(window, editor, settle, qtbot, tmp_path):
    click(editor.buttons["Add a source"])
    soundfile.write(
        tmp_path / "two.wav", np.random.default_rng(0).laplace(size=(2000, 2)) / 20, 4000
    )
    window.guards.clear()
    window.open_input(FileInput(paths=(tmp_path / "two.wav",)))
    settle(window)
    assert not editor.lanes.isVisible()
    assert not editor.draft.can_undo
    click(editor.start)
    assert editor.lanes.isVisible()


def test_the_edited_moment_stays_while_the_rerun_catches_up(window, editor, settle, monkeypatch):
    window.model.seek(11)
    settle(window)
    monkeypatch.setattr("nsica_gui.model.PATIENCE_SECONDS", 0)
    monkeypatch.setattr("nsica_gui.job.SLICE_SECONDS", 0)
    moments = []
    window.model.outcome_changed.connect(lambda: moments.append(editor.draft.time))
    click(editor.buttons["Add a sensor"])
    settle(window)
    assert set(moments) == {3.0}
    window.model.seek(3)
    settle(window)
    assert editor.draft.time == 1.0
