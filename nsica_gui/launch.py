"""Sets the application up, and runs the window or draws it to a file."""

import argparse
import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable
from types import TracebackType

from PySide6.QtCore import QLoggingCategory, QSettings, QThread
from PySide6.QtWidgets import QApplication

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.scene_files import find_scene
from nsica.export.atomic import require_free
from nsica.methods import REGISTRY, method_class
from nsica_gui.model import END
from nsica_gui.outcome import Failure
from nsica_gui.saving import pictures
from nsica_gui.widgets import in_words
from nsica_gui.window import Window
from nsica_gui.worker import Thread

SNAPSHOT_SIZE = (1600, 1000)


def launch(options: argparse.Namespace) -> int:
    if options.plugin:
        from nsica.plugins import load_plugin

        for path in options.plugin:
            load_plugin(path)
    if options.method is not None and options.method not in REGISTRY:
        method_class(options.method)  # refuses, and lists the methods
    if options.snapshot:
        pictures.require_kind(options.snapshot)
        require_free([options.snapshot], options.overwrite)
    experiment = Experiment(input=find_scene(options.scene or "paper"), method=options.method)

    if options.snapshot:
        QLoggingCategory.setFilterRules("default.warning=false")  # Qt's notes on having no screen
    application = QApplication.instance() or QApplication(["nsica"])
    window = Window(experiment, None if options.snapshot else QSettings("nsica", "nsica"))
    try:
        _open(window, options)
        window.show()
        keep_responsive()
        if options.snapshot:
            _take_snapshot(window, options)
            return 0
        sys.excepthook = _reporter(window)
        signal.signal(signal.SIGINT, lambda *_: window.close())
        status = application.exec()
    finally:
        window.model.close()
        has_stopped = Thread.stop_all(60_000 if options.snapshot else 1000)
    if not has_stopped:
        os._exit(status)  # compilation cannot be interrupted, and nothing is left to save
    return status


def keep_responsive() -> None:
    """Tune the interpreter for a window that shares it with a busy thread."""
    sys.setswitchinterval(0.0005)  # how long the window waits each time that it needs a turn
    gc.freeze()  # a full collection of all that is set up by now would stall the display


def _open(window: Window, options: argparse.Namespace) -> None:
    if options.size or options.snapshot:
        window.resize(*(options.size or SNAPSHOT_SIZE))
    if options.lesson is not None:
        if window.open_lesson is None:
            raise InputError("This installation has no lessons.")
        window.open_lesson(options.lesson)
    window.open_paths(options.files)
    pictures.reveal(window, options.panel)
    if options.frame is not None:
        window.model.seek(options.frame - 1)


def _take_snapshot(window: Window, options: argparse.Namespace) -> None:
    model = window.model
    failures: list[Failure] = []
    model.failed.connect(failures.append)
    if "error" in window.banners.shown:
        raise InputError(window.banners.shown["error"].text)
    if options.frame is None and model.is_running:
        model.seek(END)
    pictures.come_to_rest(window)
    if failures:
        raise InputError(in_words(failures[0].error))
    pictures.save(window, options.panel, options.snapshot, options.overwrite)


def _reporter(
    window: Window,
) -> Callable[[type[BaseException], BaseException, TracebackType | None], None]:
    """An error in a slot is put into words in the window, which carries on."""

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if not isinstance(error, InputError):
            traceback.print_exception(error)
        if QThread.isMainThread():
            window.show_error(error)

    return report
