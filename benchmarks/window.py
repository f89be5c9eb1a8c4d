"""Times the window: `python benchmarks/window.py`. Without a display, add `--offscreen`.

Wall-clock figures need an idle computer. The window thread's CPU time stands beside them, since
other programs hardly change it.
"""

import argparse
import os
import subprocess
import sys
import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS
from nsica_gui.launch import keep_responsive
from nsica_gui.model import FLAT_OUT
from nsica_gui.theme import appearance
from nsica_gui.window import Window

SIZE = (1600, 1000)
FIRST_PLOTS = """
import os, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from nsica_gui.app import main

application, timer = QApplication(["nsica"]), QTimer(interval=10)
stages = {"waveforms": lambda model: model.outcome, "first frame": lambda model: model.cursor >= 0}

def look():
    window = next(top for top in application.topLevelWidgets() if hasattr(top, "timeline"))
    for name in [name for name, is_reached in stages.items() if is_reached(window.model)]:
        window.repaint()
        wall, cpu = time.time() - float(sys.argv[2]), time.process_time()
        print(f"warm start, {name}: {wall:.2f} s (goal 2), {cpu:.2f} s of CPU", flush=True)
        del stages[name]
    if not stages:
        os._exit(0)  # leaves the remembered layout as it was

timer.timeout.connect(look)
timer.start()
main(["--method", sys.argv[1]])
"""


class PaintCounter(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def wait_until(condition, each_turn=lambda: None):
    """Run the event loop, as `QApplication.exec` would, and look in every 2 ms."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else each_turn())
    timer.start()
    loop.exec()
    timer.stop()


def open_scene(window, method, seconds):
    scene = PRESETS["sway"].model_copy(update={"seconds": seconds})
    window.model.open(Experiment(input=scene, method=method))
    wait_until(lambda: window.model.cursor >= 0)


def flat_out(window, method):
    """Repaints a second and the longest wait of an event, while ten minutes are separated."""
    open_scene(window, method, 600)
    counter, stamps = PaintCounter(), [(time.perf_counter(), time.thread_time())]
    window.timeline.view.viewport().installEventFilter(counter)
    wait_until(
        lambda: window.model.is_settled,
        lambda: stamps.append((time.perf_counter(), time.thread_time())),
    )
    wall, cpu = np.diff(stamps, axis=0).T
    print(
        f"flat out: {counter.count / wall.sum():.0f} repaints a second (goal 30), "
        f"{1e3 * cpu.sum() / counter.count:.1f} ms of CPU each; "
        f"longest wait {1e3 * wall.max():.0f} ms (goal 50), {1e3 * cpu.max():.0f} ms of it CPU"
    )


def median_repaint(set_span, viewport, repeats):
    counter = PaintCounter()
    viewport.installEventFilter(counter)
    seconds = []
    for n in range(repeats):
        started = time.thread_time()
        set_span(n + 1, 580 + n)
        painted = counter.count
        while counter.count == painted:
            QApplication.processEvents()
        seconds.append(time.thread_time() - started)
    return np.median(seconds)


def long_repaint(window):
    """The default panels, against their six waveforms and three curves in plain pyqtgraph."""
    outcome, timeline = window.model.outcome, window.timeline
    peer, plots = pg.GraphicsLayoutWidget(size=SIZE), []
    times = np.arange(len(outcome.view.sources)) / outcome.recording.rate
    for signals in (
        outcome.recording.truth.sources,
        outcome.recording.samples,
        outcome.view.sources,
    ):
        for signal in signals.T:
            plots.append(peer.addPlot(len(plots), 0))
            plots[-1].disableAutoRange()
            plots[-1].setRange(xRange=(0, 600), yRange=(signal.min(), signal.max()))
            curve = plots[-1].plot(skipFiniteCheck=True)
            curve.setDownsampling(auto=True, method="peak")
            curve.setClipToView(True)
            curve.setData(times, np.ascontiguousarray(signal))
    view = outcome.view
    for curves in (view.ard.mean(axis=2), outcome.scores.mixing_error, view.free_energy[:, None]):
        plots.append(peer.addPlot(len(plots), 0))
        for curve in curves.T:
            plots[-1].plot(view.times, curve, autoDownsample=True, downsampleMethod="peak")

    def pan_ours(start, end):
        timeline.set_span(start, end)
        timeline.refresh()

    def pan_peer(start, end):
        for plot in plots:
            plot.setXRange(start, end, padding=0)

    ours = median_repaint(pan_ours, timeline.view.viewport(), 15)
    peer.show()
    wait_until(peer.windowHandle().isExposed)
    theirs = median_repaint(pan_peer, peer.viewport(), 7)
    peer.close()
    print(
        f"ten minutes, panned: {1e3 * ours:.1f} ms of CPU a repaint, against {1e3 * theirs:.0f} ms "
        f"with pyqtgraph's peak downsampling: {theirs / ours:.1f} times faster (goal 10)"
    )


def rerun(window, method):
    open_scene(window, method, 5)
    wait_until(lambda: window.model.is_settled)
    model, stamps = window.model, []
    for seed in range(1, 8):
        started = time.perf_counter(), time.process_time()
        model.revise(model.experiment.with_values({"seed": seed}))
        wait_until(lambda: model.is_settled)
        window.repaint()
        stamps.append(np.subtract((time.perf_counter(), time.process_time()), started))
    wall, cpu = 1e3 * np.median(stamps, axis=0)
    run, started = model.experiment.start(), time.process_time()
    run.finish()
    print(
        f"a changed setting: new curves after {wall:.0f} ms (goal 300), {cpu:.0f} ms of CPU, "
        f"of which the method takes {1e3 * (time.process_time() - started):.0f}"
    )


def warm_start(method):
    """From starting Python, as `nsica-gui` does, to the first plots on the screen."""
    subprocess.run([sys.executable, "-c", FIRST_PLOTS, method, str(time.time())], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="olgp-spectral")
    parser.add_argument("--projector", action="store_true")
    parser.add_argument("--offscreen", action="store_true")
    options = parser.parse_args()
    if options.offscreen:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication(["window"])
    window = Window(Experiment(input=PRESETS["paper"], method=options.method))
    window.model.set_pace(FLAT_OUT)
    window.resize(*SIZE)
    appearance().choose(is_projector=options.projector)
    window.show()
    wait_until(lambda: window.model.is_settled)
    keep_responsive()
    rerun(window, options.method)
    flat_out(window, options.method)
    long_repaint(window)
    window.guards.clear()
    window.close()
    application.quit()
    warm_start(options.method)


if __name__ == "__main__":
    main()
