"""Files in a bucket, for libraries that can only use a disk."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
from etils import epath

_BLOCK_BYTES = 16 * 2**20
_DOWNLOADS_AT_ONCE = 16


def is_remote(path: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(path)


def copy(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Between a disk and a bucket, in either direction, in constant memory."""
    with epath.Path(source).open("rb") as reading, epath.Path(target).open("wb") as writing:
        shutil.copyfileobj(reading, writing, _BLOCK_BYTES)


def fetch(files: Sequence[epath.Path], folder: str | os.PathLike[str]) -> None:
    """Downloads the files that `folder` lacks. Processes may share the folder, and may be killed."""

    def download(file: epath.Path) -> None:
        partial = Path(folder, f".{file.name}.partial")
        copy(file, partial)
        partial.replace(Path(folder, file.name))

    Path(folder).mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(Path(folder, ".lock")), ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        list(pool.map(download, [file for file in files if not Path(folder, file.name).exists()]))
