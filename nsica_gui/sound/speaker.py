"""The sound card. Importing this needs system libraries that a computer may lack."""

import numpy as np
from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices

from nsica.aliases import Array

BUFFER_SECONDS = 0.2
SampleFormat = QAudioFormat.SampleFormat


class Speaker:
    """The default output, open in a format that it accepts. Raises OSError if there is none."""

    def __init__(self) -> None:
        device = QMediaDevices.defaultAudioOutput()
        if device.isNull():
            raise OSError("this computer has no sound output. Plug one in and play again")
        self._format = device.preferredFormat()
        self._format.setSampleFormat(SampleFormat.Float)
        if not device.isFormatSupported(self._format):
            self._format.setSampleFormat(SampleFormat.Int16)
        self.rate = self._format.sampleRate()
        self._sink = QAudioSink(device, self._format)
        self._sink.setBufferSize(self._format.bytesForDuration(round(BUFFER_SECONDS * 1e6)))
        self._stream = self._sink.start()
        if self._stream is None or self.is_lost:
            raise OSError(f"“{device.description()}” would not open. Another program may hold it")

    @property
    def is_lost(self) -> bool:
        # By name, because Qt has two enumerations of these states that never compare equal.
        return self._sink.state().name == "StoppedState"

    @property
    def room(self) -> int:
        """How many samples can be written now."""
        return self._format.framesForBytes(self._sink.bytesFree())

    @property
    def queued(self) -> int:
        return max(0, self._format.framesForBytes(self._sink.bufferSize()) - self.room)

    def write(self, samples: Array) -> None:
        """Send (samples,) within ±1 to the left and right loudspeakers."""
        frames: Array = np.zeros((len(samples), self._format.channelCount()), np.float32)
        frames[:, :2] = samples[:, None]
        if self._format.sampleFormat() == SampleFormat.Int16:
            frames = np.round(frames * 32767).astype(np.int16)
        self._stream.write(frames.tobytes())

    def close(self) -> None:
        self._sink.reset()
        self._sink.stop()
