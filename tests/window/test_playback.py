"""Sound, recorded from a PulseAudio of the test's own and compared with what was sent."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy.signal import correlate

from nsica.display.sound import LOUDNESS
from nsica.scenes import PRESETS, render
from nsica_gui.sound.player import WHOLE
from tests.window.driving import click, control, drag, press, type_setting
from tests.window.fakes import RATE, FakeSpeaker

LISTENER = """
import json
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS
from nsica_gui.window import Window
from tests.window.driving import click, control

def wait(condition):
    loop, timer = QEventLoop(), QTimer(interval=5)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()

application = QApplication([])
window = Window(Experiment(input=PRESETS["paper"], method="natural-gradient"))
window.model.seek(0)
window.show()
wait(lambda: window.model.is_settled)
player = window.listening.player
player.seek(3.5)
click(control(window, "Play s1 alone"))
assert player.is_playing, [banner.text for banner in window.banners.shown.values()]
wait(lambda: player.seconds > 4)
click(control(window, "Play x2 alone"))
switched = player.seconds
wait(lambda: not player.is_playing)
window.guards.clear()
window.close()
print(json.dumps(switched))
"""


def test_what_is_heard_is_what_was_chosen(sound_server, tmp_path):
    record = ["parec", "-d", "out.monitor", "--raw", "--format=float32le", f"--rate={RATE}"]
    record += ["--channels=2", "--latency-msec=20"]
    raw = tmp_path / "heard.raw"
    with (
        raw.open("wb") as file,
        subprocess.Popen(record, env=sound_server, stdout=file) as recorder,
    ):
        try:
            listener = subprocess.run(
                [sys.executable, "-c", LISTENER],
                env=sound_server,
                cwd=Path(__file__).parents[2],
                stdout=subprocess.PIPE,
                check=True,
                timeout=200,
            )
        finally:
            recorder.terminate()
    heard = np.fromfile(raw, np.float32)[::2].astype(float)
    recording, switched = render(PRESETS["paper"]), json.loads(listener.stdout)

    def was_heard(signal, start, end):
        """The share of a stretch's 50 ms pieces that came out exactly, at the common loudness."""
        signal = signal - signal.mean()
        gain = min(LOUDNESS / signal.std(), 0.8 / abs(signal).max())
        pieces = gain * signal[round(start * RATE) : round(end * RATE)]
        found = []
        for piece in pieces[: len(pieces) // 800 * 800].reshape(-1, 800):
            misfit = correlate(heard**2, np.ones(800), "valid") - 2 * correlate(
                heard, piece, "valid"
            )
            at = misfit.argmin()
            found.append(np.allclose(heard[at : at + 800], piece, atol=1e-5))
        return np.mean(found)

    source, mixture = recording.truth.sources[:, 0], recording.samples[:, 1]
    assert abs(heard).max() < 1
    assert was_heard(source, 3.0, 3.5) == 0
    assert was_heard(source, 3.55, 4.0) > 0.7  # a busy computer may break a piece with a gap
    assert was_heard(mixture, 3.5, 4.0) == 0
    assert switched < 4.4
    assert was_heard(mixture, switched + 0.3, 5.0) > 0.7


@pytest.fixture
def speaker(monkeypatch):
    fake = FakeSpeaker()
    monkeypatch.setattr("nsica_gui.sound.speaker.Speaker", lambda: fake)
    return fake


def is_hearing(qtbot, window, speaker, signal):
    """Whether the block that is written next, after any fade, is `signal` at the playhead."""
    count = len(speaker.blocks)
    qtbot.waitUntil(lambda: len(speaker.blocks) >= count + 2 and len(speaker.blocks[-1]) == 800)
    end = round(window.listening.player.seconds * RATE)
    return np.corrcoef(speaker.blocks[-1], signal[end - 800 : end])[0, 1] > 1 - 1e-9


def test_solo_mute_and_pinned_runs_switch_in_place(window, settle, qtbot, speaker):
    pinned = window.model.outcome
    press(window, "K")
    type_setting(window, "frame_seconds", "1")
    outcome = settle(window)
    drag(window, 0.2, 1.2, keys=Qt.KeyboardModifier.ShiftModifier)
    assert window.listening.player.loop == pytest.approx((0.2, 1.2), abs=0.02)
    click(control(window, "Play y2 alone"))
    assert is_hearing(qtbot, window, speaker, outcome.view.sources[:, 1])
    press(window, "2")
    same = pinned.scores.outputs[outcome.scores.source_of(1)]
    assert is_hearing(qtbot, window, speaker, pinned.view.sources[:, same])
    press(window, "S")
    assert is_hearing(qtbot, window, speaker, outcome.recording.truth.sources.sum(axis=1))
    click(control(window, "Mute s1"))
    assert is_hearing(qtbot, window, speaker, outcome.recording.truth.sources[:, 1])
    assert window.timeline.panels["ard"]._playhead.isVisible()
    press(window, "L", "L", "P")
    assert (window.listening.player.loop, window.listening.player.is_playing) == (WHOLE, False)


def test_playing_an_output_computes_it_and_leaves_the_cursor(window, settle, qtbot, speaker):
    whole = window.model.outcome.view.sources
    press(window, "Ctrl+R")
    settle(window)
    press(window, "P")
    assert settle(window).is_finished
    assert is_hearing(qtbot, window, speaker, whole[:, 0])
    assert window.model.cursor == -1
    speaker.is_lost = True
    qtbot.waitUntil(lambda: "sound" in window.banners.shown)


def test_with_no_device_the_window_says_why_it_is_silent(window, monkeypatch):
    from PySide6.QtMultimedia import QAudioDevice, QMediaDevices

    monkeypatch.setattr(QMediaDevices, "defaultAudioOutput", QAudioDevice)
    click(control(window, "Play y1 alone"))
    assert "no sound output" in window.banners.shown["sound"].text
    assert not control(window, "Play y1 alone").isChecked()
