"""Atomic file writes."""

import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from pca_core.errors import DataError

type OutputPath = str | os.PathLike[str]


@contextmanager
def write_atomically(path: OutputPath) -> Iterator[BinaryIO]:
    """Write a temporary file in the directory of `path`, and rename it if the block raises no exception."""
    with write_all_atomically([path]) as (file,):
        yield file


@contextmanager
def write_all_atomically(paths: Sequence[OutputPath]) -> Iterator[list[BinaryIO]]:
    """As `write_atomically`, for several files: either all of `paths` are replaced, or none is."""
    with ExitStack() as stack:
        files: list[BinaryIO] = []
        for path in paths:
            with _translate_errors([path]):
                files.append(stack.enter_context(_open_temporary_file(path)))
        with _translate_errors(paths):
            yield files
        for path, file in zip(paths, files, strict=True):
            with _translate_errors([path]):
                file.close()
        with ExitStack() as rollback:
            for index, (path, file) in enumerate(zip(paths, files, strict=True)):
                with _translate_errors([path]):
                    target = Path(path).resolve()
                    # Nothing can fail after the last rename, so that one needs no backup.
                    if index < len(paths) - 1:
                        rollback.enter_context(_restore_on_error(target))
                    Path(file.name).replace(target)


@contextmanager
def _open_temporary_file(path: OutputPath) -> Iterator[BinaryIO]:
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise DataError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    # A rename needs only the directory's permission, and root passes `os.access` for any file.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & stat.S_IWUSR):
        raise DataError(f"Cannot write {path}: the file is read-only. Choose another path, or make it writable.")
    temporary_path = _make_temporary_path(target)
    file = temporary_path.open("xb")
    try:
        if target.exists():
            temporary_path.chmod(target.stat().st_mode)
        yield file
    finally:
        # Closing the descriptor discards a buffer that may fail to flush again.
        file.raw.close()
        temporary_path.unlink(missing_ok=True)


@contextmanager
def _restore_on_error(target: Path) -> Iterator[None]:
    backup_path = target.replace(_make_temporary_path(target)) if target.exists() else None
    try:
        yield
    except BaseException:
        if backup_path:
            backup_path.replace(target)
        else:
            target.unlink(missing_ok=True)
        raise
    if backup_path:
        backup_path.unlink()


@contextmanager
def _translate_errors(paths: Sequence[OutputPath]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not paths:
            raise
        raise DataError(f"Cannot write {' or '.join(map(str, paths))}: {error.strerror or error}.") from error


def _make_temporary_path(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.part")
