"""From a dropped file to its findings, its events and a part of it."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nsica.files import FileInput
from nsica.records import Event
from nsica.scenes import PRESETS, render
from tests.window.dialogs import answering
from tests.window.driving import LEFT, NO_KEYS, click, pick, press, trigger

RATE = 16_000
QUICK = "natural-gradient"


def mixture(scene="paper"):
    samples = render(PRESETS[scene]).samples
    return 0.8 * samples / abs(samples).max()


@pytest.fixture
def open_sound(open_window, settle, tmp_path):
    def open_(samples, method=QUICK):
        soundfile.write(tmp_path / "mine.wav", samples, RATE, "FLOAT")
        window = open_window(FileInput(paths=(tmp_path / "mine.wav",)), method)
        settle(window)
        return window

    return open_


def test_a_file_without_truth_leads_to_its_events(open_sound, settle, monkeypatch):
    window = open_sound(mixture(), None)
    assert "found nothing" in window.banners.shown["findings"].text
    click(window.banners.shown["findings"].buttons["Diagnose"])
    settle(window)
    assert "findings" not in window.banners.shown
    assert {"activity", "surprise", "movement", "width"} <= set(window.timeline.panels)
    view, played = window.docks["events"].view, []
    assert "y1 80%" in view.verdict.text() and "Unreliable for" in view.verdict.text()

    monkeypatch.setattr(window.listening.player, "play", played.append)
    pick(view.kinds, "stopped")
    table = view.table
    assert [event.time for event in table.rows.events] == pytest.approx([1.5, 2.5], abs=0.3)
    event = table.rows.events[1]
    QTest.mouseClick(
        table.viewport(), LEFT, NO_KEYS, table.visualRect(table.rows.index(1, 0)).center()
    )
    settle(window)
    assert event.time < window.model.cursor_seconds <= event.time + 0.25
    assert window.listening.player.loop == pytest.approx((event.time - 1.5, event.time + 1.5))
    assert played and window.listening.name == f"y{event.source + 1}"
    ground = table.viewport().grab().toImage().pixelColor(2, table.rowViewportPosition(1) + 2)
    assert ground.lightnessF() > 0.8  # the chosen event's dark words stay legible


def test_of_thousands_of_events_only_those_in_view_are_read(window, qtbot):
    class Counted(list):
        def __getitem__(self, row):
            read.add(row)
            return super().__getitem__(row)

    read, model = set(), window.model
    press(window, "D")
    table = window.docks["events"].view.table
    events = [Event(n / 4000, n % 2, "moved", "<b>far</b> " * (n % 20)) for n in range(20_000)]
    table.show_events(Counted(events), model.outcome.hues)
    table.setFocus()
    QTest.keyClick(table, Qt.Key.Key_Down)
    assert table.currentIndex().row() == 1
    table.selectRow(19_999)
    table.scrollToBottom()
    qtbot.wait(20)
    assert 19_999 in read
    assert len(read) < 100
    assert table.rowHeight(19_999) > table.rowHeight(0)

    table.show_events([replace(events[0], time=-1), *events], model.outcome.hues)
    assert [index.row() for index in table.selectedIndexes()] == [20_000]


def test_findings_are_told_once_and_on_request(open_sound, settle):
    window = open_sound(np.c_[mixture().clip(-0.2, 0.2), np.zeros(5 * RATE)])
    banner = window.banners.shown["findings"]
    assert banner.level == "warning"
    assert "no signal on channel 3" in banner.text and "clipped" in banner.text
    click(banner.dismiss)
    window.model.revise(window.model.experiment.with_values({"frame_seconds": 0.5}))
    settle(window)
    assert "findings" not in window.banners.shown
    trigger(window, "File", "Check the recording")
    assert window.banners.shown["findings"].text == banner.text
    window.open_input(PRESETS["still"])
    settle(window)
    assert "findings" not in window.banners.shown


def test_a_mono_file_is_told_to_be_mono(open_sound):
    window = open_sound(mixture()[:, 0])
    assert any("mono" in banner.text for banner in window.banners.shown.values())


def test_a_delay_offers_the_room_method(open_sound, settle):
    samples = mixture("still")
    window = open_sound(np.c_[samples[3:, 0], samples[:-3, 1]])
    click(window.banners.shown["findings"].buttons["Use room-iva"])
    assert settle(window).plan.method == "room-iva"
    (banner,) = window.banners.shown.values()
    assert banner.level == "note" and banner.text.endswith("ms). Room IVA models that.")


def test_channels_and_a_time_range_are_chosen(open_sound, settle):
    samples = np.c_[mixture(), mixture("still")].astype(np.float32)
    window = open_sound(samples)

    def fill(dialog):
        ok = dialog.buttons.button(dialog.buttons.StandardButton.Ok)
        for row in (0, 2):
            dialog.channels.item(row).setCheckState(Qt.CheckState.Unchecked)
        dialog.start.setValue(9)
        assert not ok.isEnabled()
        dialog.start.setValue(1)
        dialog.end.setValue(3)
        click(ok)

    with answering(fill):
        trigger(window, "File", "Channels and time range…")
    assert np.array_equal(settle(window).recording.samples, samples[RATE : 3 * RATE, [1, 3]])
    assert "Times count from 1 s" in window.banners.shown["findings"].text


def test_a_range_of_channels_is_ticked(open_sound, settle):
    window = open_sound(np.c_[mixture(), mixture("still")])
    window.open_input(window.model.files.model_copy(update={"channels": ("2-4",)}))
    settle(window)

    def read(dialog):
        assert dialog.chosen().channels == (2, 3, 4)
        dialog.reject()

    with answering(read):
        trigger(window, "File", "Channels and time range…")


def test_a_table_is_asked_for_its_rate(open_window, settle, tmp_path):
    table = tmp_path / "leads.csv"
    np.savetxt(table, mixture()[:2000], delimiter=",", header="<b>left,right", comments="")
    window = open_window(FileInput(paths=(table,)), QUICK)
    settle(window)
    with answering(lambda dialog: (dialog.setDoubleValue(250), dialog.accept())):
        click(window.banners.shown["error"].buttons["Give the rate…"])
    recording = settle(window).recording
    assert (recording.seconds, recording.names) == (8, ("<b>left", "right"))


def test_a_file_with_too_many_channels_opens_in_part(open_sound, settle, qtbot):
    window = open_sound(np.random.default_rng(0).laplace(size=(4000, 200)) / 20)
    qtbot.waitUntil(lambda: bool(window.banners.shown["error"].buttons))

    def keep_three(dialog):
        for row in range(3, 200):
            dialog.channels.item(row).setCheckState(Qt.CheckState.Unchecked)
        dialog.accept()

    with answering(keep_three):
        click(window.banners.shown["error"].buttons["Open a part…"])
    assert settle(window).recording.sensors == 3
