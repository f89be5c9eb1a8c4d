"""All that the geometry shows of one frame."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.display.geometry import Directions, Pair, posterior_of, prior_of, widening
from nsica.engine import FrameDetail
from nsica_gui.outcome import Outcome

MOST_SAMPLES = 4000
MOST_PARTICLES = 250


@dataclass(frozen=True)
class Picture:
    """What the method or the recording does not have is None."""

    frame: int
    pair: Pair
    samples: Array  # (count, 2)
    hues: tuple[int, ...]
    source_of: dict[int, int]
    is_active: Array  # (outputs,)
    truth: Directions | None = None
    earlier: Directions | None = None  # the posterior of the frame before
    prior: Directions | None = None
    posterior: Directions | None = None
    midway: Directions | None = None  # after the chosen update, unless that is the last
    particles: Array | None = None  # (particles, outputs) degrees
    widening: int = 1

    @classmethod
    def ahead(cls, outcome: Outcome, pair: Pair) -> "Picture":
        """The first frame's samples alone, from which to guess the columns."""
        samples = outcome.recording.samples[: outcome.view.layout.frame_length, list(pair)]
        return cls(
            0, pair, _some(samples - samples.mean(axis=0), MOST_SAMPLES), (), {}, np.empty(0)
        )

    @classmethod
    def of(cls, outcome: Outcome, detail: FrameDetail, update: int, pair: Pair) -> "Picture":
        view, frame, record = outcome.view, detail.index, detail.record
        truth, posterior = _truth(outcome, detail, pair), posterior_of(view, frame, pair)
        facing = np.full(view.layout.outputs, 45.0)
        if posterior is not None:
            for m, k in outcome.source_of.items():
                facing[m] = facing[m] if truth is None else truth.degrees[k]
            posterior = posterior.facing(facing)
            facing = posterior.degrees
        earlier, prior = posterior_of(view, frame - 1, pair), prior_of(view, frame, pair)
        columns = detail.updates[update][1].mixing if update < len(detail.updates) - 1 else None
        cloud = None if detail.particles is None else _some(detail.particles, MOST_PARTICLES)
        return cls(
            frame,
            pair,
            _some(detail.samples, MOST_SAMPLES)[:, list(pair)],
            outcome.hues,
            outcome.source_of,
            np.ones(len(facing), bool) if record.active is None else record.active,
            truth,
            earlier and earlier.facing(facing),
            prior and prior.facing(facing),
            posterior,
            None if columns is None else Directions.of(columns, pair).facing(facing),
            None if cloud is None else Directions.of(cloud, pair).facing(facing).degrees,
            widening(view, pair) if cloud is None else 1,  # or the fans would belie the cloud
        )


def _truth(outcome: Outcome, detail: FrameDetail, pair: Pair) -> Directions | None:
    truth, balance = outcome.recording.truth, detail.record.balance
    if truth is None or truth.columns is None:
        return None
    columns = truth.columns(np.array([(detail.index + 0.5) * outcome.view.frame_seconds]))[0]
    return Directions.of(columns if balance is None else columns * balance[:, None], pair)


def _some(rows: Array, most: int) -> Array:
    return rows[:: -(-len(rows) // most)]
