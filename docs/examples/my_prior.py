"""A source prior of your own for NB-ICA: Student's t.

    nsica-gui --plugin my_prior.py --method nb-ica

Then choose "student-t" as the source prior. In a script, call
`nsica.plugins.load_plugin("my_prior.py")` and pass `source_prior="student-t"`.
"""

import numpy as np
from scipy import stats

from nsica.priors import Belief, SourcePrior, register_source_prior

# Sources arrive at unit power. Speech is sparse: most of its cells are far smaller than that.
DEGREES, SCALE = 1.0, 0.03
DENSITY = stats.t(DEGREES, scale=SCALE)


@register_source_prior("student-t")
class StudentPrior(SourcePrior):
    """It learns nothing, so it needs no `initial` or `predict`, and its posterior is None."""

    def update(self, prior, current, mean, variance):
        # log p(s) is convex in s^2, so its tangent at E[s^2] is a lower bound:
        # log p(s) >= log p(sqrt(E[s^2])) - precision * (s^2 - E[s^2]) / 2
        square = mean**2 + variance
        precision = (DEGREES + 1) / (DEGREES * SCALE**2 + square)

        def terms():
            constant = DENSITY.logpdf(np.sqrt(square)) + precision * square / 2
            return {"sources": constant.sum()}

        return Belief(precision, shift=np.zeros_like(mean), terms=terms, posterior=None)

    def density(self, posterior, source, values):
        return DENSITY.pdf(values)[None]
