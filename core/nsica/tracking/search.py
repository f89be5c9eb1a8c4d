"""Finds the best hypothesis of a frame: carry on, follow a lead, add a source, or jump."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nsica.inspection import Factor
from nsica.tracking import graph
from nsica.tracking.association import Jump, Proposal
from nsica.tracking.fit import Fit
from nsica.tracking.hypotheses import Hypothesis, Newcomer, with_jump
from nsica.tracking.path import knot_weights
from nsica.tracking.scout import Lead

# A rival must gain this much, and this share of the cells must speak for its new column.
RIVAL_NATS = 60.0
RIVAL_SUPPORT = 0.012
LEAST_JUMP = 0.2  # radians

Stage = tuple[Factor, Fit]


@dataclass(frozen=True)
class Search:
    """The search within one frame."""

    begin: Callable[[Hypothesis], Fit]
    place_vacant: Callable[[Hypothesis], Hypothesis]
    newcomer: Newcomer
    source_factor: Factor
    sweeps: int

    def run(self, proposal: Proposal) -> Iterator[Stage]:
        """Yield after every update that is kept. The last fit is the best."""
        fit = self.begin(self.place_vacant(proposal.hypothesis))
        yield graph.LEADS, fit
        yield from self._sweep(fit)
        if (rival := self._one_more_source(fit)) is not None:
            fit = rival
            yield graph.RESTART, fit
        for jump in proposal.jumps:
            if (rival := self._best_jump(fit, jump)) is not None:
                fit = rival
                yield graph.RESTART, fit

    def _sweep(self, fit: Fit) -> Iterator[Stage]:
        for _ in range(self.sweeps):
            fit.refit_sources()
            yield self.source_factor, fit
            at_rest = fit.step_paths()
            yield graph.PATHS, fit
            if at_rest:
                break
        fit.refit_sources()
        fit.filter_sources()
        yield self.source_factor, fit

    def _challenge(self, fit: Fit, hypothesis: Hypothesis, new: int) -> Fit | None:
        """The fit of a `hypothesis` that adds path `new`, if that is clearly better than `fit`."""
        rival = self.begin(hypothesis)
        for _ in self._sweep(rival):
            pass
        is_heard = rival.support[:, new].sum() > RIVAL_SUPPORT * rival.floor.size
        return rival if is_heard and rival.objective() > fit.objective() + RIVAL_NATS else None

    def _one_more_source(self, fit: Fit) -> Fit | None:
        """Once the columns span the sensors, a vacant one is left nothing unless it is tried."""
        known = fit.hypothesis.known
        if known.all() or known.sum() < fit.columns.shape[2]:
            return None
        new = int(known.argmin())
        widened = known | (np.arange(len(known)) == new)
        return self._challenge(fit, replace(fit.hypothesis, known=widened), new)

    def _best_jump(self, fit: Fit, jump: Jump) -> Fit | None:
        jumped = {output for output, _ in fit.hypothesis.jumps}
        rivals = [
            (rival.objective() + np.log(odds), rival)
            for output, odds in jump.odds.items()
            if output not in jumped and (rival := self._jump(fit, output, jump.lead)) is not None
        ]
        return max(rivals, key=lambda scored: scored[0])[1] if rivals else None

    def _jump(self, fit: Fit, output: int, lead: Lead) -> Fit | None:
        """The fit in which `output` jumps to the lead at the best moment, if that wins."""
        scores = []
        for time in (np.inf, -np.inf):
            trial = self.begin(with_jump(fit.hypothesis, output, lead, time, self.newcomer))
            for _ in range(2):
                trial.refit_sources()
                trial.filter_sources()
            scores.append(trial.log_likelihood())
        gain_from = np.cumsum((scores[1] - scores[0])[::-1])[::-1]
        if gain_from.max() < RIVAL_NATS:
            return None
        time = float(fit.blocks.times[gain_from.argmax()])
        hypothesis = with_jump(fit.hypothesis, output, lead, time, self.newcomer)
        rival = self._challenge(fit, hypothesis, -1)
        if rival is None:
            return None
        old, new = rival.path.columns(knot_weights(np.array([time])))[0, [output, -1]]
        return rival if abs(old @ new) < np.cos(LEAST_JUMP) else None
