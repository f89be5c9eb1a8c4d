"""Sessions: an experiment with the user's place in it, in one readable file."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeFloat

from nsica.errors import InputError, refusing_invalid
from nsica.explore.documents import (
    Table,
    map_paths,
    read_document,
    scene_from_table,
    write_document,
)
from nsica.explore.experiment import Experiment
from nsica.explore.lesson import Lesson
from nsica.files import FileInput
from nsica.run import Fork
from nsica.scenes import CLIPS, Scene
from nsica.scenes.sounds import clip_bytes
from nsica.settings import Model

LEFT_OPEN = ""  # TOML has no null
DIGEST_LENGTH = 16
MAX_PINS = 4


class Fingerprint(Model):
    """The start of the SHA-256 of a user's file or of a bundled clip."""

    file: Path | None = None
    clip: str | None = None
    sha256: str


class _Label(Model):
    """What a pinned run holds besides its experiment."""

    name: str
    computed: NonNegativeFloat | None = None  # seconds, if the run had not reached the end


class PinnedRun(_Label):
    experiment: Experiment


class _Desk(Model):
    """What a session holds besides its experiments."""

    notes: str = ""
    cursor: int | None = Field(None, ge=-1)  # a frame; -1 is before the first
    computed: NonNegativeFloat | None = None  # seconds, if the run had not reached the end
    layout: dict[str, Any] = Field(default_factory=dict)  # the window's own TOML values
    lesson: Lesson | None = None
    audio: tuple[Fingerprint, ...] = ()  # as the audio was when the session was saved


class Session(_Desk):
    experiment: Experiment
    pins: tuple[PinnedRun, ...] = Field((), max_length=MAX_PINS)

    def missing_audio(self) -> list[Path]:
        """The files that are not where the session says. `relocate` mends that."""
        return [path for path in _files(self) if not path.is_file()]

    def changed_audio(self) -> list[str]:
        """A sentence for each file or clip that differs from when the session was saved."""
        saved = {(old.file, old.clip): old.sha256 for old in self.audio}
        return [
            f"{now.file or f'The bundled clip {now.clip}'} has changed since the session was "
            "saved, so the numbers may differ."
            for now in fingerprints(self)
            if saved.get((now.file, now.clip), now.sha256) != now.sha256
        ]

    def relocate(self, old: Path, new: Path) -> "Session":
        """Use `new` for the file `old`. Its missing neighbours are sought beside `new`."""
        moves = {old: new.absolute()}
        for path in self.missing_audio():
            beside = new.absolute().with_name(path.name)
            if path.parent == old.parent and beside.is_file():
                moves.setdefault(path, beside)
        return _session(map_paths(_document(self), lambda name: str(moves.get(Path(name), name))))


class _ExperimentTable(Model):
    method: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    forks: tuple[Fork, ...] = ()
    scene: Table | None = None
    files: FileInput | None = None

    def experiment(self, usual_input: Scene | FileInput | None = None) -> Experiment:
        source = (self.files or usual_input) if self.scene is None else scene_from_table(self.scene)
        if source is None or (self.files and self.scene is not None):
            raise InputError("A session needs one input. Give it a [scene] or a [files] table.")
        experiment = Experiment(
            input=source,
            method=self.method,
            settings=_swap(self.settings, LEFT_OPEN, None),
            forks=tuple(
                Fork(frame=fork.frame, changes=_swap(fork.changes, LEFT_OPEN, None))
                for fork in self.forks
            ),
        )
        experiment.check_settings()
        return experiment


class _PinTable(_Label, _ExperimentTable):
    """With no input of its own, it has the session's."""


class _SessionFile(_Desk, _ExperimentTable):
    pins: tuple[_PinTable, ...] = Field((), max_length=MAX_PINS)


def open_session(path: str | Path) -> Session:
    """Read and validate a session. Its audio is not touched: see `Session.missing_audio`."""
    document = read_document(Path(path))
    try:
        return _session(document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def save_session(session: Session, path: str | Path, *, overwrite: bool = False) -> Session:
    """Write a session, and return it with the fingerprints that were written."""
    missing = session.missing_audio()
    kept = [old for old in session.audio if old.file in missing]
    saved = session.model_copy(update={"audio": (*fingerprints(session), *kept)})
    write_document(_document(saved), Path(path), overwrite)
    return saved


def _session(document: Table) -> Session:
    with refusing_invalid("Bad session"):
        file = _SessionFile.model_validate(document)
    experiment = file.experiment()
    if file.lesson:
        file.lesson.experiments(experiment)
    pins = tuple(
        PinnedRun(name=pin.name, computed=pin.computed, experiment=pin.experiment(experiment.input))
        for pin in file.pins
    )
    desk = {key: getattr(file, key) for key in _Desk.model_fields}
    return Session(experiment=experiment, pins=pins, **desk)


def _document(session: Session) -> Table:
    document = _table(session.experiment) | session.model_dump(
        mode="json", exclude_defaults=True, exclude={"experiment": True, "pins": True}
    )
    for pin in session.pins:
        label = pin.model_dump(exclude_defaults=True, exclude={"experiment"})
        table = _table(pin.experiment, usual_input=session.experiment.input)
        document.setdefault("pins", []).append(label | table)
    return document


def _table(experiment: Experiment, usual_input: Scene | FileInput | None = None) -> Table:
    table = experiment.model_dump(mode="json", exclude_defaults=True)
    source = table.pop("input")
    if experiment.input != usual_input:
        table["scene" if isinstance(experiment.input, Scene) else "files"] = source
    for fork in table.get("forks", ()):
        fork["changes"] = _swap(fork["changes"], None, LEFT_OPEN)
    return table


def _swap(values: Mapping[str, Any], old: Any, new: Any) -> dict[str, Any]:
    return {name: new if value == old else value for name, value in values.items()}


def _inputs(session: Session) -> list[Scene | FileInput]:
    return [session.experiment.input, *(pin.experiment.input for pin in session.pins)]


def _files(session: Session) -> list[Path]:
    found: list[Path] = []
    for source in _inputs(session):
        found += source.files if isinstance(source, Scene) else (*source.paths, *source.truth_paths)
    return list(dict.fromkeys(found))


def fingerprints(session: Session) -> list[Fingerprint]:
    """Of the audio as it is now. Only the first call reads an unchanged file."""
    found = []
    for path in _files(session):
        try:
            status = path.stat()
            if path.is_file():
                digest = _digest(path, status.st_mtime_ns, status.st_size)
                found.append(Fingerprint(file=path, sha256=digest))
        except OSError:
            continue  # loading will say what is wrong; the user's notes must still be saved
    scenes = [source for source in _inputs(session) if isinstance(source, Scene)]
    played = {part.sound for scene in scenes for source in scene.sources for part in source.parts}
    for clip in filter(played.__contains__, CLIPS):
        digest = hashlib.sha256(clip_bytes(clip)).hexdigest()[:DIGEST_LENGTH]
        found.append(Fingerprint(clip=clip, sha256=digest))
    return found


@lru_cache(maxsize=256)
def _digest(path: Path, modified: int, size: int) -> str:
    """`modified` and `size` key the cache, which spares rereading a long file at every save."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
