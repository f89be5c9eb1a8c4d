"""Records from a private PulseAudio through the window, and prints what happened as JSON.

It runs as a process of its own, because Qt connects to one sound server for life.
"""

import ctypes
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS
from nsica_gui.live.feature import LiveInput
from nsica_gui.window import Window
from tests.window.driving import click, trigger


def wait(condition):
    loop, timer, deadline = QEventLoop(), QTimer(interval=5), time.monotonic() + 200
    timer.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    assert condition()


def pactl(*words):
    return subprocess.run(["pactl", *words], capture_output=True, text=True, check=True).stdout


def plug_in(name, *options):
    described = f"source_properties=device.description={name}"
    source = ["module-remap-source", "master=out.monitor", f"source_name={name}", described]
    return pactl("load-module", *source, *options).strip()


def main(folder):
    seen = {}
    plug_in("headset", "channels=1", "channel_map=mono", "master_channel_map=front-left")
    plug_in("spare")
    pair = plug_in("pair")
    pactl("set-default-source", "headset")
    window = Window(Experiment(input=PRESETS["paper"], method="natural-gradient"))
    window.show()
    trigger(window, "File", "Live input…")
    recorder, model = window.findChild(LiveInput).recorder, window.model
    strip, banners = recorder.strip, window.banners.shown
    wait(lambda: strip.devices.count() == 3)
    seen["devices"] = [strip.devices.itemText(row) for row in range(3)]

    strip.devices.setCurrentText("headset (mono)")
    click(strip.record)
    seen["mono"] = banners["live"].text
    seen["listeners before"] = pactl("list", "source-outputs").count("application.name")

    strip.devices.setCurrentText("pair (2 channels)")
    click(strip.record)
    wait(lambda: model.is_live)
    seen["listeners during"] = pactl("list", "source-outputs").count("application.name")
    play = ["pacat", "-d", "out", "--format=float32le", "--rate=16000", str(folder / "sent.raw")]
    with subprocess.Popen(play) as player:
        wait(lambda: strip.meters.decibels.min() > -30)
        seen["state"] = strip.state.text()
        ctypes.PyDLL(None).sleep(2)  # holds the interpreter's lock, so every thread stalls
        wait(lambda: player.poll() is not None)
    ended = recorder.take.seconds
    wait(lambda: recorder.take.seconds > ended + 0.5 and model.cursor > 0)
    seen["method"] = model.outcome.plan.method

    pactl("unload-module", pair)
    wait(lambda: recorder.capture is None and model.is_settled)
    seen["unplugged"] = banners["live"].text
    seen["listeners after"] = pactl("list", "source-outputs").count("application.name")
    seen["is finished"] = model.outcome.is_finished
    np.savez(folder / "take", heard=model.outcome.recording.samples, y=model.outcome.view.sources)
    window.guards.clear()
    window.close()
    print(json.dumps(seen))


if __name__ == "__main__":
    application = QApplication([])
    main(Path(sys.argv[1]))
