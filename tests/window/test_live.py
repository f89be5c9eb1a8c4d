"""Live input: end to end through a sound server, and its unhappy paths with a scripted device."""

import errno
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from scipy.signal import correlate

import nsica
from nsica.files import FileInput
from nsica.scenes import PRESETS, render
from nsica_gui.live.feature import LiveInput
from tests.window.dialogs import answering, choose_file, replying
from tests.window.driving import click, trigger
from tests.window.fakes import RATE, plug_in_microphone


@pytest.fixture(scope="module")
def sound():
    samples = render(PRESETS["still"]).samples[: 4 * RATE]
    return (0.9 * samples / abs(samples).max()).astype(np.float32)


def test_a_take_holds_every_sample_through_a_stall_and_an_unplugging(sound_server, sound, tmp_path):
    sound.tofile(tmp_path / "sent.raw")
    done = subprocess.run(
        [sys.executable, "-m", "tests.window.live_takes", tmp_path],
        env=sound_server,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    seen, take = json.loads(done.stdout), np.load(tmp_path / "take.npz")

    assert seen["devices"][-1] == "headset (mono)"
    assert "“headset” is mono" in seen["mono"]
    assert [seen[f"listeners {when}"] for when in ("before", "during", "after")] == [0, 1, 0]
    assert "Recording" in seen["state"] and seen["method"] == "room-iva" and seen["is finished"]
    assert "“pair” was unplugged" in seen["unplugged"] and "kept" in seen["unplugged"]
    heard = take["heard"]
    start = correlate(heard[:, 0], sound[:, 0], "valid").argmax()
    np.testing.assert_allclose(heard[start : start + len(sound)], sound, atol=1e-6)
    offline = nsica.separate(heard, RATE, method="room-iva", n_sources=2)
    np.testing.assert_allclose(take["y"], offline.sources, atol=1e-5)


@pytest.fixture
def live(open_window, settle, qtbot, monkeypatch):
    device = plug_in_microphone(monkeypatch)
    window = open_window(method="natural-gradient")
    settle(window)
    trigger(window, "File", "Live input…")
    recorder = window.findChild(LiveInput).recorder

    def hear(samples):
        wanted = len(recorder.capture.samples) + len(samples)
        device.blocks.append(samples)
        qtbot.waitUntil(lambda: bool(recorder.take) and len(recorder.take.samples) == wanted)

    def record(samples):
        click(recorder.strip.record)
        hear(samples)

    return SimpleNamespace(**locals(), model=window.model, banners=window.banners.shown)


def test_a_stopped_take_rewinds_forks_and_saves(live, sound, settle, tmp_path, monkeypatch):
    live.record(sound)
    click(live.recorder.strip.record)
    whole = settle(live.window)
    live.model.seek(7)
    settle(live.window)
    live.model.fork({"memory": 1.0})
    forked = settle(live.window)
    assert np.array_equal(forked.view.sources[: 2 * RATE], whole.view.sources[: 2 * RATE])
    assert not np.allclose(forked.view.sources, whole.view.sources)

    choose_file(monkeypatch, tmp_path / "take")
    click(live.recorder.strip.save)
    saved = settle(live.window)
    np.testing.assert_allclose(soundfile.read(tmp_path / "take.wav")[0], sound, atol=1e-6)
    assert saved.experiment.input == FileInput(paths=(tmp_path / "take.wav",))
    assert saved.experiment.forks == forked.experiment.forks and not live.model.is_live


def test_an_unsaved_take_is_lost_only_by_consent(live, sound, settle, tmp_path, monkeypatch):
    window = live.window
    window.guards[:] = window.guards[-1:]  # the recorder's
    live.record(sound[:RATE])
    with answering(replying("Cancel")):
        assert not window.close()
    live.hear(sound[RATE:])

    choose_file(monkeypatch, "")
    with answering(replying("Save…")):
        window.open_input(PRESETS["sway"])
    assert np.array_equal(settle(window).recording.samples, sound)

    with answering(replying("Discard")):
        window.open_paths([tmp_path / "missing.wav"])
    assert settle(window).material.is_live
    with answering(replying("Discard")):
        window.open_input(PRESETS["still"])
    assert not live.model.is_live and window.may_replace()


def test_falling_behind_is_told_and_made_up(live, sound, settle, qtbot):
    live.record(sound[: RATE // 2])
    qtbot.waitUntil(lambda: live.model.cursor >= 0, timeout=200_000)
    live.model.pause()
    live.hear(sound[RATE // 2 :])
    assert "s behind" in live.banners["lag"].text
    live.model.run()
    qtbot.waitUntil(lambda: "lag" not in live.banners, timeout=60_000)
    click(live.recorder.strip.record)
    assert len(settle(live.window).view.sources) == len(sound)


def test_the_plots_scroll(live, sound, qtbot):
    live.record(np.tile(sound, (3, 1)))
    qtbot.waitUntil(lambda: live.window.timeline.span == (2, 12), timeout=200_000)


def test_a_denied_permission_or_a_busy_device_leaves_the_work_as_it_was(live, qtbot):
    before = live.model.outcome
    live.device.status = Qt.PermissionStatus.Denied
    click(live.recorder.strip.record)
    assert live.recorder.capture is None and "privacy settings" in live.banners["live"].text
    live.device.status, live.device.opens = Qt.PermissionStatus.Granted, False
    click(live.recorder.strip.record)
    qtbot.waitUntil(lambda: live.recorder.capture is None)
    assert "“<b>Pair</b>” would not open" in live.banners["live"].text
    assert live.model.outcome is before


@pytest.mark.parametrize(("gains", "words"), [((0, 0), "Only silence"), ((1, 0), "channel 2")])
def test_dead_channels_are_told_during_capture(live, sound, qtbot, gains, words):
    live.record(sound * np.float32(gains))
    qtbot.waitUntil(lambda: "live" in live.banners)
    assert words in live.banners["live"].text


def test_a_full_disk_ends_the_take_and_keeps_it(live, sound, settle, qtbot, monkeypatch):
    def refuse(rows):
        raise OSError(errno.ENOSPC, "No space left on device")

    live.record(sound[:RATE])
    monkeypatch.setattr(live.recorder.capture.samples, "append", refuse)
    live.device.blocks.append(sound[RATE:])
    qtbot.waitUntil(lambda: live.recorder.capture is None)
    assert "No space left" in live.banners["live"].text
    assert np.array_equal(settle(live.window).recording.samples, sound[:RATE])
