"""A comparison as one web page, with its figures and sound inside."""

from pathlib import Path

import numpy as np

from nsica.aliases import Progress, ignore_progress
from nsica.compare import figures
from nsica.compare.claims import PAPER_MINUTES, TUTORIAL_KURTOSIS, TUTORIAL_SIR, verdicts
from nsica.compare.comparison import PROPOSED, Attempt, Comparison
from nsica.compare.markup import (
    PLAYED_SECONDS,
    Html,
    join,
    number,
    page,
    picture,
    player,
    table,
    tag,
)
from nsica.compare.two_angles import two_angles
from nsica.errors import InputError
from nsica.export import atomic
from nsica.methods import REGISTRY
from nsica.run import Run
from nsica.scenes import Scene, credits
from nsica.scores import kurtosis, mean_of_known

TITLE = "ICA methods compared"
FEATURED = (*PROPOSED, "olgp-spectral")
EQUAL_SWEEPS = {"sweeps": 6, "tolerance": 1e-9}
"""A sweep more or less in a frame would move its bound by more than the compensation does."""
OTHER_AUDIO = "published, measured on other audio"


def write_report(
    comparison: Comparison,
    path: str | Path,
    *,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> None:
    """Report the attempts made so far. Figures over time show the first mixture."""
    if not comparison.attempts:
        raise InputError("The comparison has no results yet. Run it first.")
    with atomic(Path(path), overwrite=overwrite) as temporary:
        body = []
        for done, section in enumerate(_SECTIONS):
            progress(done / len(_SECTIONS))
            body.append(section(comparison))
        temporary.write_text(page(TITLE, *body), encoding="utf-8")
    progress(1)


def _opening(comparison: Comparison) -> Html:
    standings, recordings = comparison.standings(), comparison.recordings
    where = f"{len(recordings)} mixtures" if len(recordings) > 1 else f"“{recordings[0].title}”"
    lead = f"Results on {where}, to set beside those of Chien and Hsieh (2013)."
    if not np.isnan(standings[0].sir):
        best = standings[0]
        lead += f" {REGISTRY[best.method].title} has the highest mean SIR, {best.sir:.1f} dB."
    if len(comparison.attempts) < len(comparison.inputs) * len(comparison.methods):
        lead += " The comparison was stopped early, so the means may cover different mixtures."
    header = ["Method", "SIR (dB)", "Error in predictability", "Mixing error", "Kurtosis"]
    header += ["Time (s)", f"Time (min), {OTHER_AUDIO}"]
    rows = [
        [
            _name(s.method),
            number(s.sir, ".1f"),
            number(s.predictability_error, ".3f"),
            number(s.mixing_error, ".6f"),
            number(s.kurtosis, ".1f"),
            number(s.seconds, ".2f"),
            number(PAPER_MINUTES.get(s.method, np.nan), ".1f"),
        ]
        for s in standings
    ]
    note = (
        "Means over sources and mixtures. SIR is equation 42 after one order and one gain per "
        "source, so a swap between frames costs. The mixing error leaves out silent sources. "
        "Time is that of one core for one mixture, without compilation; the paper's is MATLAB's on "
        "a 2.4 GHz Core 2 Duo. Batch methods have seen the whole recording."
    )
    if true := [kurtosis(r.truth.sources) for r in recordings.values() if r.truth]:
        note += f" The true sources' excess kurtosis is {mean_of_known(np.concatenate(true)):.1f}."
    remarks = [
        f"{REGISTRY[method].title} did not run on mixture {mixture + 1}: {attempt.error}"
        for (method, mixture), attempt in comparison.attempts.items()
        if attempt.error
    ]
    remarks += [
        f"{REGISTRY[method].title} ran with {', '.join(f'{k} = {v}' for k, v in values.items())}."
        for method, values in comparison.settings.items()
        if values
    ]
    return join(
        tag("h1", TITLE),
        tag("p", lead, class_="lead"),
        table(header, rows, "numbers"),
        *(tag("p", text, class_="note") for text in (note, *remarks)),
    )


def _ranking(comparison: Comparison) -> Html:
    judged = verdicts(comparison)
    results = [verdict.result for verdict in judged]
    tested = len(results) - results.count("untested")
    text = (
        f"This comparison can test {tested} of the rankings of methods in the paper's text, and "
        f"differs from {results.count('differs') or 'none'} of them. The audio and the "
        "implementations are ours, and each verdict compares plain means, however close."
        if tested
        else "None of the paper's rankings can be tested with these methods and this input."
    )
    rows = [
        [v.claim.figure, v.claim.text, tag("span", v.result, class_=v.result), v.detail]
        for v in judged
    ]
    header = ["Where", "The paper says", "Our result", "Evidence"]
    return _section("Where our ranking differs from the paper's", text, table(header, rows))


def _waveforms(comparison: Comparison) -> Html:
    recording = comparison.recordings[0]
    groups = {"Sources": recording.truth.sources} if recording.truth else {}
    groups["Mixtures"] = recording.samples
    groups |= {REGISTRY[m].title: a.matched for m, a in _example(comparison, FEATURED).items()}
    text = f"Sources, mixtures and outputs for “{recording.title}”."
    figure = figures.waveforms(groups, recording)
    return _section("Fig. 5: waveforms", text, picture(figure, text))


def _compensation(comparison: Comparison) -> Html:
    title = "Fig. 6: the compensation of ARD"
    attempt = comparison.attempts.get(("nb-ica", 0))
    if attempt is None or attempt.run is None:
        return _section(title, "This figure needs NB-ICA among the methods.")
    views = {}
    for label, wishart in (("With the Wishart matrix H", True), ("With H fixed at I", False)):
        settings = attempt.run.settings.model_copy(update={"wishart": wishart} | EQUAL_SWEEPS)
        views[label] = Run(attempt.run.recording, "nb-ica", settings).finish().history.view()
    gain = np.subtract(*(np.asarray(view.free_energy) for view in views.values()))
    text = (
        "The paper finds NB-ICA's negative free energy higher with the compensation. Here it is "
        f"higher in {(gain > 0).sum()} of {len(gain)} frames, and the mean difference is "
        f"{number(gain.mean(), '+.5f')} nats per time step, which "
        f"{'agrees with' if gain.mean() > 0 else 'differs from'} the paper. "
        "Both runs make the same number of sweeps in each frame."
    )
    return _section(title, text, picture(figures.free_energy(views), title))


def _ard(comparison: Comparison) -> Html:
    title = "Fig. 7: ARD and silences"
    for method, attempt in _example(comparison, (*FEATURED, *comparison.methods)).items():
        assert attempt.run is not None
        view = attempt.run.history.view()
        if view.ard is not None:
            text = (
                f"The ARD precisions of {REGISTRY[method].title}. The paper finds that they rise "
                "while a source is silent. True silences are shaded."
            )
            figure = figures.ard(view, attempt.scores, attempt.run.recording)
            return _section(title, text, picture(figure, title))
    return _section(title, "This figure needs a method with ARD, such as NB-ICA.")


def _mixing_error(comparison: Comparison) -> Html:
    title = "Fig. 8: error of the mixing matrix"
    errors = {
        method: (attempt.run.history.view().times, attempt.scores.mixing_error)
        for method, attempt in _example(comparison, ("ns-ica", "smc-ica", *FEATURED)).items()
        if attempt.run and attempt.scores and attempt.scores.mixing_error is not None
    }
    if not errors:
        return _section(title, "This figure needs a known mixing matrix, without delays.")
    text = (
        "The squared distance between the true and the estimated unit column, averaged within "
        "each frame. Where shaded, the source is silent and its column can only be guessed."
    )
    figure = figures.mixing_error(errors, comparison.recordings[0])
    return _section(title, text, picture(figure, title))


def _means(comparison: Comparison) -> Html:
    if np.isnan(comparison.standings()[0].sir):
        return _section("Figs. 9 and 10", "These figures need the true sources.")
    key = "Bars are means and dots are mixtures. Batch rivals are grey, online ones pale blue."
    sir = figures.bars(comparison, "sir", "SIR (dB)")
    gap = figures.bars(comparison, "predictability_error", "|F(source) − F(output)|")
    return join(
        _section("Fig. 9: signal to interference", f"Higher is better. {key}", picture(sir, "SIR")),
        _section(
            "Fig. 10: temporal predictability",
            "How far each output's predictability F, equation 43, is from its source's. "
            "Lower is better.",
            picture(gap, "Error in predictability"),
        ),
    )


def _tutorial_table(comparison: Comparison) -> Html:
    rows = []
    for method, published in TUTORIAL_SIR.items():
        attempt = comparison.attempts.get((method, 0))
        ours = [*(attempt.scores.sir if attempt and attempt.scores else ()), np.nan, np.nan][:2]
        rows.append([_name(method), *(number(sir, ".2f") for sir in (*ours, *published))])
    header = [f"Signal {k}, {whose}" for whose in ("ours", OTHER_AUDIO) for k in (1, 2)]
    text = (
        f"SIR in dB: ours on “{comparison.recordings[0].title}”, beside the table in Chien's "
        "tutorial (2012). That fits no gain, which is why its values can be negative and ours "
        "cannot. Compare the order and not the sizes."
    )
    return _section("The tutorial's SIR table", text, table(["Method", *header], rows, "numbers"))


def _two_angles(comparison: Comparison) -> Html:
    experiment = two_angles()
    ours, published = (
        " and ".join(number(value, ".2f") for value in pair)
        for pair in (experiment.kurtosis, TUTORIAL_KURTOSIS)
    )
    text = (
        "A uniform and a Laplace source, demixed by rows at angles θ₁ and θ₂. Each surface is one "
        "divergence; the red path is gradient descent, and the crosses are the true solutions. "
        f"The sources' excess kurtoses are {ours}; the tutorial's own draw has {published}."
    )
    title = "The tutorial's two-angle experiment"
    return _section(title, text, picture(figures.landscapes(experiment), title))


def _listening(comparison: Comparison) -> Html:
    mixtures = []
    for mixture, recording in comparison.recordings.items():
        groups = [("Sources", recording.truth.sources, np.empty(0))] if recording.truth else []
        groups.append(("Mixtures", recording.samples, np.empty(0)))
        for standing in comparison.standings():
            attempt = comparison.attempts.get((standing.method, mixture))
            if attempt and attempt.run:
                sirs = attempt.scores.sir if attempt.scores else np.empty(0)
                groups.append((_name(standing.method), attempt.matched, sirs))
        rows = []
        for name, signals, sirs in groups:
            labels = [f"{number(sir, '.1f')} dB" for sir in sirs] or [""] * signals.shape[1]
            players = (player(signal, recording.rate) for signal in signals.T)
            rows.append([name, *map(join, players, labels)])
        header = ["", *(str(k) for k in range(1, max(map(len, rows))))]
        summary = tag("summary", f"Mixture {mixture + 1}: {recording.title}")
        opened = {} if mixture else {"open": ""}
        source = comparison.inputs[mixture]
        about = tag("p", source.description if isinstance(source, Scene) else "", class_="note")
        mixtures.append(tag("details", summary, about, table(header, rows), **opened))
    if any(isinstance(source, Scene) for source in comparison.inputs):
        mixtures.append(tag("details", tag("summary", "Credits"), tag("pre", credits())))
    text = f"Up to {PLAYED_SECONDS} s of every signal, at matched loudness, with each output's SIR."
    return _section("Listen", text, *mixtures)


def _example(comparison: Comparison, wanted: tuple[str, ...]) -> dict[str, Attempt]:
    """The `wanted` methods' attempts on the first mixture, or else those of the best three."""
    made = {m: a for (m, mixture), a in comparison.attempts.items() if mixture == 0 and a.run}
    best = [standing.method for standing in comparison.standings() if standing.method in made]
    return {method: made[method] for method in [m for m in wanted if m in made] or best[:3]}


def _name(method: str) -> str:
    entry = REGISTRY[method]
    remark = "batch" if entry.batch else "our extension" if method == "olgp-spectral" else ""
    return join(entry.title, " ", tag("small", remark))


def _section(title: str, text: str, *content: Html) -> Html:
    return tag("section", tag("h2", title), tag("p", text), *content)


_SECTIONS = (
    _opening,
    _ranking,
    _waveforms,
    _compensation,
    _ard,
    _mixing_error,
    _means,
    _tutorial_table,
    _two_angles,
    _listening,
)
