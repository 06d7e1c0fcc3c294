"""What the pretrained listeners have in common, and the cache of what they heard in recordings."""

import hashlib
import importlib.util
import io
import os
from collections.abc import Sequence
from typing import Protocol, TypeAlias

import numpy as np
import platformdirs
from etils import epath
from jaxtyping import Float
from tqdm import tqdm

from emotts_jax.audio.read import read_audio
from emotts_jax.errors import InputError
from emotts_jax.files.atomic import write_bytes

SAMPLE_RATE = 16000
CACHE_VARIABLE = "EMOTTS_CACHE"
INSTALL_HINT = "install the `eval` extra (pip install '.[eval]' in a clone)"
BATCH = 16
_SHORTEST_MS = 100

Audio: TypeAlias = Float[np.ndarray, " samples"]


class Listener(Protocol):
    """Hears 16 kHz clips, and gives an array for each. `key` changes whenever its answers would."""

    @property
    def key(self) -> str: ...

    def __call__(self, clips: Sequence[Audio]) -> np.ndarray: ...


def missing_packages(names: Sequence[str]) -> list[str]:
    return [name for name in names if importlib.util.find_spec(name) is None]


class Cache:
    """One small array for each listener and file, found by the file's bytes, so it is never stale."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        chosen = folder or os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("emotts_jax")
        self.folder = epath.Path(chosen) / "heard"

    def hear(self, listener: Listener, files: Sequence[str]) -> list[np.ndarray]:
        """The listener's answer for each file. It hears only the files that are new to it."""
        folder = self.folder / hashlib.sha256(listener.key.encode()).hexdigest()[:16]
        places = [folder / f"{_digest(file)}.npy" for file in files]
        new = [pair for pair in dict(zip(places, files, strict=True)).items() if not pair[0].exists()]
        with tqdm(
            desc=type(listener).__name__, total=len(new), unit="clip", delay=2.0, mininterval=2.0
        ) as bar:
            for start in range(0, len(new), BATCH):
                batch = new[start : start + BATCH]
                answers = listener([read_audio(file, SAMPLE_RATE) for _, file in batch])
                for (place, _), answer in zip(batch, answers, strict=True):
                    saved = io.BytesIO()
                    np.save(saved, answer, allow_pickle=False)
                    write_bytes(place, saved.getvalue())
                bar.update(len(batch))
        return [np.load(io.BytesIO(place.read_bytes())) for place in places]


def read_clip(file: str) -> Audio:
    """Raises `InputError` for a file that no listener could hear."""
    audio = read_audio(file, SAMPLE_RATE)
    if len(audio) < _SHORTEST_MS * SAMPLE_RATE // 1000:
        raise InputError(f"{file} is shorter than {_SHORTEST_MS} ms.")
    return audio


def _digest(file: str) -> str:
    try:
        return hashlib.sha256(epath.Path(file).read_bytes()).hexdigest()[:32]
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror or 'no such file'}.") from error
