"""Sound inputs. Importing this needs system libraries that a computer may lack."""

import sys
import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QCoreApplication, QIODevice, QMicrophonePermission, QObject, Qt
from PySide6.QtMultimedia import QAudioDevice, QAudioFormat, QAudioSource, QMediaDevices

from nsica.aliases import Array
from nsica.errors import InputError
from nsica.limits import MAX_CHANNELS, MAX_RATE
from nsica.spool import Spool
from nsica_gui.worker import Thread

BUFFER_SECONDS = 20.0
"""Qt fills this without Python, so no sound is lost while the interpreter is held up."""
READ_MILLISECONDS = 20
PROBE_SECONDS = 1.0
PERMISSION_ADVICE = (
    "Allow microphone access in the system's privacy settings, for nsica or for the terminal "
    "that started it"
)
SampleFormat = QAudioFormat.SampleFormat


def inputs() -> list[QAudioDevice]:
    """Those with two or more channels come first, and the system's default before its equals."""
    devices = QMediaDevices.audioInputs()
    return sorted(devices, key=lambda device: (channels_of(device) < 2, not device.isDefault()))


def channels_of(device: QAudioDevice) -> int:
    """Its own count. The maximum would be a sound server's, which copies one channel to many."""
    return min(device.preferredFormat().channelCount(), MAX_CHANNELS)


def permission() -> Qt.PermissionStatus:
    # Qt can ask on macOS only from an application bundle, and otherwise answers "denied". The
    # system then asks by itself when the device opens, and delivers silence if it is refused.
    if sys.platform == "darwin" and not getattr(sys, "frozen", False):
        return Qt.PermissionStatus.Granted
    return _application().checkPermission(QMicrophonePermission())


def request_permission(receiver: QObject, answered: Callable[..., None]) -> None:
    _application().requestPermission(QMicrophonePermission(), receiver, answered)


def _application() -> QCoreApplication:
    application = QCoreApplication.instance()
    assert application is not None
    return application


class Capture(Thread):
    """Appends what a device hears to `samples` until it is cancelled, or ends with a `fault`.

    It has a thread to itself, so that neither the window nor the method can make it miss sound.
    """

    def __init__(self, device: QAudioDevice) -> None:
        super().__init__()
        self.device, self.name = device, f"“{device.description()}”"
        self.channels = channels_of(device)
        if self.channels < 2:
            raise InputError(
                f"{self.name} is mono, and separation needs two or more channels. Choose another "
                "input, such as a stereo microphone or an audio interface."
            )
        self.rate = min(device.preferredFormat().sampleRate(), int(MAX_RATE))
        self.samples = Spool((self.channels,), np.float32)
        self.fault = ""
        self._probed = time.monotonic()
        self._format = device.preferredFormat()
        self._format.setSampleRate(self.rate)
        self._format.setChannelCount(self.channels)
        self._format.setSampleFormat(SampleFormat.Float)
        if not device.isFormatSupported(self._format):
            self._format.setSampleFormat(SampleFormat.Int16)

    def run(self) -> None:
        source = QAudioSource(self.device, self._format)
        source.setBufferSize(self._format.bytesForFrames(round(BUFFER_SECONDS * self.rate)))
        stream = source.start()
        if stream is None or _has_stopped(source):
            self.fault = (
                f"{self.name} would not open. It may be unplugged, or held by another program. "
                f"{PERMISSION_ADVICE}."
            )
            return
        try:
            while not self.is_cancelled and not self.fault:
                self.msleep(READ_MILLISECONDS)
                self._drain(stream)
                QCoreApplication.processEvents()
                if _has_stopped(source) or self._has_vanished():
                    self.fault = self.unplugged
        except OSError as error:
            self.fault = f"Capture stopped: {error.strerror or error}. Free some disk space."
        source.reset()

    @property
    def unplugged(self) -> str:
        return f"{self.name} was unplugged or switched off, so capture stopped."

    def _has_vanished(self) -> bool:
        """Whether the device can no longer be opened.

        PulseAudio moves a stream from an unplugged device to another, and Qt tells of neither
        unless the device was the default.
        """
        if sys.platform != "linux" or time.monotonic() < self._probed + PROBE_SECONDS:
            return False
        self._probed = time.monotonic()
        probe = QAudioSource(self.device, self._format)
        has_failed = probe.start() is None or _has_stopped(probe)
        probe.reset()
        return has_failed

    def _drain(self, stream: QIODevice) -> None:
        data = stream.readAll().data()
        if self._format.sampleFormat() == SampleFormat.Float:
            values: Array = np.nan_to_num(np.frombuffer(data, np.float32), posinf=1, neginf=-1)
        else:
            values = np.frombuffer(data, np.int16).astype(np.float32) / 32768
        if len(values):
            self.samples.append(values.reshape(-1, self.channels))


def _has_stopped(source: QAudioSource) -> bool:
    # By name, because Qt has two enumerations of these states that never compare equal.
    return source.state().name == "StoppedState"
