"""Ready-made scenes."""

import math
from typing import Any

import numpy as np

from nsica.scenes.model import Jump, Motion, Part, Room, Scene, Seat, Source
from nsica.scenes.motion import at_angle
from nsica.scenes.sounds import MUSIC, VOICES

Parts = tuple[Part, ...]


def _throughout(sound: str, **values: Any) -> Parts:
    return (Part(sound=sound, **values),)


def _with_pause(sound: str, start: float, end: float, then: str | None = None) -> Parts:
    return Part(sound=sound, end=start), Part(sound=then or sound, start=end)


def _switching_pair(
    first: str = "english", second: str = "italian", music: str = "lovin"
) -> list[Parts]:
    """Section V-A: a voice gives way to music after a second's silence; another voice pauses."""
    return [_with_pause(first, 1.5, 2.5, then=music), _with_pause(second, 2.5, 3.5)]


def _fixed(*degrees: float) -> list[Motion]:
    return [Motion(column=at_angle(angle)) for angle in degrees]


def _circling(f1: float, f2: float, start: float = 0) -> list[Motion]:
    """A(t) = [[cos 2π f1 t, sin 2π f2 t], [-sin 2π f1 t, cos 2π f2 t]], turned by `start`."""
    return [
        Motion(kind="circling", column=at_angle(start), turn=-360 * f1),
        Motion(kind="circling", column=at_angle(start + 90), turn=-360 * f2),
    ]


def _drifting(*columns: tuple[float, ...]) -> list[Motion]:
    planes = ((1, 2), (2, 3), (3, 1))
    return [
        Motion(kind="circling", column=column, turn=5.0, plane=plane)
        for column, plane in zip(columns, planes, strict=True)
    ]


def _scene(
    title: str, description: str, tracks: list[Parts], paths: list[Motion], **values: Any
) -> Scene:
    """Each source also gets a seat of its own, for when the user puts the scene in a room."""
    bearings = np.linspace(45, 135, len(tracks)).tolist()
    sources = tuple(
        Source(parts=parts, path=path, seats=(Seat(bearing=bearing),))
        for parts, path, bearing in zip(tracks, paths, bearings, strict=True)
    )
    return Scene(title=title, description=description, sources=sources, **values)


def _tutorial_matrix() -> Scene:
    columns = ((0.8, 0.3, -0.3), (0.2, -0.8, 0.7), (0.3, 0.2, 0.3))
    return Scene(
        title="The tutorial's 3×3 matrix",
        description="Music and two voices through the fixed matrix of Chien's tutorial.",
        sources=tuple(
            Source(
                parts=_throughout(sound),
                path=Motion(column=column),
                seats=(Seat(bearing=bearing),),
                level=20 * math.log10(math.hypot(*column)),  # a path holds only the direction
            )
            for sound, column, bearing in zip(
                ("lovin", "english", "italian"), columns, (45, 90, 135), strict=True
            )
        ),
    )


def _reseat() -> Scene:
    first, second = _fixed(20, 80)
    return Scene(
        title="Room, changing seats",
        description="A voice falls silent and comes back from the other side of the room.",
        seconds=10,
        room=Room(),
        sources=(
            Source(
                parts=_with_pause("english", 4.5, 5.5),
                path=first,
                seats=(Seat(bearing=35), Seat(time=5, bearing=145)),
            ),
            Source(parts=_throughout("russian"), path=second),
        ),
    )


def paper_like(number: int) -> Scene:
    """Mixture `number` (from 0) of the paper's kind. The first is the paper's own scene.

    The others have its script with other clips, rates f1 and f2, and starting angles.
    """
    if number == 0:
        return PRESETS["paper"]
    rng = np.random.default_rng(number)
    first, second = rng.choice(list(VOICES), 2, replace=False).tolist()
    music = list(MUSIC)[number % len(MUSIC)]
    period_1, period_2 = int(rng.integers(16, 25)), int(rng.integers(10, 15))
    return _scene(
        f"The paper's kind, {number + 1}",
        f"The paper's script with f1 = 1/{period_1} Hz and f2 = 1/{period_2} Hz.",
        _switching_pair(first, second, music),
        _circling(1 / period_1, 1 / period_2, start=int(rng.integers(180))),
        seed=number,
    )


