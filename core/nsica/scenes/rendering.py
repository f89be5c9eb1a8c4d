"""From a scene's data to its samples."""

import zlib
from functools import partial

import numpy as np

from nsica.aliases import Array
from nsica.recording import Recording, Truth
from nsica.scenes import room, script, sounds
from nsica.scenes.model import Part, Scene
from nsica.scenes.motion import column_at, columns_at

SOURCE_RMS = 0.05  # leaves room for the peaks of speech below full scale
FADE_SECONDS = 0.01
BLOCK = 2**13


def render(scene: Scene) -> Recording:
    """Mix a scene: x(t) = A(t) s(t) + noise. In a room the truth is each source at microphone 1."""
    tracks = np.stack([_track(scene, index) for index in range(len(scene.sources))])
    mixture = np.zeros((scene.sensors, scene.length))
    for source, track in zip(scene.sources, tracks, strict=True):
        if scene.room:
            image = room.heard(track, source.seats, scene.room, scene.sensors, scene.rate)
            mixture += image
            track[:] = image[0]
            continue
        for first in range(0, scene.length, BLOCK):
            block = slice(first, min(first + BLOCK, scene.length))
            times = np.arange(block.start, block.stop) / scene.rate
            mixture[:, block] += column_at(source.path, scene.speed, times) * track[block]

    samples = np.random.default_rng(scene.seed).standard_normal((scene.length, scene.sensors))
    samples *= np.sqrt(np.vdot(mixture, mixture) / mixture.size) * 10 ** (-scene.snr / 20)
    samples += mixture.T
    truth = Truth(
        np.ascontiguousarray(tracks.T),
        tuple(source.title for source in scene.sources),
        None if scene.room else partial(columns_at, scene),
        script.silences(scene),
        script.events(scene),
    )
    names = tuple(f"x{n + 1}" for n in range(scene.sensors))
    return Recording(samples, scene.rate, names, scene.title, truth)


def _track(scene: Scene, index: int) -> Array:
    """(samples,) one source. Parts gate sounds that run on, so moving an edge shifts no sound."""
    source = scene.sources[index]
    track = np.zeros(scene.length)
    ramp = np.linspace(0, 1, round(FADE_SECONDS * scene.rate), endpoint=False)
    for part, end in script.played(source, scene.seconds):
        span = slice(round(part.start * scene.rate), round(end * scene.rate))
        track[span] = _sound(scene, index, part)[span]
        piece = track[span]
        fade = ramp[: len(piece)]
        piece[: len(fade)] *= fade
        piece[::-1][: len(fade)] *= fade
    track *= SOURCE_RMS * 10 ** (source.level / 20)
    return track


def _sound(scene: Scene, index: int, part: Part) -> Array:
    """(samples,) the sound of a part over the whole scene."""
    if part.file:
        entry = next(p.start for p in scene.sources[index].parts if p.file == part.file)
        sound = sounds.file_excerpt(part.file, scene.length, scene.rate)
        return np.roll(sound, round(entry * scene.rate))
    name = str(part.sound)
    # Keyed by the sound and not the source's place, so that editing one source leaves the others.
    earlier = sum(any(p.sound == name for p in source.parts) for source in scene.sources[:index])
    rng = np.random.default_rng([scene.seed, zlib.crc32(name.encode()), earlier])
    if name in sounds.CLIPS:
        return sounds.clip_excerpt(name, scene.length, scene.rate, rng)
    return sounds.generate(name, scene.length, part.frequency / scene.rate, rng)
