"""The files that the manual prints are files that open."""

import re
from pathlib import Path

import pytest

from nsica.explore.session import open_session

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["teaching.md", "scenes.md"])
def test_each_printed_session_opens_and_starts(page, tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    assert examples
    for example in examples:
        path = tmp_path / "example.toml"
        path.write_text(example, encoding="utf-8")
        assert open_session(path).experiment.start().total_frames == 20
