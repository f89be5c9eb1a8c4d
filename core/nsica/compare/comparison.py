"""Several methods on the same mixtures."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from nsica.aliases import Array, Progress, ignore_progress
from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.files import FileInput
from nsica.recording import Recording
from nsica.run import Run
from nsica.scenes import Scene, paper_like
from nsica.scores import Scoreboard, Scores, kurtosis, mean_of_known, predictability

BATCH_RIVALS = ("vb-ica", "bica-hmm", "s-ica", "gp-ica")
ONLINE_RIVALS = ("ovb-ica", "ns-ica", "smc-ica")
PROPOSED = ("nb-ica", "olgp-ica")
DEFAULT_METHODS = ("fastica", *BATCH_RIVALS, *ONLINE_RIVALS, *PROPOSED, "olgp-spectral")
MAX_VALUES = 20_000_000
"""Samples of all channels of one input. Every output is kept, and batch methods hold it whole."""
WARM_UP_FRAMES = 4


def paper_mixtures(count: int = 6) -> list[Scene]:
    """The paper's scene and others of its kind, as in its section V-C."""
    return [paper_like(number) for number in range(count)]


@dataclass(frozen=True, eq=False)
class Attempt:
    """One method on one mixture: a finished `run`, or else an `error`."""

    experiment: Experiment
    run: Run | None = None
    seconds: float = np.nan  # of one processor core, without compilation
    error: str = ""

    @property
    def outputs(self) -> Array:
        """(samples, outputs)"""
        assert self.run is not None, self.error
        return self.run.history.view().sources

    @cached_property
    def scores(self) -> Scores | None:
        if self.run is None or self.run.recording.truth is None:
            return None
        return Scoreboard(self.run.recording).update(self.run.history.view())

    @cached_property
    def output_order(self) -> list[int]:
        """Every output once: first those matched to a source, in the sources' order."""
        matched = [m for m in self.scores.outputs if m is not None] if self.scores else []
        return list(dict.fromkeys([*matched, *range(self.outputs.shape[1])]))

    @cached_property
    def matched(self) -> Array:
        """The outputs in the sources' order, sign and level; as they are if there is no truth."""
        if self.scores is None:
            return self.outputs
        return self.outputs[:, [output or 0 for output in self.scores.outputs]] * self.scores.gains

    @cached_property
    def measures(self) -> "Standing":
        method = str(self.experiment.method)
        if self.run is None:
            return Standing(method, failures=1)
        blind = Standing(
            method, kurtosis=mean_of_known(kurtosis(self.matched)), seconds=self.seconds
        )
        truth = self.run.recording.truth
        if truth is None or self.scores is None:
            return blind
        gap = np.abs(predictability(truth.sources) - predictability(self.matched))
        return blind._replace(
            sir=self.scores.mean_sir,
            predictability_error=mean_of_known(gap),
            mixing_error=self.scores.mean_mixing_error,
        )


class Standing(NamedTuple):
    """A method's means over sources and mixtures. NaN where a measure is not defined."""

    method: str
    sir: float = np.nan
    predictability_error: float = np.nan
    mixing_error: float = np.nan
    kurtosis: float = np.nan
    seconds: float = np.nan
    failures: int = 0


class Comparison:
    """Runs one attempt at a time, so that each has a core to itself and its timing is fair."""

    def __init__(
        self,
        inputs: Sequence[Scene | FileInput],
        methods: Sequence[str] = DEFAULT_METHODS,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """`settings` holds, by method, those that differ from the defaults."""
        if not inputs or not methods:
            raise InputError(
                "There is nothing to compare. Choose an input and at least one method."
            )
        self.inputs = tuple(inputs)
        self.methods = tuple(dict.fromkeys(methods))
        self.settings = {method: dict((settings or {}).get(method, {})) for method in self.methods}
        for method in self.methods:
            self._experiment(method, 0).check_settings()
        self.recordings: dict[int, Recording] = {}
        self.attempts: dict[tuple[str, int], Attempt] = {}
        """By method and number of the mixture."""

    def run(
        self,
        progress: Progress = ignore_progress,
        on_attempt: Callable[[Attempt], None] = lambda attempt: None,
    ) -> Self:
        """Make the attempts that are still to be made. `progress` cancels by raising."""
        total = len(self.inputs) * len(self.methods)

        def overall(share: float) -> None:
            progress((len(self.attempts) + share) / total)

        for number in range(len(self.inputs)):
            recording = self._recording(number, lambda share: overall(0))
            for method in self.methods:
                if (method, number) not in self.attempts:
                    experiment = self._experiment(method, number)
                    attempt = _attempt(experiment, recording, overall, warm_up=number == 0)
                    _ = attempt.measures  # computed here, so that a window's thread need not
                    self.attempts[method, number] = attempt
                    on_attempt(attempt)
        return self

    def take_over(self, earlier: "Comparison") -> None:
        """Keep the runs of `earlier` that would be repeated, unless all would: that is a rerun."""
        kept = {
            (method, number): attempt
            for (method, number), attempt in earlier.attempts.items()
            if attempt.run is not None
            and method in self.methods
            and number < len(self.inputs)
            and attempt.experiment == self._experiment(method, number)
        }
        if self.methods != earlier.methods or len(kept) < len(self.inputs) * len(self.methods):
            self.attempts |= kept
            self.recordings |= {number: earlier.recordings[number] for _, number in kept}

    def attempts_of(self, method: str) -> list[Attempt]:
        return [made for (name, _), made in self.attempts.copy().items() if name == method]

    def standings(self) -> list[Standing]:
        """One for each method attempted so far, the highest SIR first."""
        found = []
        for method in self.methods:
            if rows := [attempt.measures[1:] for attempt in self.attempts_of(method)]:
                *measures, failures = np.array(rows).T
                sir, gap, error, peakedness, seconds = map(mean_of_known, measures)
                failed = int(failures.sum())
                found.append(Standing(method, sir, gap, error, peakedness, seconds, failed))
        return sorted(found, key=lambda standing: np.nan_to_num(-standing.sir, nan=np.inf))

    def _experiment(self, method: str, number: int) -> Experiment:
        return Experiment(input=self.inputs[number], method=method, settings=self.settings[method])

    def _recording(self, number: int, progress: Progress) -> Recording:
        if number not in self.recordings:
            recording = Experiment(input=self.inputs[number]).load(progress)
            if recording.samples.size > MAX_VALUES:
                longest = MAX_VALUES / recording.sensors / recording.rate
                raise InputError(
                    f"{recording.title} is too long to compare methods on. "
                    f"Choose at most {longest:.0f} s of it."
                )
            self.recordings[number] = recording
        return self.recordings[number]


def _attempt(
    experiment: Experiment, recording: Recording, progress: Progress, warm_up: bool
) -> Attempt:
    try:
        run = experiment.start(recording)
        with threadpool_limits(1):
            if warm_up:  # a short untimed run takes on the imports and the compilation
                opening = recording.samples[: WARM_UP_FRAMES * run.engine.layout.frame_length]
                rehearsal = Run(replace(recording, samples=opening), run.method, run.settings)
                rehearsal.finish(lambda share: progress(0))
            began = time.thread_time()
            run.finish(progress)
            return Attempt(experiment, run, time.thread_time() - began)
    except (InputError, ArithmeticError, np.linalg.LinAlgError) as error:
        return Attempt(experiment, error=str(error))
