"""Measures a program from outside."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def measure_python(*arguments):
    """Return a new interpreter's peak resident MB, mapped files included, and its CPU seconds."""
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    memory = seconds = 0.0
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = max(memory, process.memory_info().rss / 1e6)
            seconds = sum(process.cpu_times()[:2])
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"This failed: python {' '.join(map(str, arguments))}")
    return memory, seconds
