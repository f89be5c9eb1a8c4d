"""Rebuild the bundled clips from Debian 12 packages. Needs apt-get, dpkg-deb and ffmpeg.

assets/CREDITS.md names each author and licence.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

RATE = 16_000
SECONDS = 12
PEAK = 0.7
BLOCK = RATE // 100
LONGEST_PAUSE_BLOCKS = 15
ASSETS = Path(__file__).resolve().parents[1] / "assets"


class Origin(NamedTuple):
    package: str
    pattern: str  # under usr/share
    start: float = 0
    seconds: float = SECONDS
    is_speech: bool = False


ORIGINS = {
    "english": Origin("pocketsphinx-testdata", "**/librivox/*.wav", is_speech=True),
    "italian": Origin(
        "asterisk-core-sounds-it-g722", "**/it_IT_m_Carlo/demo-instruct.g722", is_speech=True
    ),
    "russian": Origin(
        "asterisk-core-sounds-ru-g722", "**/ru_RU_f_IvrvoiceRU/demo-instruct.g722", is_speech=True
    ),
    "lovin": Origin("freedink-data", "**/lovin.ogg", start=30),
    "credits": Origin("blobwars-data", "**/music/credits", start=60),
    "arctic": Origin("blobwars-data", "**/music/arctic", start=60),
    "tabla": Origin("sonic-pi-samples", "**/loop_tabla.flac"),
    "guitar": Origin("sonic-pi-samples", "**/guit_em9.flac", seconds=4),
}


def unpack(packages: set[str], folder: Path) -> None:
    subprocess.run(["apt-get", "download", *packages], cwd=folder, check=True)
    for archive in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", archive, folder], check=True)


def decode(path: Path) -> np.ndarray:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-ac", "1", "-ar", str(RATE)]
    raw = subprocess.run([*command, "-f", "f32le", "-"], capture_output=True, check=True).stdout
    return np.frombuffer(raw, "<f4")


def shorten_pauses(speech: np.ndarray) -> np.ndarray:
    """Cut the middle out of long pauses, so that a scene's only silences are its scripted ones."""
    blocks = speech[: len(speech) // BLOCK * BLOCK].reshape(-1, BLOCK)
    is_loud = blocks.std(axis=1) > 0.15 * speech.std()
    is_near_sound = np.convolve(is_loud, np.ones(LONGEST_PAUSE_BLOCKS), "same") > 0
    return blocks[is_near_sound].ravel()


def excerpt(origin: Origin, root: Path) -> np.ndarray:
    sound = np.concatenate([decode(path) for path in sorted(root.glob(origin.pattern))])
    if origin.is_speech:
        sound = shorten_pauses(sound)
    sound = sound[round(origin.start * RATE) :][: round(origin.seconds * RATE)]
    sound = sound - sound.mean()
    # Faded ends let a long scene loop the clip without a click.
    ramp = np.arange(len(sound)) / BLOCK
    sound = sound * np.minimum(1, np.minimum(ramp, ramp[::-1]))
    return PEAK * sound / np.abs(sound).max()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        unpack({origin.package for origin in ORIGINS.values()}, folder)
        for clip, origin in ORIGINS.items():
            sound = excerpt(origin, folder / "usr" / "share")
            soundfile.write(ASSETS / f"{clip}.flac", sound, RATE, "PCM_16")


if __name__ == "__main__":
    main()
