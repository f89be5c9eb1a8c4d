"""What a source can play: bundled clips, generators and the user's own files, at unit power."""

import io
from collections.abc import Callable
from functools import lru_cache
from importlib.resources import files
from itertools import accumulate
from pathlib import Path

import numpy as np
import soundfile
import soxr

from nsica.aliases import Array
from nsica.errors import InputError

VOICES = {"english": "English voice", "italian": "Italian voice", "russian": "Russian voice"}
MUSIC = {
    "lovin": "Music: Lovin'",
    "credits": "Music: SinQ 1",
    "arctic": "Music: SinQ 2",
    "tabla": "Tabla",
    "guitar": "Guitar",
}
CLIPS = VOICES | MUSIC
GENERATORS = {
    "sine": "Sine",
    "sawtooth": "Sawtooth",
    "laplace": "Laplace noise",
    "uniform": "Uniform noise",
    "gaussian": "Gaussian noise",
    "autoregressive": "Autoregressive noise",
    "chaotic": "Chaotic map",
}
SOUNDS = CLIPS | GENERATORS
"""Every built-in sound's title, by name."""
PITCHED = ("sine", "sawtooth", "autoregressive")
"""The generators that have a frequency."""

POLE_RADIUS = 0.95
LOGISTIC_GROWTH = 3.99  # at exactly 4, rounding can land the orbit on the fixed point 0


def credits() -> str:
    """The clips' authors and licences, as Markdown."""
    return files("nsica.assets").joinpath("CREDITS.md").read_text(encoding="utf-8")


def clip_bytes(name: str) -> bytes:
    return files("nsica.assets").joinpath(f"{name}.flac").read_bytes()


def clip_excerpt(name: str, length: int, rate: float, rng: np.random.Generator) -> Array:
    """`length` samples from a random place in a clip, which loops if it is too short."""
    clip = _clip(name, rate)
    spare = len(clip) - length
    first = int(rng.random() * (spare if spare > 0 else len(clip)))
    return np.resize(np.roll(clip, -first), length)


def file_excerpt(path: Path, length: int, rate: float) -> Array:
    """The first `length` samples of a file, in mono. It loops if it is too short."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another file.") from None
    return np.resize(_file(path, status.st_mtime_ns, status.st_size, length, rate), length)


def generate(name: str, length: int, cycles: float, rng: np.random.Generator) -> Array:
    """`cycles` is the frequency of a pitched generator, in cycles per sample."""
    makers: dict[str, Callable[[], Array]] = {
        "sine": lambda: np.sin(2 * np.pi * (cycles * np.arange(length) + rng.random())),
        "sawtooth": lambda: (cycles * np.arange(length) + rng.random()) % 1,
        "laplace": lambda: rng.laplace(size=length),
        "uniform": lambda: rng.random(length),
        "gaussian": lambda: rng.standard_normal(length),
        "autoregressive": lambda: _resonate(rng.standard_normal(length), cycles),
        "chaotic": lambda: _logistic_orbit(rng.uniform(0.1, 0.9), length),
    }
    return _standardise(makers[name]())


def _resonate(noise: Array, cycles: float) -> Array:
    from scipy.signal import lfilter

    feedback = [1, -2 * POLE_RADIUS * np.cos(2 * np.pi * cycles), POLE_RADIUS**2]
    return lfilter([1], feedback, noise)


def _logistic_orbit(start: float, length: int) -> Array:
    orbit = accumulate(range(length), lambda x, _: LOGISTIC_GROWTH * x * (1 - x), initial=start)
    return np.fromiter(orbit, float, length)


@lru_cache(maxsize=32)
def _clip(name: str, rate: float) -> Array:
    clip, clip_rate = soundfile.read(io.BytesIO(clip_bytes(name)))
    return _standardise(clip if rate == clip_rate else soxr.resample(clip, clip_rate, rate))


@lru_cache(maxsize=8)
def _file(path: Path, modified: int, size: int, length: int, rate: float) -> Array:
    """`modified` and `size` keep the cache from serving a file that has since changed."""
    from nsica.files import FileInput, load

    recording = load(FileInput(paths=(path,)))
    wanted = recording.samples[: int(length / rate * recording.rate) + 1]
    sound = wanted.mean(axis=1, dtype=float)
    if recording.rate != rate:
        sound = soxr.resample(sound, recording.rate, rate)
    if not sound.size or not np.ptp(sound):
        raise InputError(f"{path} is silent in the part that would play. Choose another file.")
    return _standardise(sound)


def _standardise(sound: Array) -> Array:
    return (sound - sound.mean()) / (sound.std() or 1)
