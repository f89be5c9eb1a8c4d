"""Finds two sources so close together that the scout takes them for one.

How finely a tile tells its direction depends on its purity, and so on the noise. Far above the
noise, the purest tiles resolve columns a few degrees apart.
"""

from dataclasses import replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.association import HALO, LEAST_BLENDED, LEAST_SIGHTINGS, assign
from nsica.tracking.hypotheses import Hypothesis, Newcomer
from nsica.tracking.path import knot_weights
from nsica.tracking.scout import ON_LINE, SIGHTING_VARIANCE, Lead, Sightings, best_lead

ZOOM = 6.0
APART = 3.0  # tolerances of a sighting


def split(
    proposed: Hypothesis, was_known: Array, unseen: Array, sightings: Sightings, newcomer: Newcomer
) -> tuple[Hypothesis, int] | None:
    """A hypothesis that gives one of two close leads to an `unseen` output, and that output.

    The host, whose column stands for both so far, keeps the nearer lead. The masks are (M,).
    """
    leads = _twin_leads(sightings.purest(ZOOM)) if unseen.any() else None
    if leads is None:
        return None
    columns = proposed.path.columns(knot_weights(np.array([lead.time for lead in leads])))
    likeness = abs(np.einsum("lmn,ln->lm", columns, [lead.column for lead in leads]))
    is_near = proposed.known & (likeness.max(axis=0) > np.cos(HALO))
    if not is_near.any() or (is_near & ~unseen).sum() > 1:
        return None
    host = int((is_near * (likeness.max(axis=0) + ~unseen)).argmax())
    angles = sightings.angles(proposed.path.columns(knot_weights(sightings.grid)))
    is_busy = proposed.known & ~is_near & ((angles < ON_LINE).sum(axis=0) >= LEAST_BLENDED)
    is_free = unseen & ~is_busy & (np.arange(len(unseen)) != host)
    if not is_free.any():
        return None
    guest, nearer = int((is_free * (1 + is_near)).argmax()), int(likeness[:, host].argmax())

    known = proposed.known.copy()
    known[host], known[guest] = was_known[host], False
    twins = assign(replace(proposed, known=known), host, leads[nearer], newcomer)
    twins = assign(twins, guest, leads[1 - nearer], newcomer)
    # Columns as vague as their priors would blur into each other, and no cell would pass the gate.
    covariance = twins.path.covariance.copy()
    covariance[[host, guest]] = SIGHTING_VARIANCE / ZOOM**2 * np.eye(covariance.shape[1])
    return replace(twins, path=replace(twins.path, covariance=covariance)), guest


def _twin_leads(sightings: Sightings) -> tuple[Lead, Lead] | None:
    """Two close leads that are seen at the same times, which no one bending path can be."""
    if len(sightings) < 2 * LEAST_BLENDED:
        return None
    first = best_lead(sightings, sightings)
    angles = sightings.angles(first.columns(sightings.grid)[:, None])[:, 0]
    beside = sightings.take((angles > APART * sightings.tolerance) & (angles < HALO))
    if len(beside) < LEAST_BLENDED:
        return None
    second = best_lead(beside, beside)
    together = np.isin(second.seen, first.seen).sum()
    is_real = len(second.seen) >= LEAST_BLENDED and together >= LEAST_SIGHTINGS
    return (first, second) if is_real else None
