"""Which outputs hold a source in this frame."""

import numpy as np

from nsica.aliases import Array
from nsica.methods.nb_ica.bundles import FAINT_BUNDLE, Rays
from nsica.methods.nb_ica.scout import Scouted
from nsica.variational.inference import Inference

FAINT = 1e-3  # of an output's recent power, below which it is silent
FADING = 0.8  # of that recent power, per second
STRAY = np.cos(0.15)  # an output that turns this far from its start,
RESIDUE = 0.05  # and has under this share of the loudest one's power, needs a bundle to show


def find_active(fit: Inference, power: Array, recent: Array, seen: Scouted, rays: Rays) -> Array:
    """(M,) from the outputs' `power` in this frame and their `recent` power."""
    is_heard = fit.stands_out() & (power > FAINT * recent)
    return is_heard & ~_took_residue(fit.columns, power, seen, rays)


def recent_power(recent: Array, power: Array, seconds: float) -> Array:
    return np.maximum(power, FADING**seconds * recent)


def _took_residue(columns: Array, power: Array, seen: Scouted, rays: Rays) -> Array:
    """(M,) whether a faint output left its place to explain what the others' model misses."""
    strayed = np.abs((columns * seen.start).sum(axis=0)) < STRAY
    suspect = strayed & ~seen.tracks.unused & ((power < RESIDUE * power.max()) | seen.jumped.any())
    if not suspect.any():
        return suspect
    return suspect & (rays.presence(columns).sum(axis=1) < FAINT_BUNDLE)
