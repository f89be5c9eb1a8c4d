"""A file appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nsica.errors import InputError


class ExistsError(InputError):
    """Writing would replace `paths`. Ask the user, and write again with `overwrite`."""

    def __init__(self, paths: Sequence[Path]) -> None:
        others = f" and {len(paths) - 1} more exist" if len(paths) > 1 else " exists"
        super().__init__(
            f"{paths[0]}{others} already. Choose another place, or allow replacing (--overwrite)."
        )
        self.paths = tuple(paths)


def require_free(paths: Iterable[Path], overwrite: bool = False) -> None:
    """Refuse places that cannot or may not be written. Call it before long work."""
    paths = list(paths)
    for path in paths:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device. Choose another name.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{folder} is a file, not a folder. Choose another place.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"You may not write in {folder}. Choose another place.")
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        raise ExistsError(taken)
    for path in filter(Path.exists, paths):
        try:
            path.open("rb+").close()  # Windows cannot replace a table that Excel has open
        except OSError as error:
            raise InputError(
                f"{path} cannot be replaced: {error.strerror}. Close it in other programs, or "
                "choose another place."
            ) from None


@contextmanager
def atomic(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if all goes well."""
    with all_or_none([Path(path)], overwrite) as (draft,):
        yield draft


@contextmanager
def all_or_none(paths: Sequence[Path], overwrite: bool = False) -> Iterator[list[Path]]:
    """As `atomic`, for files that belong together: none is replaced until all are written."""
    require_free(paths, overwrite)
    targets = [path.resolve() for path in paths]  # a link keeps pointing at the new content
    drafts = [path.with_name(f".nsica-{secrets.token_hex(6)}{path.suffix}") for path in targets]
    try:
        with ExitStack() as cleanup:
            for draft in drafts:
                draft.parent.mkdir(parents=True, exist_ok=True)
                cleanup.callback(draft.unlink, missing_ok=True)
            yield drafts
            for draft in drafts:
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            require_free(paths, overwrite)
            for draft, target in zip(drafts, targets, strict=True):
                with suppress(OSError):
                    shutil.copymode(target, draft)
                draft.replace(target)
    except OSError as error:
        place = paths[0] if len(paths) == 1 else paths[0].parent
        raise InputError(
            f"Could not write {place}: {error.strerror or error}. Check that the disk has room "
            "and that no other program holds the file, or choose another place."
        ) from None
