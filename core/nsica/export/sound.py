"""Samples as 24-bit WAV or FLAC, with one gain and no clipping."""

import errno
from pathlib import Path

import soundfile

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import in_blocks
from nsica.errors import InputError
from nsica.export.atomic import atomic
from nsica.files.sound import native_name
from nsica.recording import Recording

WAV_BYTES = 2**32 - 2**16
"""WAV counts bytes in 32 bits. A longer file is written as RF64, its 64-bit form."""
_FLAC_CHANNELS = 8


def common_gain(*signals: Array) -> float:
    """One gain for all of `signals`: 1, unless they would clip or be too faint to hear."""
    blocks = (block for signal in signals for block in in_blocks(signal))
    peak = max((float(abs(block).max()) for block in blocks), default=0.0)
    return 1.0 if peak == 0 or 0.1 <= peak <= 0.99 else 0.9 / peak


def write_recording(
    recording: Recording, path: Path, overwrite: bool = False, progress: Progress = ignore_progress
) -> None:
    """Write all the sensors to one file, WAV or FLAC as the suffix says."""
    with atomic(path, overwrite) as draft:
        samples = recording.samples
        write_sound(draft, samples, recording.rate, common_gain(samples), progress)


def write_sound(
    path: Path, samples: Array, rate: float, gain: float, progress: Progress = ignore_progress
) -> None:
    """Write (samples, channels) straight to `path`. These formats hold only whole rates."""
    channels, container = samples.shape[1], path.suffix[1:].upper()
    if container not in ("WAV", "FLAC"):
        raise InputError(f"Sound cannot be saved as {path.suffix!r}. Use .wav or .flac.")
    if container == "FLAC" and channels > _FLAC_CHANNELS:
        raise InputError(f"FLAC holds at most {_FLAC_CHANNELS} channels. Save as WAV.")
    if container == "WAV" and 3 * samples.size > WAV_BYTES:
        container = "RF64"
    name, written = native_name(path), 0
    try:
        with soundfile.SoundFile(
            name, "w", round(rate), channels, "PCM_24", format=container
        ) as file:
            file.comment = f"Written by nsica with a gain of {gain:.9g}"
            for block in in_blocks(samples):
                file.write(block.astype(float) * gain)
                written += len(block)
                progress(written / len(samples))
        # libsndfile is silent about a failure while it closes a file.
        is_whole = not written or len(soundfile.read(name, start=written - 1)[0]) == 1
    except (soundfile.SoundFileError, AssertionError):  # soundfile asserts on a short write
        is_whole = False
    if not is_whole:
        raise OSError(errno.EIO, "the sound was not written in full")
