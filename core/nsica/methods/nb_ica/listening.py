"""What is measured in a frame before any model is fitted to it."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.methods.base import Frame
from nsica.methods.nb_ica.bundles import SLOTS, Rays
from nsica.variational.cells import Blocks, is_sparse, lead_of_samples
from nsica.variational.noise import FLOOR, measure_noise

FIRST_NOISE = 1e-4  # serves for digital silence before any sound
NOISE_RISE = 1.5  # per frame: a loud, broadband frame leaves no quiet cells to measure
DROWNING = 1e3
DOMAIN_MEMORY = 0.8


@dataclass(frozen=True)
class Heard:
    noise: float  # variance
    loudest: float  # the greatest power of any frame so far
    lead: float  # a running mean of `lead_of_samples`
    sparse: bool  # whether the cells are cosines
    drowns_the_past: bool  # so much louder than all before, that all before was only noise


def listen(
    samples: Array, blocks: Blocks, domain: str, last: Heard | None
) -> tuple[Array, Rays, Heard]:
    """The cells of (N, L) `samples`, and what they show."""
    cosines = blocks.analyse(samples)
    power = float(np.vdot(cosines, cosines)) / cosines.size
    drowns = last is not None and power > DROWNING * last.loudest
    if drowns:
        last = None
    lead = lead_of_samples(samples, cosines) if domain == "auto" else 0.0
    if last:
        lead = DOMAIN_MEMORY * last.lead + (1 - DOMAIN_MEMORY) * lead if power else last.lead
    sparse, loudest = is_sparse(domain, lead), max(power, last.loudest if last else 0.0)
    measured = measure_noise(blocks.low_band(cosines), loudest, sparse)
    noise = measured or (last.noise if last else FIRST_NOISE)
    if last:
        noise = max(min(noise, NOISE_RISE * last.noise), FLOOR * power)
    heard = Heard(noise, loudest, lead, sparse, drowns)
    cells = cosines if sparse else np.ascontiguousarray(samples)
    return cells, Rays.of(cosines, blocks.edges, noise), heard


def look_ahead(frame: Frame, blocks: Blocks, noise: float) -> Rays:
    """The rays of the margin after a frame, in slots about as long as the frame's own."""
    slots = max(1, round(SLOTS * frame.margin / len(frame.samples)))
    return Rays.of(blocks.analyse(frame.padded[-frame.margin :].T), blocks.edges, noise, slots)
