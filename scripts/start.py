"""Create the project's environment if need be, then open the window or run the tests.

    python scripts/start.py [arguments of nsica-gui]
    python scripts/start.py test [arguments of pytest]

It needs nothing but Python 3.11 or newer.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"

QT_PACKAGES = [
    *("libegl1", "libgl1", "libglib2.0-0", "libfontconfig1", "libxkbcommon0", "libdbus-1-3"),
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
    *("libxkbcommon-x11-0", "libpulse0", "libva2", "libva-drm2", "libxrandr2"),
    "fonts-dejavu-core",
]


def missing_debian_packages() -> list[str]:
    wanted = list(QT_PACKAGES)
    if importlib.util.find_spec("ensurepip") is None:
        wanted.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    # Newer releases renamed some libraries, and those provide their old names.
    layout = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "--show", "--showformat", layout], text=True)
    rows = (line.replace(",", " ").split() for line in listing.splitlines())
    present = {name for status, *names in rows if status == "installed" for name in names}
    return [name for name in wanted if name not in present]


def install_system_libraries() -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    missing = missing_debian_packages()
    if not missing:
        return
    apt = ["apt-get"]
    if os.geteuid() != 0:
        print("nsica needs these system packages:", *missing)
        if not sys.stdin.isatty() or input("Install them with sudo? [y/N] ").lower()[:1] != "y":
            print("Going on without them. To add them: sudo apt-get install", *missing)
            return
        apt.insert(0, "sudo")
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], check=True)


def create_environment() -> None:
    stamp = ENVIRONMENT / "installed-from"
    recipe = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    digest = hashlib.sha256(recipe).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, "--requirement", str(LOCK), "--editable", str(ROOT)], check=True)
    stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything checks that
        sys.exit("nsica needs Python 3.11 or newer.")
    try:
        install_system_libraries()
        create_environment()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this command failed: {' '.join(error.cmd)}")
    if arguments[:1] == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "nsica_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
