"""What a Python user would otherwise pick. Each takes a recording and returns its outputs."""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.signal import istft, stft

RIDGE = 3e-3  # keeps the outputs finite where two columns meet


def _unmix(x, count, name):
    from picard import Picard
    from sklearn.decomposition import FastICA

    if name == "picard":
        estimator = Picard(count, ortho=False, extended=False, random_state=0)
    else:
        estimator = FastICA(count, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        columns = estimator.fit(x).mixing_
    columns /= np.linalg.norm(columns, axis=0)
    return x @ columns @ np.linalg.inv(columns.T @ columns + RIDGE * np.eye(count))


def batch_fastica(recording):
    return _unmix(recording.samples.astype(float), len(recording.truth.names), "fastica")


def framed_picard(recording):
    """Picard on each 0.25 s frame, helped with the true order and sign, which no user has."""
    truth = recording.truth.sources
    cuts = np.arange(0, len(truth), round(recording.rate / 4))[1:]
    pieces = []
    for x, true in zip(np.split(recording.samples, cuts), np.split(truth, cuts), strict=True):
        found = _unmix(x.astype(float), truth.shape[1], "picard")
        likeness = true.T @ found
        pairs = linear_sum_assignment(-abs(likeness))
        pieces.append(found[:, pairs[1]] * np.copysign(1, likeness[pairs]))
    return np.concatenate(pieces)


def batch_auxiva(recording):
    from pyroomacoustics.bss import auxiva

    windows = {"nperseg": 2048, "noverlap": 1536}
    cells = stft(recording.samples.T.astype(float), **windows)[2]
    return istft(auxiva(cells.T, n_iter=30).T, **windows)[1].T[: len(recording.samples)]
