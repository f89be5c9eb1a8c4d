"""Sound files: through soundfile, and through PyAV where soundfile cannot read them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import soundfile

from nsica.blocks import BLOCK_VALUES
from nsica.errors import InputError
from nsica.files.signal import Blocks, Signal

if TYPE_CHECKING:
    from av.container import InputContainer

_UNKNOWN_LENGTH = 2**62
_WIDE_SUBTYPES = ("PCM_32", "DOUBLE", "ALAC_32")  # more precise than float32
# Containers that hold their own samples. FFmpeg would also follow playlists to other places.
_CONTAINERS = "aac,ac3,aiff,amr,asf,au,avi,caf,eac3,flac,matroska,mov,mp3,mpegts,ogg,w64,wav,wv"


class _ForwardFile(soundfile.SoundFile):
    """soundfile seeks after every read of a seekable file, which disturbs an MP3 decoder."""

    def seekable(self) -> bool:
        return False


def native_name(path: Path) -> str | bytes:
    """The name as soundfile needs it: given text, it fails on accents that the locale lacks."""
    return str(path) if os.name == "nt" else os.fsencode(path)


def open_sound(path: Path) -> Signal:
    if path.suffix.lower() in (".raw", ".pcm"):
        raise InputError(
            f"{path.name} is raw audio: it has no header to give its sample rate, channels and "
            "encoding. Import it in an audio editor and save it as WAV."
        )
    try:
        # Given the name of a false MP3, libsndfile would print its attempts to decode it.
        with path.open("rb") as raw, _ForwardFile(raw) as file:
            file.read(1)
            if file.frames < _UNKNOWN_LENGTH:
                return _signal(path, _read_blocks, file.samplerate, file.channels, file.frames)
    except soundfile.SoundFileError:
        pass
    return _open_with_av(path)


def _signal(
    path: Path, read: Callable[[Path], Blocks], rate: float, channels: int, length: int
) -> Signal:
    return Signal(
        lambda: read(path),
        rate,
        tuple(f"x{n + 1}" for n in range(channels)),
        length,
        lambda sample, channel: f"In {path.name}, sample {sample} of channel {channel + 1}",
    )


def _damaged(path: Path, seconds: float) -> InputError:
    return InputError(
        f"{path.name} is damaged or cut off after {seconds:.2f} s. "
        "Choose a time range that ends before then, or use another copy."
    )


def _read_blocks(path: Path) -> Blocks:
    with _ForwardFile(native_name(path)) as file:
        dtype = "float64" if file.subtype in _WIDE_SUBTYPES else "float32"
        rows, position = max(1, BLOCK_VALUES // 8 // file.channels), 0
        try:
            while len(block := file.read(rows, dtype, always_2d=True)):
                position += len(block)
                yield block
        except soundfile.SoundFileError:
            raise _damaged(path, position / file.samplerate) from None


def _container(path: Path) -> "InputContainer":
    import av

    # An absolute path cannot be mistaken for a protocol, as "12:30.m4a" would be.
    options = {"format_whitelist": _CONTAINERS}
    return av.open(str(path.absolute()), container_options=options, metadata_errors="replace")


def _open_with_av(path: Path) -> Signal:
    import av

    try:
        with _container(path) as container:
            if not container.streams.audio:
                raise InputError(f"{path.name} has no sound track. Choose a file with sound.")
            # The first frame knows better than the header: HE-AAC doubles the stated rate.
            frame = next(container.decode(audio=0))
            length = (container.duration or 0) * frame.rate // av.time_base
            return _signal(path, _decode_blocks, frame.rate, frame.layout.nb_channels, length)
    except (av.FFmpegError, StopIteration):
        raise InputError(
            f"{path.name} cannot be read: its format or encoding is not supported, or it is "
            "damaged. Save it as WAV or FLAC, or as CSV if it is a table of numbers."
        ) from None


def _decode_blocks(path: Path) -> Blocks:
    import av

    seconds = 0.0
    converter = av.AudioResampler(format="flt", frame_size=8192)
    try:
        with _container(path) as container:
            for decoded in container.decode(audio=0):
                decoded.pts = None
                for frame in converter.resample(decoded):
                    seconds += frame.samples / frame.rate
                    yield frame.to_ndarray().reshape(frame.samples, -1)
            for frame in converter.resample(None):
                yield frame.to_ndarray().reshape(frame.samples, -1)
    except (av.FFmpegError, ValueError):
        raise _damaged(path, seconds) from None
