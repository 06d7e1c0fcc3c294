"""Keeping programs on disk, so that only the first run on a machine waits for them.

JAX's own cache holds compiled programs, but finds one only after tracing it. So the trace is kept beside it.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import json
import math
import os
import zlib
from pathlib import Path

import jax
import numpy as np
import platformdirs

from emotts_jax.files.atomic import write_bytes
from emotts_jax.files.remote import is_remote


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _source() -> str:
    return _digest(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("*/*.py"))))


_SOURCE_AT_START = _source()


def enable_cache() -> None:
    """Uses the user's cache folder, unless JAX has been given one. If it cannot be written, it is read."""
    folder = _folder()
    if folder and folder.is_dir():
        jax.config.update("jax_compilation_cache_dir", str(folder))
    is_closed = folder and not can_keep_programs()
    jax.config.update("jax_persistent_cache_min_compile_time_secs", math.inf if is_closed else 0.1)


def can_keep_programs() -> bool:
    folder = _folder()
    return folder is not None and folder.is_dir() and os.access(folder, os.W_OK)


class KeptProgram:
    """The files of one program: its trace, and what JAX compiled from a function called `name`.

    `about` is all that the trace depends on, apart from our source, the libraries and the machine.
    """

    def __init__(self, label: str, about: object) -> None:
        self.name = f"{label}_{_digest(repr((about, _surroundings())).encode())}"
        self._folder = _folder()

    def read(self) -> bytes | None:
        """The trace, if it is of today's source, and it and its compiled programs are whole."""
        notes, trace = self._record()
        return trace if notes == self._notes() else None

    def discard_damaged(self) -> None:
        """JAX never replaces a file that it cannot read, and would compile and warn on every run."""
        whole = self._record()[0].get("compiled", {})
        with contextlib.suppress(OSError):
            for path, checksum in self._compiled().items():
                if whole.get(path.name) != checksum:
                    path.unlink()

    def write(self, trace: bytes) -> None:
        """Call it once JAX has compiled the trace."""
        notes = self._notes()
        if self._folder is None or not can_keep_programs() or self._record()[0] == notes:
            return
        # If the source was edited while this process ran, the trace may be of either version.
        if _source() == _SOURCE_AT_START:
            with contextlib.suppress(OSError):
                record = json.dumps(notes).encode() + b"\n" + trace
                write_bytes(self._folder / f"{self.name}.trace", zlib.compress(record, level=1))

    def _record(self) -> tuple[dict, bytes | None]:
        with contextlib.suppress(OSError, ValueError, zlib.error):
            if self._folder:
                record = zlib.decompress((self._folder / f"{self.name}.trace").read_bytes())
                notes, _, trace = record.partition(b"\n")
                return json.loads(notes), trace
        return {}, None

    def _notes(self) -> dict:
        checksums = {path.name: checksum for path, checksum in self._compiled().items()}
        return {"source": _SOURCE_AT_START, "compiled": checksums}

    def _compiled(self) -> dict[Path, int]:
        with contextlib.suppress(OSError):
            paths = self._folder.glob(f"jit_{self.name}-*-cache") if self._folder else ()
            return {path: zlib.crc32(path.read_bytes()) for path in paths}
        return {}


def _folder() -> Path | None:
    """Made if it can be. None if caching is off, and for a bucket, which is left to JAX."""
    given = jax.config.values["jax_compilation_cache_dir"]
    if given == "" or is_remote(given or "") or not jax.config.values["jax_enable_compilation_cache"]:
        return None
    folder = Path(given or platformdirs.user_cache_path("emotts_jax") / "programs")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _surroundings() -> object:
    settings = {name: value for name, value in jax.config.values.items() if "cache" not in name}
    devices = [device.device_kind for device in jax.local_devices()]
    processor = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return _versions(), sorted(settings.items()), os.environ.get("XLA_FLAGS"), devices, processor


@functools.cache
def _versions() -> list[str]:
    return [importlib.metadata.version(name) for name in ("flax", "jax", "jaxlib", "numpy")]
