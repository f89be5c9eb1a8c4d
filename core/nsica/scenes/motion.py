"""Where the mixing columns point at any time."""

import numpy as np
from numpy.typing import ArrayLike

from nsica.aliases import Array
from nsica.scenes.model import Motion, Scene


def columns_at(scene: Scene, times: ArrayLike) -> Array:
    """Seconds (T,) to unit columns (T, sensors, sources)."""
    paths = [column_at(source.path, scene.speed, times) for source in scene.sources]
    return np.stack(paths).transpose(2, 1, 0)


def column_at(path: Motion, speed: float, times: ArrayLike) -> Array:
    """Seconds (T,) to one source's unit column, (sensors, T)."""
    times = np.asarray(times, float)
    stops = np.array([path.column, *(jump.column for jump in path.jumps)])
    stops /= np.linalg.norm(stops, axis=1, keepdims=True)
    if path.kind == "jumping":
        return stops.T[:, np.searchsorted([jump.time for jump in path.jumps], times, "right")]
    if path.kind == "fixed":
        return np.broadcast_to(stops[0, :, None], (len(path.column), len(times)))
    return rotate(stops[0], path.plane, turned_by(path, speed, times))


def turned_by(path: Motion, speed: float, times: Array) -> Array:
    """(T,) radians by which a column has turned since time 0."""
    if path.kind == "swaying":
        return np.radians(path.swing) * np.sin(2 * np.pi * speed / path.period * times)
    return np.radians(path.turn if path.kind == "circling" else 0) * speed * times


def rotate(column: Array, plane: tuple[int, int], angles: Array) -> Array:
    """Turn (sensors,) by each of (T,) angles in a plane of sensors counted from 1: (sensors, T)."""
    first, second = plane[0] - 1, plane[1] - 1
    cos, sin = np.cos(angles), np.sin(angles)
    turned = np.repeat(column[:, None], len(angles), axis=1)
    turned[first] = cos * column[first] - sin * column[second]
    turned[second] = sin * column[first] + cos * column[second]
    return turned


def at_angle(degrees: float) -> tuple[float, float]:
    """The two-sensor column that points `degrees` from the first sensor's axis."""
    angle = np.radians(degrees)
    return round(float(np.cos(angle)), 4), round(float(np.sin(angle)), 4)
