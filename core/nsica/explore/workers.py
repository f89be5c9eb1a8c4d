"""Processes that run experiments side by side, and stay warm between sweeps."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from ctypes import c_int
from pathlib import Path
from typing import NamedTuple, Self

from threadpoolctl import threadpool_limits

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.measures import Measures, measure
from nsica.plugins import load_plugin, loaded_plugins

POLL_SECONDS = 0.1


class Trial(NamedTuple):
    measures: Measures
    error: str = ""  # why the run gave no measures


class Workers:
    """One process per core, started on first use. They serve one caller at a time."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count
        self._context = multiprocessing.get_context("spawn")  # forking a threaded program can hang
        self._batch = self._context.RawValue(c_int, 0)
        self._pool: ProcessPoolExecutor | None = None
        self._plugins: dict[Path, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, experiments: Sequence[Experiment]) -> Generator[dict[int, Trial], None, None]:
        """Yield new trials by index, or none every `POLL_SECONDS`. Closing stops the work."""
        pool = self._ready_pool()
        batch = self._batch.value
        try:
            pending = {pool.submit(_work, e, batch): at for at, e in enumerate(experiments)}
            while pending:
                done, _ = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
                yield {pending.pop(future): future.result() for future in done}
        except BrokenProcessPool:
            self.close()
            raise InputError(
                "A worker process ended early. It may have run out of memory: try a shorter input. "
                'In a script, start sweeps under `if __name__ == "__main__":`.'
            ) from None
        finally:
            self._batch.value = batch + 1

    def close(self) -> None:
        """Stop the work and let the processes end, without waiting for them."""
        self._batch.value += 1
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None

    def _ready_pool(self) -> ProcessPoolExecutor:
        """Warm processes are kept, unless a plugin has been added or edited since they began."""
        plugins = {path: path.stat().st_mtime_ns for path in loaded_plugins() if path.exists()}
        if self._pool is None or plugins != self._plugins:
            self.close()
            self._plugins = plugins
            arguments = (self._batch, tuple(plugins))
            self._pool = ProcessPoolExecutor(self.count, self._context, _set_up, arguments)
        return self._pool


_wanted_batch = c_int(0)  # in a worker, the number that it shares with its parent


def _set_up(batch: c_int, plugins: tuple[Path, ...]) -> None:
    global _wanted_batch
    _wanted_batch = batch
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The first limits the libraries loaded so far, and the second those that load later.
    threadpool_limits(1)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for plugin in plugins:
        load_plugin(plugin)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _work(experiment: Experiment, batch: int) -> Trial:
    def stop_if_unwanted(share: float) -> None:
        if _wanted_batch.value != batch:
            raise CancelledError

    try:
        stop_if_unwanted(0)
        run = experiment.start(experiment.load(stop_if_unwanted))
        return Trial(measure(run.finish(stop_if_unwanted)))
    except InputError as error:
        return Trial(Measures(), str(error))
    except Exception as error:  # one failing point, perhaps in a plugin, must not cost the rest
        return Trial(Measures(), f"{type(error).__name__}: {error}")
