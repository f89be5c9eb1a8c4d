"""The threads that keep slow work away from the window."""

import atexit
import threading
from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtCore import QDeadlineTimer, QObject, QThread, Signal

from nsica.aliases import Progress


class Cancelled(Exception):
    """Raised through a `Progress` to abandon work that nobody waits for."""


class Thread(QThread):
    """A QThread that outlives its owner, because Qt aborts if a running one is destroyed."""

    _started: ClassVar[list["Thread"]] = []
    is_cancelled = False

    def launch(self) -> None:
        if self.is_cancelled:
            return
        self._started[:] = [thread for thread in self._started if not thread.isFinished()]
        self._started.append(self)
        self.start()

    @classmethod
    def stop_all(cls, milliseconds: int) -> bool:
        """Ask every thread to end, and return whether all did in time."""
        for thread in cls._started:
            thread.cancel()
        deadline = QDeadlineTimer(milliseconds)
        return all(thread.wait(deadline) for thread in cls._started)

    def cancel(self) -> None:
        self.is_cancelled = True


atexit.register(Thread.stop_all, 60_000)


class Worker(Thread):
    """Calls one piece of work after another, and sleeps while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.is_compiling = False
        self._work: Callable[[], bool] = lambda: False
        self._wake = threading.Event()

    def assign(self, work: Callable[[], bool]) -> None:
        """From now on, call `work` until it returns False, and again after each `wake`."""
        self._work = work
        self.wake()

    def wake(self) -> None:
        self._wake.set()

    def cancel(self) -> None:
        super().cancel()
        self.assign(lambda: False)

    def run(self) -> None:
        from nsica_gui.compilation import watch_compilation  # numba is slow to import

        with watch_compilation(lambda is_on: setattr(self, "is_compiling", is_on)):
            while True:
                self._wake.clear()
                if self.is_cancelled:
                    return
                if not self._work():
                    self._wake.wait()


class Task(Thread):
    """Calls `function(progress)` once, in the background. Connect its signals, then `launch`.

    Connect them to methods of a QObject, which Qt then calls in the window's thread. A
    cancelled task emits neither `succeeded` nor `failed`.
    """

    progressed = Signal(float)
    succeeded = Signal(object)
    failed = Signal(Exception)

    def __init__(self, function: Callable[[Progress], Any], owner: QObject) -> None:
        super().__init__()
        self._function = function
        self._reported = -1.0
        owner.destroyed.connect(self.cancel)  # a lambda would keep the task for the owner's life

    @classmethod
    def any_running(cls) -> bool:
        return any(isinstance(thread, cls) and thread.isRunning() for thread in cls._started)

    def run(self) -> None:
        try:
            result = self._function(self._progress)
            self._progress(1.0)
        except Cancelled:
            return
        except Exception as error:
            self.failed.emit(error)
        else:
            self.succeeded.emit(result)

    def _progress(self, share: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        if abs(share - self._reported) >= 0.005:
            self._reported = share
            self.progressed.emit(share)
