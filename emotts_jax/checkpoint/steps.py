"""The numbered checkpoints of a work directory."""

import contextlib
import re
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.errors import InputWarning

FOLDER = "checkpoints"
_NAME = re.compile(r"([0-9]+)(\.orbax-checkpoint-tmp)?")
Read = TypeVar("Read")


class Steps:
    """Only the job that holds the directory's lock may call `save`, `rewind` or `prune`."""

    def __init__(self, workdir: epath.Path) -> None:
        self._folder = workdir / FOLDER

    def path(self, step: int) -> epath.Path:
        return self._folder / str(step)

    def newest(self, read: Callable[[epath.Path], Read]) -> Read | None:
        """`read` of the newest whole step, with a warning for each that is passed over.

        None if no save ever finished; an error if some did and none can be read.
        """
        damaged = {}
        for _, path in self._newest_first():
            if not store.is_finished(path):
                warnings.warn(f"The checkpoint {path} is half-written, and is not used.", InputWarning, 2)
                continue
            try:
                found = read(path)
            except store.DamagedError as error:
                damaged[path] = error
                continue
            for later, damage in damaged.items():
                # An outage of the storage that has just ended looked like damage.
                with contextlib.suppress(store.DamagedError):
                    return read(later)
                warnings.warn(f"{damage} Falling back to step {path.name}.", InputWarning, 2)
            return found
        if damaged:
            raise store.DamagedError(f"{next(iter(damaged.values()))} No earlier one can be read.")
        return None

    def save(self, bundle: Bundle, training: Any) -> None:
        store.write_step(self._folder, bundle, training)

    def rewind(self, step: int) -> None:
        """Clears the way for a run that goes on from `step`. A damaged step is kept, under another name."""
        for number, path in self._newest_first():
            if not store.is_finished(path):
                path.rmtree()
            elif number > step:
                aside = self._folder / f"{number}.damaged"
                aside.rmtree(missing_ok=True)
                path.rename(aside)

    def prune(self, keep: int, best: int | None) -> None:
        """Removes all but the newest `keep` steps and the `best` one."""
        for number, path in self._newest_first()[keep:]:
            if number != best:
                path.rmtree()

    def _newest_first(self) -> list[tuple[int, epath.Path]]:
        paths = self._folder.iterdir() if self._folder.exists() else ()
        numbered = [(int(match[1]), path) for path in paths if (match := _NAME.fullmatch(path.name))]
        return sorted(numbered, reverse=True)
