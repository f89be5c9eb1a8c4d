"""Scripted sound devices."""

from types import SimpleNamespace

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtMultimedia import QAudioFormat

from nsica_gui.live import microphone

RATE = 16_000


class FakeSpeaker:
    """Takes 50 ms at each turn, and keeps it."""

    rate, room, queued, is_lost = RATE, 800, 0, False

    def __init__(self):
        self.blocks = []

    def write(self, samples):
        self.blocks.append(samples)

    def close(self):
        pass


class Device:
    """Stands in for a stereo device and for the QAudioSource opened on it."""

    def __init__(self):
        self.blocks, self.opens, self.status = [], True, Qt.PermissionStatus.Granted

    def preferredFormat(self):
        wanted = QAudioFormat()
        wanted.setSampleRate(RATE)
        wanted.setChannelCount(2)
        return wanted

    def readAll(self):
        return QByteArray(self.blocks.pop(0).tobytes() if self.blocks else b"")

    def start(self):
        return self if self.opens else None

    def state(self):
        return SimpleNamespace(name="ActiveState")

    def description(self):
        return "<b>Pair</b>"

    def _agree(self, *_):
        return True

    id = isDefault = isFormatSupported = setBufferSize = reset = _agree


def plug_in_microphone(monkeypatch):
    """The one input that the window finds. It hears what is appended to its `blocks`."""
    device = Device()
    monkeypatch.setattr(microphone, "inputs", lambda: [device])
    monkeypatch.setattr(microphone, "permission", lambda: device.status)
    monkeypatch.setattr(microphone, "QAudioSource", lambda *_: device)
    return device
