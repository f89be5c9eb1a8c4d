"""Pin every dependency in requirements.lock, then check that each has a wheel on each platform.

Needs uv on the PATH. Arguments go to `uv pip compile`, such as `--upgrade`.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = ["windows", "aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-manylinux_2_34"]
PYTHONS = ["3.11", "3.12", "3.13"]


def compile_requirements(*arguments: str) -> None:
    command = ["uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate", *arguments]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    pins = ["pyproject.toml", "--extra=dev", "--universal", "--python-version=3.11"]
    compile_requirements(*pins, "--output-file=requirements.lock", *sys.argv[1:])
    for platform, python in product(PLATFORMS, PYTHONS):
        target = [f"--python-platform={platform}", f"--python-version={python}"]
        compile_requirements("requirements.lock", "--only-binary=:all:", *target)
        print(f"{platform}, Python {python}: every dependency has a wheel")
