"""What the paper and the tutorial report, and whether a comparison bears it out."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from nsica.compare.comparison import BATCH_RIVALS, ONLINE_RIVALS, PROPOSED, Comparison
from nsica.methods import REGISTRY

TUTORIAL_SIR = {
    "vb-ica": (7.97, -3.23),
    "bica-hmm": (9.04, -1.5),
    "s-ica": (12.06, -4.82),
    "ovb-ica": (11.26, 4.47),
    "olgp-ica": (17.24, 9.96),
}
"""Decibels for each demixed signal, with the paper's f1 and f2, on other audio."""
TUTORIAL_KURTOSIS = (-1.13, 2.23)
"""Of the uniform and the Laplace source in the two-angle experiment."""
PAPER_MINUTES = {"ovb-ica": 2.1, "ns-ica": 2.8, "smc-ica": 4.7, "nb-ica": 4.1, "olgp-ica": 5.8}
"""Section V-A: MATLAB on a 2.4 GHz Core 2 Duo, for one 5 s mixture."""

_ONLINE = (*ONLINE_RIVALS, *PROPOSED)
_RIVALS = (*BATCH_RIVALS, *ONLINE_RIVALS)
_FORMATS = {"sir": "{:.1f} dB", "predictability_error": "{:.3f}", "mixing_error": "{:.2g}"}


class Claim(NamedTuple):
    """Every method in `better` beats every one in `worse` on a field of `Standing`."""

    figure: str
    text: str
    measure: str
    better: tuple[str, ...]
    worse: tuple[str, ...]


CLAIMS = (
    Claim("Fig. 9", "OLGP-ICA has the highest SIR.", "sir", ("olgp-ica",), (*_RIVALS, "nb-ica")),
    Claim("Fig. 9", "NB-ICA has a higher SIR than all seven rivals.", "sir", ("nb-ica",), _RIVALS),
    Claim(
        "Fig. 9", "Online methods have higher SIRs than batch ones.", "sir", _ONLINE, BATCH_RIVALS
    ),
    Claim(
        "Fig. 9",
        "GP-ICA has a higher SIR than BICA-HMM and S-ICA.",
        "sir",
        ("gp-ica",),
        ("bica-hmm", "s-ica"),
    ),
    Claim("Fig. 9", "S-ICA has a higher SIR than BICA-HMM.", "sir", ("s-ica",), ("bica-hmm",)),
    Claim("Fig. 9", "VB-ICA has the lowest SIR.", "sir", (*_RIVALS[1:], *PROPOSED), ("vb-ica",)),
    Claim(
        "Fig. 10",
        "OLGP-ICA has the lowest error in predictability.",
        "predictability_error",
        ("olgp-ica",),
        (*_RIVALS, "nb-ica"),
    ),
    Claim(
        "Fig. 10",
        "Online methods have lower errors in predictability than batch ones.",
        "predictability_error",
        _ONLINE,
        BATCH_RIVALS,
    ),
    Claim(
        "Fig. 8",
        "NB-ICA and OLGP-ICA have lower mixing errors than NS-ICA and SMC-ICA.",
        "mixing_error",
        PROPOSED,
        ("ns-ica", "smc-ica"),
    ),
    Claim(
        "Fig. 8",
        "OLGP-ICA has a lower mixing error than NB-ICA.",
        "mixing_error",
        ("olgp-ica",),
        ("nb-ica",),
    ),
)


class Verdict(NamedTuple):
    claim: Claim
    result: Literal["agrees", "differs", "untested"]
    detail: str


def verdicts(comparison: Comparison) -> list[Verdict]:
    """Judge each claim by the means of the methods that finished every mixture they were given."""
    complete = [standing for standing in comparison.standings() if not standing.failures]
    return [judge(c, {s.method: getattr(s, c.measure) for s in complete}) for c in CLAIMS]


def judge(claim: Claim, means: Mapping[str, float]) -> Verdict:
    """`means` holds the claim's measure, by method."""
    known = {method: mean for method, mean in means.items() if not math.isnan(mean)}
    absent = [REGISTRY[m].title for m in (*claim.better, *claim.worse) if m not in known]
    note = f"Not measured: {', '.join(absent)}." if absent else ""
    better, worse = ([m for m in side if m in known] for side in (claim.better, claim.worse))
    if not better or not worse:
        return Verdict(claim, "untested", note)

    def merit(method: str) -> float:
        return known[method] if claim.measure == "sir" else -known[method]

    def named(method: str) -> str:
        return f"{REGISTRY[method].title} ({_FORMATS[claim.measure].format(known[method])})"

    upsets = []
    for method in better:
        if ahead := [named(rival) for rival in worse if merit(rival) >= merit(method)]:
            upsets.append(f"{named(method)} does not beat {', '.join(ahead)}.")
    if upsets:
        return Verdict(claim, "differs", " ".join([*upsets, note]).strip())
    closest = f"{named(min(better, key=merit))} beats {named(max(worse, key=merit))}"
    lead = "At the closest, " if len(better) * len(worse) > 1 else ""
    return Verdict(claim, "agrees", f"{lead}{closest}. {note}".strip())
