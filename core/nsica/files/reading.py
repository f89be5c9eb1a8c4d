"""Opens files of any kind as one signal."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nsica.aliases import Progress, ignore_progress
from nsica.errors import InputError
from nsica.files.arrays import read_mat, read_npy
from nsica.files.columns import as_signal
from nsica.files.signal import Signal, resampled, side_by_side
from nsica.files.sound import open_sound
from nsica.recording import require_supported

SUFFIXES = {
    "Sound": ("wav", "flac", "ogg", "opus", "mp3", "aif", "aiff", "aifc", "au", "caf", "w64"),
    "Phone recordings": ("m4a", "aac", "mp4", "mov", "3gp", "webm", "mkv"),
    "Tables": ("csv", "tsv", "txt", "dat", "tab", "asc"),
    "Arrays": ("npy", "mat"),
}
"""For file dialogs. A file with any other suffix is tried as sound."""


def open_files(
    paths: Sequence[Path],
    rate: float | None = None,
    progress: Progress = ignore_progress,
    *,
    is_whole: bool = False,
    note: Callable[[str], None] = lambda text: None,
) -> Signal:
    """Open `paths` side by side, for their channel names, rate and length or to read them.

    Sound is not decoded yet, but a text table is parsed, which `progress` follows. `note` is told
    what only shows once the blocks have been read.
    """
    signals = [open_file(path, rate, progress, is_whole=is_whole) for path in paths]
    if len(signals) == 1:
        return signals[0]
    for path, signal in zip(paths, signals, strict=True):
        if not signal.length and next(signal.blocks(), None) is None:
            raise InputError(f"{path.name} is empty: there are no samples. Leave it out.")
    # Above the lowest Nyquist frequency some sensors would be deaf, which is no mixture at all.
    lowest = min(signal.rate for signal in signals)
    notes = tuple(
        f"{path.name} was resampled from {signal.rate:g} Hz to {lowest:g} Hz, the lowest rate "
        "among the files."
        for path, signal in zip(paths, signals, strict=True)
        if signal.rate != lowest
    )
    joined = side_by_side(
        [resampled(named_after(p, s), lowest) for p, s in zip(paths, signals, strict=True)],
        lambda index: note(
            f"The files differ in length, so all were cut to the shortest, {paths[index].name} "
            f"({signals[index].seconds:.6g} s of up to {max(s.seconds for s in signals):.6g} s)."
            + " Leave that file out to separate the rest."
            * (len(paths) > 2)
        ),
    )
    return replace(joined, notes=joined.notes + notes)


def open_file(
    path: Path,
    rate: float | None = None,
    progress: Progress = ignore_progress,
    *,
    assumed_rate: float | None = None,
    is_whole: bool = False,
) -> Signal:
    """`assumed_rate` serves a table or an array that does not tell its rate."""
    _require_readable(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix in SUFFIXES["Tables"]:
        from nsica.files.tables import read_table  # pandas is slow to import

        signal = as_signal(read_table(path, progress, is_whole), rate, assumed_rate)
    elif suffix in SUFFIXES["Arrays"]:
        signal = as_signal((read_npy if suffix == "npy" else read_mat)(path), rate, assumed_rate)
    else:
        signal = open_sound(path)
        if rate not in (None, signal.rate):
            kept = f"{path.name} keeps its own rate of {signal.rate:g} Hz."
            signal = replace(signal, notes=(kept,))
    require_supported(signal.rate, channels=1)
    return signal


def named_after(path: Path, signal: Signal) -> Signal:
    """Name channels that have no names of their own after their file."""
    if signal.names == ("x1",):
        return replace(signal, names=(path.stem,))
    names = (
        f"{path.stem} {n + 1}" if name == f"x{n + 1}" else name
        for n, name in enumerate(signal.names)
    )
    return replace(signal, names=tuple(names))


def _require_readable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Choose the files in it.")
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    try:
        with path.open("rb") as file:
            is_empty = not file.read(1)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check its access.") from None
    if is_empty:
        raise InputError(f"{path.name} is empty (0 bytes). Choose another file.")
