"""The analysis of a corpus, kept on disk a shard at a time so that an interrupted run goes on from there."""

import functools
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from etils import epath

from emotts_jax.audio.analysis import Analysis, analyse
from emotts_jax.audio.read import read_audio
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.corpus.clip import Clip
from emotts_jax.errors import InputError
from emotts_jax.files.atomic import write_bytes

CLIPS_PER_SHARD = 64
# Marks a shard with a file that was there and would not open, as when a network or a permission fails.
_TRY_AGAIN = "try_again"


@dataclass(frozen=True)
class AnalysedShard:
    """A few clips and the folder that caches their analysis."""

    clips: tuple[Clip, ...]
    settings: AudioSettings
    folder: str

    @functools.cached_property
    def path(self) -> epath.Path:
        """Named for what it was made from, so that a changed recording is analysed again."""
        sources = [(clip.audio, stamp(clip.audio)) for clip in self.clips]
        digest = hashlib.sha256(repr((self.settings, sources)).encode()).hexdigest()
        return epath.Path(self.folder) / f"{digest[:24]}.npz"

    def ensure(self) -> None:
        if self.path.exists():
            with self.path.open("rb") as file, np.load(file) as cached:
                if _TRY_AGAIN not in cached:
                    return
        arrays: dict = {}
        for row, clip in enumerate(self.clips):
            try:
                analysis = analyse(read_audio(clip.audio, self.settings.sample_rate), self.settings)
                arrays[str(row)] = np.column_stack(analysis).astype(np.float16)
            except InputError as error:
                arrays[str(row)] = np.array(str(error))
                if isinstance(error.__cause__, OSError) and stamp(clip.audio):
                    arrays[_TRY_AGAIN] = np.array(True)
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        write_bytes(self.path, buffer.getvalue())

    def load(self, rows: Sequence[int] | None = None) -> list[Analysis | str]:
        """Each clip's analysis, or the reason that it has none."""
        with self.path.open("rb") as file, np.load(file) as arrays:
            wanted = range(len(self.clips)) if rows is None else rows
            return [self._unpack(arrays[str(row)]) for row in wanted]

    def _unpack(self, stored: np.ndarray) -> Analysis | str:
        if not stored.ndim:
            return str(stored)
        edges = np.cumsum([self.settings.envelope_bands, self.settings.aperiodicity_bands, 3])
        envelope, aperiodicity, tracks, mel = np.split(stored.astype(np.float32), edges, axis=1)
        return Analysis(envelope, aperiodicity, tracks[:, 0], tracks[:, 1], tracks[:, 2], mel)


def into_shards(clips: Sequence[Clip], settings: AudioSettings, folder: epath.Path) -> list[AnalysedShard]:
    folder.mkdir(parents=True, exist_ok=True)
    return [
        AnalysedShard(tuple(clips[start : start + CLIPS_PER_SHARD]), settings, str(folder))
        for start in range(0, len(clips), CLIPS_PER_SHARD)
    ]


def stamp(path: str) -> tuple[int, int] | None:
    """A file's size and time, or None if it is absent."""
    try:
        status = epath.Path(path).stat()
    except OSError:
        return None
    return status.length, status.mtime
