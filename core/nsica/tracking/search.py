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
STAYED_NATS = 50.0  # weighs sightings at the old place, after the jump, against the likelihood
ABRUPT_NATS = 2.0  # and those up to its very moment: a pause seldom begins just then
LEAST_JUMP = 0.2  # radians
SAME_PLACE = 0.03  # radians
TORN = 0.5  # radians

Stage = tuple[Factor, Fit]


@dataclass(frozen=True)
class Search:
    """The search within one frame."""

    begin: Callable[[Hypothesis], Fit]
    place_vacant: Callable[[Hypothesis], Hypothesis]
    newcomer: Newcomer
    source_factor: Factor
    sweeps: int
    may_jump: bool

    def run(self, proposal: Proposal) -> Iterator[Stage]:
        """Yield after every update that is kept. The last fit is the best."""
        fit = self.begin(self.place_vacant(proposal.hypothesis))
        yield graph.LEADS, fit
        yield from self._sweep(fit)
        if proposal.split is not None:
            twins, new = proposal.split
            rival = self._rival(self.place_vacant(twins), new)
            if rival is not None and _beats(rival, fit):
                fit = rival
                yield graph.RESTART, fit
        if (rival := self._one_more_source(fit)) is not None:
            fit = rival
            yield graph.RESTART, fit
        if not self.may_jump:
            return
        for jump in proposal.jumps:
            if (rival := self._best_jump(fit, jump)) is not None:
                fit = rival
                yield graph.RESTART, fit
        for output in _torn(fit):
            if (rival := self._best_jump(fit, _jump_to_end(fit, output))) is not None:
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
        fit.restrain()
        yield self.source_factor, fit

    def _rival(self, hypothesis: Hypothesis, new: int) -> Fit | None:
        """The fit of a `hypothesis` that adds path `new`, if enough cells speak for that path."""
        rival = self.begin(hypothesis)
        for _ in self._sweep(rival):
            pass
        return rival if rival.support[:, new].sum() > RIVAL_SUPPORT * rival.floor.size else None

    def _one_more_source(self, fit: Fit) -> Fit | None:
        """Once the columns span the sensors, a vacant one is left nothing unless it is tried."""
        known = fit.hypothesis.known
        if known.all() or known.sum() < fit.columns.shape[2]:
            return None
        new = int(known.argmin())
        widened = known | (np.arange(len(known)) == new)
        rival = self._rival(replace(fit.hypothesis, known=widened), new)
        return rival if rival is not None and _beats(rival, fit) else None

    def _best_jump(self, fit: Fit, jump: Jump) -> Fit | None:
        """First whether any output jumped to the lead, and then which."""
        jumped = {output for output, _ in fit.hypothesis.jumps}
        moments = {m: self._moment(fit, m, jump.lead) for m in jump.odds if m not in jumped}
        if not _torn(fit) and all(gain < RIVAL_NATS for _, gain in moments.values()):
            return None
        tried = {m: self._jump(fit, m, jump.lead, block) for m, (block, _) in moments.items()}
        rivals = {output: rival for output, rival in tried.items() if rival is not None}
        if not any(_beats(rival, fit) for rival in rivals.values()):
            return None
        blocks = [moments[output][0] for output in rivals]
        latest = list(rivals.values())[int(np.argmax(blocks))]
        is_ahead = jump.lead.seen[0] >= 1 and fit.blocks.times[max(blocks)] >= 1
        # Nothing is handed on from the look-ahead, and the next frame will know more. But a
        # newcomer that another source masked may plainly have sounded before it was sighted.
        if is_ahead and not any(_beats(rival, latest) for rival in rivals.values()):
            return latest

        # Blocks that straddle the jump hold the old sound and the new. They would favour any
        # other output, since that leaves a column for each.
        distances = abs(np.arange(len(fit.blocks.times))[:, None] - blocks)
        is_clear = distances.min(axis=1) > 1
        afterwards = fit.blocks.times[min(max(blocks) + 1, len(is_clear) - 1)]
        onset, hop = jump.lead.seen[:3][-1], np.diff(fit.blocks.times).mean()

        def score(output: int) -> float:
            stayed = np.log1p((jump.elsewhere[output] > afterwards).sum())
            abrupt = np.log1p((abs(jump.elsewhere[output] - onset + hop / 2) < 2 * hop).sum())
            odds = np.log(jump.odds[output]) - STAYED_NATS * stayed + ABRUPT_NATS * abrupt
            return rivals[output].log_likelihood()[is_clear].sum() + odds

        return rivals[max(rivals, key=score)]

    def _moment(self, fit: Fit, output: int, lead: Lead) -> tuple[int, float]:
        """The block from which the lead serves `output` best, and roughly the nats it gains."""
        scores = []
        for time in (np.inf, -np.inf):
            trial = self.begin(with_jump(fit.hypothesis, output, lead, time, self.newcomer))
            for _ in range(2):
                trial.refit_sources()
                trial.filter_sources()
            scores.append(trial.log_likelihood())
        gain_from = np.cumsum((scores[1] - scores[0])[::-1])[::-1]
        return int(gain_from.argmax()), float(gain_from.max())

    def _jump(self, fit: Fit, output: int, lead: Lead, block: int) -> Fit | None:
        """The fit in which `output` jumps to the lead at this block, if it truly is a jump."""
        time = float(fit.blocks.times[block])
        rival = self._rival(with_jump(fit.hypothesis, output, lead, time, self.newcomer), -1)
        if rival is None:
            return None
        old, new = rival.path.columns(knot_weights(np.array([time])))[0, [output, -1]]
        # Where another column stood all along, the newcomer only shares that column's source.
        heard = rival.support[:, -1]
        likeness = abs(np.einsum("bmn,bn->bm", fit.columns, rival.columns[:, output]))
        shared = heard @ (likeness > np.cos(SAME_PLACE)) > heard.sum() / 2
        is_taken = np.delete(shared, [output, *_torn(fit)]).any()
        return rival if abs(old @ new) < np.cos(LEAST_JUMP) and not is_taken else None


def _beats(rival: Fit, fit: Fit) -> bool:
    """A torn path fits a jump nearly as well as a restart does, but drags others along."""
    margin = -RIVAL_NATS if len(_torn(fit)) > len(_torn(rival)) else RIVAL_NATS
    return rival.objective() > fit.objective() + margin


def _torn(fit: Fit) -> list[int]:
    """The outputs whose well-known paths the frame has wrenched far from their first guess."""
    guess, end = fit.hypothesis.path, fit.weights[-1:]
    distance = np.linalg.norm(fit.path.angles(end) - guess.angles(end), axis=2)[0]
    is_torn = (distance > TORN) & (guess.variance(end)[0] < (TORN / 4) ** 2)
    return [m for m, path in enumerate(fit.owners[1][-1]) if path == m and is_torn[m]]


def _jump_to_end(fit: Fit, output: int) -> Jump:
    """Where the scout saw too little, the end of a torn path stands in for a lead."""
    column = fit.path.columns(knot_weights(np.ones(1)))[0, output]
    lead = Lead(1.0, column, np.zeros_like(column), np.zeros(1), 0.0)
    return Jump(lead, {output: 1.0}, {output: np.zeros(0)})
