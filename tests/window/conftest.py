"""Fixtures that open the real window. They never read or write the user's own settings."""

import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
from shiboken6 import isValid

from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS
from nsica_gui.explore import sessions
from nsica_gui.model import FLAT_OUT
from nsica_gui.theme import appearance
from nsica_gui.window import Window
from nsica_gui.worker import Cancelled, Thread

PATIENCE = 200_000
"""Milliseconds. A first run compiles the method."""


@pytest.fixture
def settle(qtbot):
    """`settle(window)` waits until all that was asked for is shown, and returns the outcome."""

    def wait(window):
        qtbot.waitUntil(lambda: window.model.is_settled, timeout=PATIENCE)
        qtbot.wait(1)
        return window.model.outcome

    return wait


@pytest.fixture
def open_window(qtbot):
    """`open_window(source, method, **settings)` shows a window that runs flat out."""
    windows = []

    def open_(source=PRESETS["paper"], method="nb-ica", memory=None, **settings):
        window = Window(Experiment(input=source, method=method, settings=settings), memory)
        windows[:] = [*filter(isValid, windows), window]
        window.model.set_pace(FLAT_OUT)
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield open_
    windows[:] = filter(isValid, windows)
    for window in windows:
        window.guards.clear()
        window.close()
    assert Thread.stop_all(PATIENCE)
    for window in windows:
        window.deleteLater()
    qtbot.wait(1)
    appearance().choose("system", is_projector=False)


@pytest.fixture
def window(open_window, settle):
    """The paper's scene, run to its end by NB-ICA."""
    window = open_window()
    settle(window)
    return window


@pytest.fixture
def sound_server(tmp_path_factory):
    """The environment for a client of a server whose one output, "out", can be recorded."""
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        pytest.skip("PulseAudio is not installed")
    home = tmp_path_factory.mktemp("pulse")
    environment = os.environ | {
        "PULSE_SERVER": f"unix:{home}/native",
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    }
    command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
    command += ["--realtime=no", "--high-priority=no"]
    command += ["-L", "module-null-sink sink_name=out rate=16000 format=float32le norewinds=1"]
    command += ["-L", f"module-native-protocol-unix socket={home}/native auth-anonymous=1"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        while not (home / "native").exists():
            assert server.poll() is None
            time.sleep(0.02)
        yield environment
        server.terminate()


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """Stands in for the question about unsaved work: set `.reply`, and read what was `.asked`."""
    user = SimpleNamespace(reply="Discard", asked=[])

    def ask(parent, question, choices):
        user.asked.append(question)
        if user.reply not in choices:
            raise Cancelled
        return user.reply

    monkeypatch.setattr(sessions, "ask", ask)
    return user
