"""scikit-learn's FastICA, as the familiar reference."""

import warnings
from typing import Literal

import numpy as np

from nsica.aliases import Array, Progress
from nsica.methods.fixed_mixing import WhitenedIca
from nsica.settings import Settings, setting

ITERATIONS_PER_CALL = 10
TOLERANCE = 1e-7


class FastIcaSettings(Settings):
    contrast: Literal["logcosh", "exp", "cube"] = setting(
        "logcosh",
        "Contrast",
        "The measure of non-Gaussianity. 'cube' is kurtosis; 'exp' heeds outliers least.",
        symbol="G",
    )
    iterations: int = setting(
        200, "Iterations", "The most fixed-point steps to take.", low=1, high=2000, log=True
    )


class FastIca(WhitenedIca[FastIcaSettings]):
    """w <- E[z g(w'z)] - E[g'(w'z)] w for every row, then symmetric decorrelation."""

    settings_type = FastIcaSettings

    def demix(self, white: Array, progress: Progress) -> Array:
        from sklearn.decomposition import FastICA
        from sklearn.exceptions import ConvergenceWarning

        size, most = white.shape[1], self.settings.iterations
        demixing = np.random.default_rng(self.settings.seed).standard_normal((size, size))
        # scikit-learn has no callback: short runs, each resumed from the last, can be cancelled.
        for done in range(0, most, ITERATIONS_PER_CALL):
            progress(done / most)
            steps = min(ITERATIONS_PER_CALL, most - done)
            model = FastICA(
                whiten=False,
                fun=self.settings.contrast,
                max_iter=steps,
                tol=TOLERANCE,
                w_init=demixing,
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                demixing = model.fit(white).components_
            if model.n_iter_ < steps:
                break
        return demixing
