"""From files to a recording, in memory if it is short and on disk if it is long."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import in_blocks, part_of
from nsica.errors import InputError
from nsica.files.reading import SUFFIXES, named_after, open_file, open_files
from nsica.files.request import FileInput
from nsica.files.signal import Blocks, Signal, excerpt, finite, resampled, side_by_side
from nsica.files.silences import find_silences
from nsica.limits import MAX_OUTPUTS
from nsica.recording import Recording, Truth, require_supported
from nsica.spool import Spool


def load(request: FileInput, progress: Progress = ignore_progress) -> Recording:
    """Read what `request` asks for. Mono is accepted, so that the check can report it."""
    try:
        return _load(request, progress)
    except OSError as error:
        raise InputError(
            f"Loading {request.title} stopped: {error.strerror or error}. A long recording needs "
            f"room in {tempfile.gettempdir()}; free some, or choose a shorter time range."
        ) from None


def _load(request: FileInput, progress: Progress) -> Recording:
    late_notes: list[str] = []
    has_table = any(path.suffix.lower()[1:] in SUFFIXES["Tables"] for path in request.paths)
    loaded = 0.5 if request.truth_paths else 1.0
    parsed = 0.9 * loaded if has_table else 0.0
    whole = open_files(
        request.paths,
        request.rate,
        part_of(progress, 0.0, parsed),
        is_whole=not request.channels,
        note=late_notes.append,
    )
    channels = channel_indices(request.channels, whole.names)
    require_supported(whole.rate, len(channels))
    truths = _open_truths(request, whole.rate)
    signal = excerpt(whole, channels, request.start, request.end)
    samples = _gather(signal, part_of(progress, parsed, loaded))
    if samples is None:
        raise InputError(
            f"{request.title} is empty: there are no samples"
            f"{' in that time range. Widen it' if whole.length else '. Choose another file'}."
        )
    recording = Recording(samples, signal.rate, signal.names, request.title)
    if request.start:
        late_notes.append(f"Times count from {request.start:g} s into the file.")
    truth = None
    if truths:
        truth = _read_truth(truths, recording, late_notes, part_of(progress, loaded, 1.0))
    progress(1.0)
    return replace(recording, truth=truth, notes=(*signal.notes, *late_notes))


def channel_indices(wanted: Sequence[int | str], names: Sequence[str]) -> list[int]:
    indices: list[int] = []
    for channel in wanted:
        span = re.fullmatch(r"(\d+)(?:-(\d+))?", str(channel))
        if isinstance(channel, str) and channel in names:
            indices.append(names.index(channel))
        elif span and 1 <= int(span[1]) <= (last := int(span[2] or span[1])) <= len(names):
            indices += range(int(span[1]) - 1, last)
        else:
            raise InputError(
                f"There is no channel {channel}. Choose numbers from 1 to {len(names)}, "
                f"or names: {', '.join(names[:16])}{', ...' if len(names) > 16 else '.'}"
            )
    if len(set(indices)) < len(indices):
        raise InputError("A channel is chosen twice. Choose each channel once.")
    return indices or list(range(len(names)))


def _gather(signal: Signal, progress: Progress) -> Array | None:
    spool = None
    with closing(finite(signal).blocks()) as blocks:
        for block in blocks:
            if spool is None:
                spool = Spool(block.shape[1:], block.dtype)
            if len(block):
                spool.append(block)
            progress(len(spool) / signal.length if signal.length else 0.0)
    return spool.array if spool else None


def _open_truths(request: FileInput, rate: float) -> list[Signal]:
    truths = []
    for path in request.truth_paths:
        signal = named_after(path, open_file(path, request.rate, assumed_rate=rate))
        notes = (f"{path.name} was resampled to {rate:g} Hz.",) * (signal.rate != rate)
        signal = replace(resampled(signal, rate), notes=notes)
        truths.append(excerpt(signal, range(len(signal.names)), request.start, request.end))
    if (count := sum(len(truth.names) for truth in truths)) > MAX_OUTPUTS:
        raise InputError(f"There are {count} true sources. Give at most {MAX_OUTPUTS}.")
    return truths


def _read_truth(
    truths: Sequence[Signal], recording: Recording, notes: list[str], progress: Progress
) -> Truth:
    length = len(recording.samples)
    joined = side_by_side([_fitted(truth, length, notes) for truth in truths], lambda index: None)
    notes += joined.notes
    sources = _gather(joined, progress)
    assert sources is not None
    return Truth(sources, joined.names, silences=find_silences(sources, recording.rate))


def _fitted(signal: Signal, length: int, notes: list[str]) -> Signal:
    """Cut a true source to the mixture's length, or continue it with silence."""
    subject = f"The true source {', '.join(signal.names)}"

    def blocks() -> Blocks:
        left = length
        with closing(signal.blocks()) as source:
            for block in source:
                if len(block) > left:
                    notes.append(f"{subject} was cut to the length of the mixture.")
                    yield block[:left]
                    return
                yield block
                left -= len(block)
        if left:
            notes.append(f"{subject} ends before the mixture and was padded with silence.")
            yield from in_blocks(np.broadcast_to(np.float32(0), (left, len(signal.names))))

    return replace(signal, blocks=blocks, length=length)
