"""The check on load: can this recording be separated, and how?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nsica.recording import Recording

FindingKind = Literal["mono", "silent-channel", "low-rank", "clipping", "dc-offset", "delay"]


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    message: str


@dataclass(frozen=True)
class Checkup:
    findings: tuple[Finding, ...]
    independent_channels: int


def check(recording: Recording) -> Checkup:
    powers = np.linalg.eigvalsh(np.atleast_2d(np.cov(recording.samples.T)))
    return Checkup((), int((powers > 1e-8 * powers[-1]).sum()))
