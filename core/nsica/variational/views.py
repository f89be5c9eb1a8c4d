"""Each source's density against a histogram of its cells."""

from typing import Any

import numpy as np

from nsica.aliases import Array
from nsica.inspection import SourceView
from nsica.methods.density_view import density_curves
from nsica.priors import SourcePrior

POINTS = 301
KNEE = 0.03  # cosines span 60 dB, so their axis is linear below this size and logarithmic above


def density_views(
    prior: SourcePrior[Any], posterior: Any, sources: Array, units: Array
) -> list[SourceView]:
    """`sources` are (M, L) cells, and `units`, (M, L or 1), what counts as 1 in the density."""
    sources = sources / np.maximum(units, np.finfo(float).eps)
    sparse = prior.options.sparse
    reach = 7.5 if sparse else 4.0
    axis = np.linspace(-reach, reach, POINTS)
    values, slope = (KNEE * np.sinh(axis), KNEE * np.cosh(axis)) if sparse else (axis, 1.0)
    label = "Sample over its expected size"
    if sparse:
        label = f"asinh of cosine coefficient (units of {KNEE} of its expected size)"
    views = []
    for m, cells in enumerate(np.arcsinh(sources / KNEE) if sparse else sources):
        parts = prior.density(posterior, m, values) * slope
        curves = density_curves(
            cells, axis, parts.sum(axis=0), list(parts) if len(parts) > 1 else []
        )
        caption = "The source's density against a histogram of its estimate in this frame."
        views.append(SourceView(caption, label, "Density (per unit)", curves))
    return views
