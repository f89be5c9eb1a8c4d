"""Sound in a simulated room, by the image-source method."""

from functools import lru_cache

import numpy as np

from nsica.aliases import Array
from nsica.scenes.model import Room, Seat

SIZE = (5.2, 4.2, 2.8)
MIDDLE = np.array([2.5, 2.0, 1.2])  # off centre, or opposite walls' echoes would coincide
MOUTH_ABOVE_MICROPHONES = 0.05
MOVE_SECONDS = 0.01


def heard(track: Array, seats: tuple[Seat, ...], room: Room, sensors: int, rate: int) -> Array:
    """(sensors, samples): one source at every microphone."""
    from scipy.signal import oaconvolve

    times = np.arange(len(track)) / rate
    image = np.zeros((sensors, len(track)))
    for seat in reversed(seats):
        share = 1 if seat is seats[0] else np.clip((times - seat.time) / MOVE_SECONDS, 0, 1)
        response = _response(room, sensors, seat.bearing, seat.distance, rate)
        image += oaconvolve((share * track)[None], response, axes=1)[:, : len(track)]
        track = (1 - share) * track
    return image


@lru_cache(maxsize=64)
def _response(room: Room, sensors: int, bearing: float, distance: float, rate: int) -> Array:
    """(sensors, taps), of unit energy at the first microphone so that levels keep their meaning."""
    import pyroomacoustics

    absorption, order = pyroomacoustics.inverse_sabine(room.reverberation, SIZE)
    walls = pyroomacoustics.Material(absorption)
    box = pyroomacoustics.ShoeBox(SIZE, rate, materials=walls, max_order=order)
    along = room.spacing * (np.arange(sensors) - (sensors - 1) / 2)
    box.add_microphone_array(MIDDLE[:, None] + np.outer([1, 0, 0], along))
    angle = np.radians(bearing)
    offset = np.array([distance * np.cos(angle), distance * np.sin(angle), MOUTH_ABOVE_MICROPHONES])
    box.add_source(MIDDLE + offset)
    box.compute_rir()
    taps = min(len(of_source[0]) for of_source in box.rir)
    response = np.array([of_source[0][:taps] for of_source in box.rir], float)
    return response / np.linalg.norm(response[0])
