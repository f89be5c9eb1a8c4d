"""A user's own source prior."""

from pathlib import Path

import numpy as np
import pytest

import nsica
from nsica import plugins, priors
from nsica.methods import make_settings, method_class
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard
from nsica.settings import declarations

EXAMPLE = Path(__file__).resolve().parents[2] / "docs" / "examples" / "my_prior.py"


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setattr(priors, "_added", {})
    monkeypatch.setattr(plugins, "_loaded", {})


def choices():
    return declarations(method_class("nb-ica").settings_type)["source_prior"].choices


def test_a_plugin_adds_a_choice():
    assert choices() == ("mixture",)
    with pytest.raises(nsica.InputError, match=r"'student-t'.*--plugin"):
        make_settings("nb-ica", source_prior="student-t")
    plugins.load_plugin(EXAMPLE)
    plugins.load_plugin(EXAMPLE)
    assert choices() == ("mixture", "student-t")
    assert plugins.loaded_plugins() == (EXAMPLE,)


def test_the_example_is_short_separates_and_climbs():
    assert len(EXAMPLE.read_text(encoding="utf-8").splitlines()) < 60
    plugins.load_plugin(EXAMPLE)
    recording = render(PRESETS["still"])
    run = nsica.Run(recording, "nb-ica", make_settings("nb-ica", source_prior="student-t")).finish()
    assert Scoreboard(recording).update(run.history.view()).mean_sir > 28
    detail = run.inspect(2)
    assert "component weights" not in detail.record.terms
    assert np.diff([sum(seen.terms.values()) for _, seen in detail.updates]).min() > -1e-9
    assert len(detail.source_views) == 2


@pytest.mark.parametrize(
    "text, message",
    [
        (None, "not found"),
        ("1 / 0", "line 2: ZeroDivisionError"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("@register_source_prior('a')\nclass A(SourcePrior): pass", "define density and update"),
        ("@register_source_prior('a')\nclass A: pass", "subclass"),
        ("register_source_prior('mixture')", "built in"),
    ],
)
def test_a_broken_plugin_is_explained(tmp_path, text, message):
    path = tmp_path / "plugin.py"
    if text:
        path.write_text(f"from nsica.priors import *\n{text}")
    with pytest.raises(nsica.InputError, match=message):
        plugins.load_plugin(path)
    assert plugins.loaded_plugins() == ()
