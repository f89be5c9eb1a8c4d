"""Memory and time of `nsica separate` against the length of the recording.

    python benchmarks/long_recordings.py [--minutes 1 10 60] [--rate 48000] [--method NAME]

Each length runs in a process of its own. Fails if memory or time per minute grows with length.
An hour at 48 kHz needs about 5 GB of temporary disk space.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import soundfile
from processes import measure_python

from nsica.methods import DEFAULT_METHOD
from nsica.scenes import PRESETS, render

MEMORY_GROWTH = 1.25
TIME_GROWTH = 1.5


def write_mixture(path: Path, minutes: float, rate: int) -> None:
    scene = render(PRESETS["still"].model_copy(update={"rate": rate}))
    with soundfile.SoundFile(path, "w", rate, scene.sensors) as file:
        for _ in range(round(60 * minutes / scene.seconds)):
            file.write(0.9 * scene.samples / abs(scene.samples).max())


def measure(minutes: float, rate: int, method: str) -> tuple[float, float]:
    """Return the peak resident memory in MB, mapped files included, and the CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        mixture = Path(folder, "mixture.wav")
        write_mixture(mixture, minutes, rate)
        command = ["separate", mixture, "--out", folder, "--method", method]
        return measure_python("-m", "nsica.cli", *command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 10, 60])
    parser.add_argument("--rate", type=int, default=48_000)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    args = parser.parse_args()

    measure(0.1, args.rate, args.method)  # compiles the method, if that is still to do
    print("| minutes | peak memory (MB) | CPU time (s) | per minute (s) |\n" + "| --- " * 4 + "|")
    rows = []
    for minutes in sorted(args.minutes):
        memory, seconds = measure(minutes, args.rate, args.method)
        rows.append((memory, seconds / minutes))
        print(
            f"| {minutes:g} | {memory:.0f} | {seconds:.1f} | {seconds / minutes:.2f} |", flush=True
        )
    (first_memory, first_pace), (last_memory, last_pace) = rows[0], rows[-1]
    if last_memory > MEMORY_GROWTH * first_memory or last_pace > TIME_GROWTH * first_pace:
        sys.exit("Memory or time per minute grows with the length of the recording.")


if __name__ == "__main__":
    main()
