import base64
import csv
import io
import re

import numpy as np
import pytest
import soundfile

from nsica import InputError
from nsica.cli import main
from nsica.compare import report
from nsica.compare.claims import CLAIMS, TUTORIAL_SIR, judge
from nsica.compare.comparison import Comparison
from nsica.explore.measures import measure
from nsica.explore.scene_files import save_scene
from nsica.files import FileInput
from nsica.scenes import PRESETS, render
from nsica.scenes.editing import change

SCENE = change(PRESETS["paper"], seconds=1.5, title="<script>$x^$</script>")
AS_PUBLISHED = ["vb-ica", "bica-hmm", "s-ica", "gp-ica", "ovb-ica", "ns-ica", "smc-ica"]
AS_PUBLISHED += ["nb-ica", "olgp-ica"]


class CancelError(Exception):
    pass


def test_standings_are_the_means_of_ordinary_runs():
    scenes = [change(PRESETS["voices"], seconds=1.5, seed=seed) for seed in (0, 1)]
    comparison = Comparison(scenes, ["nb-ica", "fastica"], {"nb-ica": {"n_sources": 1}}).run()
    best, worst = comparison.standings()
    direct = [measure(a.experiment.start().finish()) for a in comparison.attempts_of("fastica")]
    assert (best.method, worst.method) == ("fastica", "nb-ica")
    assert best.sir == pytest.approx(np.mean([each.sir for each in direct]))
    assert best.predictability_error < 0.05 < worst.predictability_error
    assert best.seconds > 0


def test_a_cancelled_comparison_resumes_and_a_refusal_is_kept():
    def cancel_half_way(share):
        if share > 0.5:
            raise CancelError

    comparison = Comparison([SCENE, SCENE], ["fastica"])
    with pytest.raises(CancelError):
        comparison.run(cancel_half_way)
    (first,) = comparison.attempts.values()
    assert comparison.run().attempts_of("fastica")[0] is first
    assert len(comparison.attempts) == 2

    refused = Comparison([SCENE], ["fastica"], {"fastica": {"n_sources": 3}}).run()
    assert "cannot find 3" in refused.attempts["fastica", 0].error
    assert refused.standings()[0].failures == 1
    with pytest.raises(InputError, match="no method 'fast'"):
        Comparison([SCENE], ["fast"])


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text)
def test_a_claim_agrees_with_the_papers_order_and_differs_from_its_reverse(claim):
    sign = 1 if claim.measure == "sir" else -1
    means = {method: sign * rank for rank, method in enumerate(AS_PUBLISHED)}
    assert judge(claim, means).result == "agrees"
    assert judge(claim, {method: -mean for method, mean in means.items()}).result == "differs"
    assert judge(claim, means | dict.fromkeys(claim.worse, np.nan)).result == "untested"


def test_a_difference_names_its_methods_and_numbers():
    verdict = judge(CLAIMS[0], {"olgp-ica": 10, "nb-ica": 12.34, "vb-ica": 3})
    assert verdict.detail.startswith("OLGP-ICA (10.0 dB) does not beat NB-ICA (12.3 dB). Not meas")


def test_the_command_writes_a_report_that_stands_alone(tmp_path):
    save_scene(SCENE, tmp_path / "scene.toml")
    command = ["compare", "--scene", str(tmp_path / "scene.toml"), "--out", str(tmp_path)]
    command += ["--methods", "nb-ica", "fastica"]
    assert main(command) == 0
    assert main(command) == 2  # the report exists
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        sirs = [float(row["sir"]) for row in csv.DictReader(file)]
    assert all(f"<td>{sir:.1f}</td>" in page for sir in sirs)
    assert f"<td>{TUTORIAL_SIR['olgp-ica'][0]}</td>" in page
    assert "<script" not in page
    assert "&lt;script&gt;" in page

    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    kinds = [address.partition(";")[0] for address in addresses]
    assert kinds == ["data:image/png"] * 7 + ["data:audio/mpeg"] * 8
    heard, rate = soundfile.read(io.BytesIO(base64.b64decode(addresses[7].partition(",")[2])))
    assert rate == 16_000
    assert np.corrcoef(heard, render(SCENE).truth.sources[:, 0])[0, 1] > 0.95


def test_a_recording_without_truth_is_reported_without_scores(tmp_path):
    soundfile.write(tmp_path / "x.wav", render(SCENE).samples, 16_000)
    comparison = Comparison([FileInput(paths=[tmp_path / "x.wav"])], ["fastica"]).run()
    (standing,) = comparison.standings()
    assert np.isnan(standing.sir)
    assert standing.kurtosis > 1
    report.write_report(comparison, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "These figures need the true sources" in page
    assert page.count("<audio") == 4
