"""What the panels draw, and how the layout behaves."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTextBrowser,
    QWidget,
)

from nsica.scenes import PRESETS
from nsica_gui.theme import DARK, appearance
from nsica_gui.timeline.registry import DEFAULT_PANELS, PANELS
from nsica_gui.timeline.ruler import ticks
from tests.window.driving import NO_KEYS, control, drag, drawn, pick, press, spot, trigger


def test_the_curves_are_the_history_and_the_scores(window):
    outcome = window.model.outcome
    ard = 10 ** np.array(drawn(window, "ard"))
    np.testing.assert_allclose(ard, outcome.view.ard.reshape(20, 4).T)
    readings = window.timeline.panels["error"].readings(outcome, 3)
    for output, reading in enumerate(readings):
        source = outcome.scores.source_of(output)
        assert float(reading.value) == pytest.approx(outcome.scores.mixing_error[3, source], 0.01)
        note = window.timeline.panels["outputs"].note(outcome, output)
        assert note == f"SIR {outcome.scores.sir[source]:.1f} dB"


def test_the_sir_is_that_of_the_frames_up_to_the_cursor(window, settle):
    window.model.seek(3)
    outcome, lanes = settle(window), window.timeline.panels["outputs"]
    for output, source in outcome.source_of.items():
        heard = outcome.view.sources[:16_000, output]
        true = outcome.recording.truth.sources[:16_000, source]
        error = true - heard * (heard @ true) / (heard @ heard)
        sir = 10 * np.log10(true @ true / (error @ error))
        assert lanes.note(outcome, output) == f"SIR {sir:.1f} dB"
    press(window, "Home")
    assert lanes.note(settle(window), 0) == "SIR –"


def test_a_new_input_forgets_what_the_last_one_lacked(open_window, settle):
    window = open_window(method="natural-gradient")
    settle(window)
    assert "does not define" in window.timeline.panels["ard"].absence
    window.model.open(window.model.experiment.with_method("nb-ica"), at=0.0)
    settle(window)
    assert window.timeline.panels["ard"].absence == ""


def test_an_output_takes_its_true_sources_colour_and_path(open_window, settle):
    window = open_window(PRESETS["still"])
    outcome = settle(window)
    trigger(window, "View", "Column paths")
    true = outcome.recording.truth.columns(np.array([4.9]))[0]
    for reading in window.timeline.panels["paths"].readings(outcome, 19):
        source = appearance().theme.sources.index(reading.colour)
        angle = np.degrees(np.arctan2(true[1, source], true[0, source]))
        assert abs((float(reading.value.replace("−", "-")) - angle + 90) % 180 - 90) < 3


@pytest.mark.parametrize(
    ("scene", "method"), [("spare", "olgp-spectral"), ("three", "fastica"), ("room", "room-iva")]
)
def test_every_panel_draws_or_says_what_is_absent(open_window, settle, scene, method):
    window = open_window(PRESETS[scene].model_copy(update={"seconds": 1.5}), method)
    window.timeline.show_panels(PANELS)
    outcome = settle(window)
    for name, panel in window.timeline.panels.items():
        for row in range(panel.chooser.count()):
            panel.choose(panel.chooser.itemText(row))
            window.timeline.refresh()
        assert panel.absence or name == "spectrogram" or drawn(window, name), name
    window.timeline.view.grab()
    says_absent = "does not define" in window.timeline.panels["free-energy"].absence
    assert says_absent == (outcome.view.free_energy is None)
    assert (window.timeline.panels["paths"].heading == "Delays") == (method == "room-iva")


def test_the_spectrogram_shows_the_chosen_track(window):
    window.timeline.show_panels(["spectrogram"])
    panel = window.timeline.panels["spectrogram"]
    levels = {}
    for name in ("s1", "s2"):
        pick(panel.chooser, name)
        window.timeline.refresh()
        image = panel._image.image
        levels[name] = image[len(image) * 2 // 5].max()  # at 2 s only the second source sounds
    assert levels["s1"] < levels["s2"] - 30


def test_the_wheel_zooms_about_the_pointer_and_a_right_drag_pans(window):
    timeline, at = window.timeline, QPointF(spot(window, 2.0))
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, NO_KEYS,
        Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(timeline.view.viewport(), wheel)
    start, end = timeline.span
    assert end - start < 2.5
    assert timeline.seconds_at(at.x()) == pytest.approx(2.0, abs=0.01)
    drag(window, 2.5, 2.0, Qt.MouseButton.RightButton)
    timeline.refresh()
    assert timeline.span[0] == pytest.approx(start + 0.5, abs=0.01)
    assert {panel.canvas.span for panel in timeline.panels.values()} == {timeline.span}
    press(window, "0")
    timeline.refresh()
    assert timeline.span == (0, 5)


def test_time_ticks_are_round_and_distinct():
    assert [label for _, label in ticks(0, 3600, 4)] == ["0:00", "15:00", "30:00", "45:00", "60:00"]
    labels = [label for _, label in ticks(3000.0, 3000.001, 10)]
    assert len(set(labels)) == len(labels) > 3


@pytest.mark.parametrize("keys", [(), ("F5",)])
def test_nothing_is_cut_off_at_1280_by_720(window, qtbot, keys):
    press(window, *keys)
    qtbot.wait(50)
    assert (window.width(), window.height()) == (1280, 720)
    assert window.timeline.scroller.verticalScrollBar().maximum() == 0
    for name in ("Scene", "Position", "Loop", "Mute y2"):
        widget = control(window, name)
        assert widget.visibleRegion().boundingRect() == widget.rect()


def test_colours_follow_the_choice(window):
    appearance().choose("dark")
    assert window.timeline.view.grab().toImage().pixelColor(2, 40).name() == DARK.paper


def test_every_control_has_a_name(window):
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider)
    for widget in window.findChildren(QWidget):
        if isinstance(widget, kinds) and widget.isVisible():
            assert widget.accessibleName() or (
                isinstance(widget, QAbstractButton) and widget.text()
            )


def test_no_two_actions_share_a_key(window):
    actions = [action for menu in window.menus.menus.values() for action in menu.actions()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_the_layout_is_remembered_and_can_be_restored(open_window, tmp_path):
    memory = QSettings(str(tmp_path / "nsica.ini"), QSettings.Format.IniFormat)
    first = open_window(memory=memory)
    trigger(first, "View", "Runs")
    trigger(first, "View", "Settings")
    trigger(first, "View", "Activity")
    first.close()
    second = open_window(memory=memory)
    assert second.docks["runs"].widget().isVisible()
    assert not second.docks["settings"].isVisible()
    assert "activity" in second.timeline.panels
    press(second, "Ctrl+0")
    assert [name for name, dock in second.docks.items() if dock.isVisible()] == ["settings"]
    assert tuple(second.timeline.panels) == DEFAULT_PANELS


def test_help_lists_the_keys_and_about_credits_the_clips(window):
    trigger(window, "Help", "Keys and mouse")
    trigger(window, "Help", "About nsica")
    pages = {
        page.accessibleName(): page.toPlainText() for page in window.findChildren(QTextBrowser)
    }
    assert "Step forward" in pages["Keys and mouse"]
    assert "CC BY" in pages["About nsica"]
