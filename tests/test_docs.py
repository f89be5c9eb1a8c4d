"""The manual's examples run, its links lead somewhere, and its settings tables are current."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from nsica import cli
from nsica.explore.session import open_session
from nsica.scenes import PRESETS, editing, render

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The working folder, with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    x = render(editing.change(PRESETS["still"], seconds=2)).samples
    for name in ("take.wav", "meeting.wav"):
        soundfile.write(name, x, 16_000)
    soundfile.write("left.wav", x[:, 0], 16_000)
    soundfile.write("right.wav", x[:, 1], 16_000)
    table = x[::20] @ np.random.default_rng(0).standard_normal((2, 8))
    np.savetxt("sensors.csv", table, delimiter=",", header="Fz,Cz,Pz,a,b,c,d,e", comments="")
    return tmp_path


@pages_with("python")
def test_python_examples_run(page, users_folder):
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with("toml")
def test_session_examples_open_and_run(page, tmp_path):
    for block in blocks(page, "toml"):
        file = tmp_path / "example.toml"
        file.write_text(block, encoding="utf-8")
        assert open_session(file).experiment.start().advance().sources.any()


def test_command_examples_run(users_folder):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("nsica ")]
    # The comparison and homework have tests of their own; these lines would take minutes.
    commands = [command for command in commands if command[1] not in ("compare", "run")]
    assert commands
    for number, command in enumerate(commands):
        if "--out" in command:
            command[command.index("--out") + 1] += str(number)
        assert cli.main(command[1:]) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_settings_tables_are_current():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/reference.py"
