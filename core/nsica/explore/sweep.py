"""One or two settings varied over a grid, on several seeds."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nsica.aliases import Array, Progress, ignore_progress
from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.measures import MEASURES, MeasureName
from nsica.explore.workers import Trial, Workers
from nsica.export import write_csv
from nsica.scenes import Scene

MAX_POINTS = 10_000
SEEDS = 2**31


@dataclass(frozen=True)
class Axis:
    """The name of one of `Experiment.knobs`, and the values to try."""

    name: str
    values: Sequence[Any]

    @classmethod
    def spanning(
        cls,
        experiment: Experiment,
        name: str,
        low: float | None = None,
        high: float | None = None,
        count: int = 7,
    ) -> Self:
        """Every choice of a setting, or `count` values spaced as on its slider."""
        knob = experiment.knob(name)
        if knob.choices or knob.kind is bool:
            return cls(name, knob.choices or (False, True))
        low, high = knob.low if low is None else low, knob.high if high is None else high
        if low is None or high is None or not -math.inf < low <= high < math.inf:
            raise InputError(f"Give {name} a range, with its low end first.")
        if not 1 <= count <= MAX_POINTS:
            raise InputError(f"Ask for 1 to {MAX_POINTS} values of {name}.")
        spaced = (np.geomspace if knob.log and low > 0 else np.linspace)(low, high, count)
        return cls(name, _tidy(spaced.tolist(), knob.kind is int))


def _tidy(values: list[float], are_whole: bool) -> tuple[float, ...]:
    """Values as short as a person would type them, with the ends kept."""
    if are_whole:
        return tuple(dict.fromkeys(map(round, values)))
    slack = 0.05 * np.abs(np.gradient(values)) if len(values) > 1 else np.zeros(1)
    slack[[0, -1]] = 0
    return tuple(dict.fromkeys(map(_shortest, values, slack)))


def _shortest(value: float, slack: float) -> float:
    rounded = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    return next(short for short in rounded if abs(short - value) <= slack)


class Point(NamedTuple):
    position: tuple[int, ...]  # along each axis, then the seed
    values: tuple[Any, ...]
    experiment: Experiment


class Sweep:
    """Every combination of the axes' values. Seed k adds k to the seeds of scene and method."""

    def __init__(self, experiment: Experiment, axes: Sequence[Axis], seeds: int = 1) -> None:
        self.axes = tuple(axes)
        self.shape = (*(len(axis.values) for axis in axes), seeds)
        if len({axis.name for axis in axes}) != len(axes) or len(axes) not in (1, 2):
            raise InputError("A sweep varies one or two different settings. Choose again.")
        if min(self.shape) < 1 or math.prod(self.shape) > MAX_POINTS:
            raise InputError(f"A sweep holds 1 to {MAX_POINTS} runs. Change its values or seeds.")
        if experiment.method is None:  # else the points might be given different methods
            method = experiment.plan(experiment.load()).method
            experiment = experiment.model_copy(update={"method": method})
        self.knobs = tuple(experiment.knob(axis.name) for axis in axes)
        # The seed varies slowest, so that a whole curve stands before its spread does.
        self.points = {
            (*at, seed): self._point(experiment, at, seed)
            for seed in range(seeds)
            for at in product(*map(range, self.shape[:-1]))
        }
        self.trials: dict[tuple[int, ...], Trial] = {}

    def run(
        self,
        workers: Workers | None = None,
        progress: Progress = ignore_progress,
        on_trial: Callable[[Point, Trial], None] = lambda point, trial: None,
    ) -> Self:
        """Run the points that have no result yet. `progress` cancels by raising."""
        points = [point for at, point in self.points.items() if at not in self.trials]
        with (
            nullcontext(workers) if workers else Workers() as pool,
            closing(pool.run([point.experiment for point in points])) as arrivals,
        ):
            for arrived in arrivals:
                for index, trial in arrived.items():
                    self.trials[points[index].position] = trial
                    on_trial(points[index], trial)
                progress(len(self.trials) / len(self.points))
        return self

    def grid(self, measure: MeasureName) -> Array:
        """An array of `shape`, with NaN for runs that are to come or have failed."""
        values = np.full(self.shape, np.nan)
        for position, trial in self.trials.copy().items():
            values[position] = getattr(trial.measures, measure)
        return values

    def summary(self, measure: MeasureName) -> tuple[Array, Array]:
        """The mean and the standard deviation over the seeds so far."""
        known = np.ma.masked_invalid(self.grid(measure))
        return known.mean(axis=-1).filled(np.nan), known.std(axis=-1).filled(np.nan)

    def save_csv(self, path: str | Path, *, overwrite: bool = False) -> None:
        """One row for each finished run."""
        header = [*(axis.name for axis in self.axes), "seed_offset", *MEASURES, "error"]
        rows = [
            [*self.points[at].values, at[-1], *trial.measures, trial.error]
            for at, trial in sorted(self.trials.copy().items())
        ]
        write_csv(Path(path), header, rows, overwrite=overwrite)

    def _point(self, experiment: Experiment, at: tuple[int, ...], seed: int) -> Point:
        values = {axis.name: axis.values[i] for axis, i in zip(self.axes, at, strict=True)}
        varied = experiment.with_values(values)
        if seed:
            seeds = {"seed": varied.settings.get("seed", 0)}
            if isinstance(varied.input, Scene):
                seeds["scene.seed"] = varied.input.seed
            varied = varied.with_values({k: (v + seed) % SEEDS for k, v in seeds.items()})
        return Point((*at, seed), tuple(values.values()), varied)