_TWO_VOICES = [_throughout("english"), _throughout("russian")]
_TRIO = [
    _with_pause("english", 2, 3),
    _throughout("russian", end=3.5),
    _throughout("lovin", start=1),
]

PRESETS: dict[str, Scene] = {
    "paper": _scene(
        "The paper's scene",
        "Section V-A: two circling sources; a voice gives way to music and another pauses.",
        _switching_pair(),
        _circling(1 / 20, 1 / 10),
    ),
    "fast": _scene(
        "The tutorial's fast scene",
        "Four times the paper's speed. The columns cross at 1.25 s and 3.75 s.",
        _switching_pair(),
        _circling(1 / 5, 1 / 2.5),
    ),
    "tutorial-3x3": _tutorial_matrix(),
    "still": _scene(
        "Still and switching",
        "The paper's sources switch on and off, but nothing moves.",
        _switching_pair(),
        _fixed(20, 80),
    ),
    "sway": _scene(
        "Swaying",
        "Both sources swing to and fro, so no velocity lasts.",
        _switching_pair(),
        [
            Motion(kind="swaying", column=at_angle(25), period=3.7),
            Motion(kind="swaying", column=at_angle(105), swing=-20, period=5.3),
        ],
    ),
    "jump": _scene(
        "A jump",
        "At 2.5 s one voice is replaced, with no pause, by another in a different place.",
        [_with_pause("english", 2.5, 2.5, then="russian"), _throughout("italian")],
        [
            Motion(
                kind="jumping", column=at_angle(70), jumps=(Jump(time=2.5, column=at_angle(140)),)
            ),
            *_fixed(15),
        ],
    ),
    "three": _scene(
        "Three sources",
        "Two voices and music drift and switch on three sensors.",
        _TRIO,
        _drifting((0.8, 0.5, -0.3), (-0.4, 0.8, 0.4), (0.5, -0.1, 0.8)),
    ),
    "spare": _scene(
        "A spare sensor",
        "Three sources on four sensors: one of the four outputs should stay off.",
        _TRIO,
        _drifting((0.8, 0.4, -0.3, 0.3), (-0.4, 0.8, 0.4, 0.2), (0.4, -0.1, 0.8, -0.4)),
        outputs=4,
    ),
    "crowd": _scene(
        "A crowd",
        "Three voices on two sensors: more sources than any matrix could unmix.",
        [_throughout(voice) for voice in VOICES],
        _fixed(15, 75, 135),
        outputs=3,
    ),
    "room": _scene(
        "A room",
        "Two voices reach two microphones 8 cm apart, with delays and echoes.",
        _TWO_VOICES,
        _fixed(20, 80),
        seconds=10,
        room=Room(),
    ),
    "reseat": _reseat(),
    "voices": _scene(
        "Two voices", "Two voices through a fixed matrix.", _TWO_VOICES, _fixed(20, 80)
    ),
    "tones": _scene(
        "Sine and sawtooth",
        "The textbook pair of sub-Gaussian sources.",
        [_throughout("sine", frequency=220), _throughout("sawtooth", frequency=347)],
        _fixed(20, 80),
    ),
    "uniform-laplace": _scene(
        "Uniform and Laplace",
        "One sub-Gaussian and one super-Gaussian source, as in the tutorial.",
        [_throughout("uniform"), _throughout("laplace")],
        _fixed(20, 80),
    ),
    "gaussians": _scene(
        "Two Gaussians",
        "White Gaussian sources look alike under any rotation, so nothing can separate them.",
        [_throughout("gaussian"), _throughout("gaussian")],
        _fixed(20, 80),
    ),
    "resonances": _scene(
        "Two resonances",
        "Gaussian sources that differ only in their spectra: their past tells them apart.",
        [_throughout("autoregressive", frequency=frequency) for frequency in (300, 1500)],
        _fixed(20, 80),
    ),
    "chaotic": _scene(
        "Chaos",
        "Two logistic maps: almost white, yet each sample follows exactly from the last.",
        [_throughout("chaotic"), _throughout("chaotic")],
        _fixed(20, 80),
    ),
}
