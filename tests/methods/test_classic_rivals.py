"""The rivals built on a demixing matrix or on particles, run as a user would run them."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import nsica
from nsica.methods import make_settings
from nsica.recording import Recording
from nsica.run import Run
from nsica.scenes import PRESETS, render

BATCH = ["fastica", "natural-gradient", "c-ica", "nlr-ica"]
PARTICLE = ["ns-ica", "smc-ica"]
RATE = 16_000
MIXING = np.array([[1.0, 0.7], [0.4, 1.0]])


def worst_sir(sources, outputs):
    """In dB, after one permutation and one gain per source."""
    energies = np.outer((sources**2).sum(axis=0), (outputs**2).sum(axis=0))
    explained = (sources.T @ outputs) ** 2 / (energies + 1e-300)
    return -10 * np.log10(1 - explained[linear_sum_assignment(-explained)].min())


def start(x, method, rate=RATE, **settings):
    if method == "smc-ica":
        settings = {"particles": 60} | settings  # a third of the time
    return Run(Recording.from_array(x, rate), method, make_settings(method, **settings))


def outputs_of(x, method, **settings):
    return start(x, method, **settings).finish().history.view().sources


def goal(method):
    return 15 if method in PARTICLE else 20


def laplace(count=16_000, sources=2):
    return np.random.default_rng(0).laplace(size=(count, sources))


@pytest.fixture(scope="module")
def voices():
    return np.asarray(render(PRESETS["voices"]).truth.sources, float)


@pytest.mark.parametrize("method", BATCH + PARTICLE)
class TestEveryRival:
    def test_separates_two_voices(self, method, voices):
        result = nsica.separate(voices @ MIXING.T, RATE, method)
        assert worst_sir(voices[RATE:], result.sources[RATE:]) > goal(method)
        assert result.active is None
        assert result.ard is None

    def test_separates_three_sources_on_five_sensors(self, method, voices):
        sources = np.column_stack([voices, voices[::-1, 0]])[: 3 * RATE]
        mixing = np.eye(5, 3) + 0.4 * np.random.default_rng(1).standard_normal((5, 3))
        found = outputs_of(sources @ mixing.T, method, n_sources=3)
        assert worst_sir(sources[RATE:], found[RATE:]) > goal(method)

    def test_columns_times_sources_give_back_the_mixture(self, method):
        x = laplace(8000) @ MIXING.T
        view = start(x, method).finish().history.view()
        centre = slice(5990, 6010)
        assert view.sources[centre] @ view.mixing[1].T == pytest.approx(x[centre], abs=0.1)

    def test_keeps_its_quality_with_silence_and_a_copied_channel(self, method, voices):
        sources = voices[: 3 * RATE].copy()
        sources[: RATE // 2] = sources[2 * RATE : 5 * RATE // 2] = 0
        x = (sources @ MIXING.T)[:, [0, 1, 1]]
        found = outputs_of(x, method, n_sources=3)
        assert worst_sir(sources[RATE:], found[RATE:]) > goal(method)

    @pytest.mark.parametrize(("count", "gain", "outputs"), [(9, 1, 2), (600, 0, 2), (600, 1, 1)])
    def test_stays_finite_on_next_to_nothing(self, method, count, gain, outputs):
        run = start(gain * laplace(count), method, rate=100, n_sources=outputs).finish()
        view = run.history.view()
        assert view.sources.shape == (count, outputs)
        assert np.isfinite(view.sources).all()
        assert np.linalg.norm(view.mixing, axis=1) == pytest.approx(1, abs=1e-5)
        for shown in run.inspect(0).source_views:
            assert all(np.isfinite(curve.y).all() for curve in shown.curves)


@pytest.mark.parametrize("method", BATCH[1:] + PARTICLE)
def test_the_model_shown_is_a_density_near_the_histogram(method):
    views = start(laplace() @ MIXING.T, method).finish().inspect(3).source_views
    assert len(views) == 2
    for view in views:
        histogram, model = view.curves[:2]
        assert np.trapezoid(model.y, model.x) == pytest.approx(1, abs=0.02)
        gap = np.abs(np.interp(histogram.x, model.x, model.y) - histogram.y)
        assert np.trapezoid(gap, histogram.x) < 0.35


@pytest.mark.parametrize("method", BATCH)
def test_a_batch_fit_reports_progress_and_can_be_cancelled(method):
    x, shares = laplace(sources=3), []
    start(x, method).advance(shares.append)
    assert len(shares) >= 2
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1

    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        start(x, method).advance(cancel)


def test_fastica_gives_what_scikit_learn_gives():
    from sklearn.decomposition import FastICA

    x = laplace() @ MIXING.T
    theirs = FastICA(tol=1e-8, random_state=0).fit_transform(x)
    assert worst_sir(theirs, outputs_of(x, "fastica")) > 60


def test_fastica_needs_no_word_on_whether_sources_are_peaked_or_flat():
    sources = np.column_stack([laplace(sources=1), np.sin(0.1 * np.arange(16_000))])
    assert worst_sir(sources, outputs_of(sources @ MIXING.T, "fastica")) > 30


def test_the_natural_gradient_outruns_the_plain_one_on_close_columns():
    sources = laplace(4000)
    x = sources @ np.array([[1, 1], [0.95, 1.05]]).T
    natural, plain = (
        worst_sir(sources, outputs_of(x, "natural-gradient", rule=rule, whiten=False))
        for rule in ("natural", "plain")
    )
    assert natural > 25 > 10 > plain
    assert worst_sir(sources, outputs_of(x, "natural-gradient", rule="plain")) > 25


@pytest.mark.parametrize(
    ("density", "works"), [("auto", True), ("sub-gaussian", True), ("super-gaussian", False)]
)
def test_flat_sources_need_the_sub_gaussian_rule(density, works):
    sources = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    sir = worst_sir(sources, outputs_of(sources @ MIXING.T, "natural-gradient", density=density))
    assert sir > 25 if works else sir < 10


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("nlr-ica", {}),
        ("c-ica", {}),
        ("c-ica", {"alpha": 1}),
        ("c-ica", {"divergence": "kl"}),
        ("c-ica", {"divergence": "euclidean"}),
        ("c-ica", {"divergence": "cauchy-schwarz"}),
    ],
)
def test_parzen_densities_separate_sources_that_have_no_kurtosis(method, settings):
    # Two clusters with odds p (1 - p) = 1 / 6 have a Gaussian's fourth moment.
    rng, rare = np.random.default_rng(0), (1 - 3**-0.5) / 2
    sources = (rng.random((8000, 2)) < rare) - rare + 0.1 * rng.standard_normal((8000, 2))
    x = sources @ MIXING.T
    sir = worst_sir(sources, outputs_of(x, method, **settings))
    assert sir > 30
    assert sir > worst_sir(sources, outputs_of(x, "fastica", contrast="cube")) + 10


@pytest.mark.parametrize("method", PARTICLE)
def test_particles_follow_a_turning_matrix_that_no_fixed_one_can_undo(method, voices):
    angles = np.radians(20 * np.arange(len(voices))[:, None] / RATE + [10, 85])
    x = np.einsum("ntm,tm->tn", [np.cos(angles), np.sin(angles)], voices)
    assert worst_sir(voices, outputs_of(x, method)) > 15
    assert worst_sir(voices, outputs_of(x, "fastica")) < 8


def test_ns_ica_separates_flat_sources_only_with_a_flat_density():
    sources = np.random.default_rng(0).uniform(-1, 1, (2 * RATE, 2))
    flat, peaked = (
        worst_sir(sources[RATE:], outputs_of(sources @ MIXING.T, "ns-ica", shape=shape)[RATE:])
        for shape in (5, 1)
    )
    assert flat > 15 > 5 > peaked


@pytest.mark.parametrize("method", PARTICLE)
def test_the_cloud_surrounds_the_true_columns_and_a_frame_replays_exactly(method, voices):
    run = start(voices[: 2 * RATE] @ MIXING.T, method, particles=80).finish()
    detail = run.inspect(6)
    assert detail.particles.shape == (80, 2, 2)
    assert detail.particles.std(axis=0).min() > 0
    cosines = np.abs((MIXING / np.linalg.norm(MIXING, axis=0)).T @ detail.particles.mean(axis=0))
    assert cosines.max(axis=1).min() > np.cos(np.radians(10))
    assert detail.record.sources == pytest.approx(run.history.view().sources[24_000:28_000])
    assert len(detail.updates) == 16
