"""What a student sees at a step of a bundled lesson."""

from functools import cache

import numpy as np

from nsica.diagnose.traces import angle_between, width
from nsica.explore.lesson import bundled_lessons
from nsica.explore.session import open_session
from nsica.scores import Scoreboard

BLUE, ORANGE = 0, 1
BLUE_PAUSE, ORANGE_PAUSE = slice(6, 10), slice(10, 14)
"""Frames of the paper's script."""

_runs = {}


@cache
def steps_of(lesson):
    session = open_session(bundled_lessons()[lesson - 1])
    experiments = session.lesson.experiments(session.experiment)
    return list(zip(session.lesson.steps, experiments, strict=True))


class Seen:
    """A step's run. `moved` holds the values to which the student has moved its controls."""

    def __init__(self, lesson, number, moved=None):
        self.step, experiment = steps_of(lesson)[number - 1]
        moved = dict(moved or {})
        assert set(moved) <= set(self.step.controls) or "sweep" in self.step.views
        experiment = experiment.with_method(moved.pop("method", experiment.method))
        self.experiment = experiment.with_values(moved)
        key = self.experiment.model_dump_json()
        if key not in _runs:
            _runs[key] = self.experiment.start().finish()
        self.run = _runs[key]
        self.view = self.run.history.view()
        self.samples, self.truth = self.run.recording.samples, self.run.recording.truth
        self.scores = Scoreboard(self.run.recording).update(self.view)
        self.sir = self.scores.sir

    @property
    def answer(self):
        """The choice that the lesson marks as right."""
        return self.step.choices[self.step.correct - 1]

    def by_source(self, values, axis=1):
        """`values` with the outputs along `axis` put in the order of the true sources."""
        return np.take(values, self.scores.outputs, axis)

    @property
    def width(self):
        """(frames, sources) degrees"""
        return self.by_source(width(self.view))

    @property
    def prior_width(self):
        return self.by_source(np.degrees(np.linalg.norm(self.view.prior_spread, axis=1)))

    @property
    def miss(self):
        """(frames, sources) degrees between the estimated and the true column."""
        true = self.truth.columns(self.view.times)
        return angle_between(self.by_source(self.view.mixing, 2), true)

    @property
    def ard(self):
        """(frames, sources, sensors)"""
        return self.by_source(self.view.ard)

    def degrees(self, seconds):
        """(times, sources) the true angles, unwrapped."""
        columns = self.truth.columns(np.array(seconds, float))
        return np.unwrap(np.degrees(np.arctan2(columns[:, 1], columns[:, 0])), period=360, axis=0)

    def climb(self, frame):
        """The bound after each of a frame's updates."""
        return np.array([sum(seen.terms.values()) for _, seen in self.run.inspect(frame).updates])

    def shares(self, signals):
        """(signals, sources) the share of each signal's power that each true source explains."""
        count = signals.shape[1]
        return np.corrcoef(signals.T, self.truth.sources.T)[:count, count:] ** 2
