"""Writing a file so that it is either whole or as it was."""

import contextlib
import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from etils import epath

from emotts_jax.errors import InputError
from emotts_jax.files.paths import check_path
from emotts_jax.files.remote import copy, is_remote

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Writes `data`, making folders as needed. A full disk or Ctrl-C leaves no part of it behind."""
    if is_remote(check_path(path)):
        # An object store shows an object only once all of it has arrived.
        epath.Path(path).write_bytes(data)
        return
    with replacing(path) as partial:
        partial.write_bytes(data)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """As `write_bytes`, in UTF-8. The bytes of a file name that is not Unicode become JSON's escapes."""
    write_bytes(path, text.encode(errors="backslashreplace"))


def require_own(path: str | os.PathLike[str], mark: str) -> None:
    """Refuses a file of the user's under a name that we write. Ours hold `mark`."""
    file = epath.Path(path)
    if file.exists() and mark.encode() not in file.read_bytes():
        raise InputError(f"{path} exists, and this command did not write it. Choose another folder.")


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A local file to fill, which becomes `path`, in its old mode, only if the block ends well."""
    remote = is_remote(check_path(path))
    exists = not remote and Path(path).exists()
    if exists and not Path(path).is_file():
        # Renaming over a pipe or /dev/stdout would replace it.
        yield Path(path)
        return
    if exists and not os.access(path, os.W_OK):
        # Renaming asks only the folder's permission.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    target = Path(tempfile.gettempdir(), "upload") if remote else Path(os.path.realpath(path))
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        with naming_a_full_disk(path):
            yield partial
        if remote:
            copy(partial, path)
            return
        if exists:
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


@contextlib.contextmanager
def naming_a_full_disk(path: str | os.PathLike[str]) -> Iterator[None]:
    """TensorStore and ArrayRecord report one in the text of another error. This makes it an OSError."""
    try:
        yield
    except (ValueError, RuntimeError) as error:
        for code in _NO_ROOM:
            if os.strerror(code) in str(error):
                raise OSError(code, os.strerror(code), str(path)) from error
        raise
