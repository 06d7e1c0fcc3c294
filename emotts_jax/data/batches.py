"""Training batches. Each is a pure function of seed and step, so the step is the whole state of the data."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emotts_jax.data import script
from emotts_jax.data.dataset import Dataset, Entry
from emotts_jax.data.inventory import Inventory
from emotts_jax.data.packing import BRISK_PHONES_PER_FRAME, Batch, Size, clip_arrays, pack
from emotts_jax.errors import InputError

# Clips that are drawn to fill a row, for each that it could hold.
_TRIES_PER_CLIP = 3
# These shares of clips stand for an unseen voice's prosody, and for the average emotion voice.
_AVERAGE_VOICE_SHARE = 0.08
_AVERAGE_EMOTION_VOICE_SHARE = 0.2


@dataclass(frozen=True)
class Sampling:
    """The config's `batches` section."""

    frames: int
    buckets: tuple[int, ...]
    device_frames: int
    balance: float
    boost: tuple[tuple[str, float], ...]
    phones_per_frame: float = BRISK_PHONES_PER_FRAME

    def row(self, bucket: int) -> Size:
        return Size.of_row(bucket, self.phones_per_frame)

    def __post_init__(self) -> None:
        if not 0 < self.phones_per_frame <= 1:
            raise InputError(
                f"batches.phones_per_frame must be over 0 and at most 1, not {self.phones_per_frame}."
            )
        for bucket in self.buckets:
            if (
                not isinstance(bucket, int)
                or bucket < 128
                or bucket % 128
                or self.frames % bucket
                or not self.frames
            ):
                raise InputError(
                    f"Each of batches.buckets must be a multiple of 128 that divides batches.frames, "
                    f"{self.frames}; {bucket} is not."
                )


class Batches:
    """A step draws a bucket; each of its rows opens with a clip that needs that bucket, and is filled up.

    `inventory` is the model's, which may know more than the data set does.
    """

    def __init__(
        self, data: Dataset, split: str, inventory: Inventory, sampling: Sampling, seed: int
    ) -> None:
        self._data, self._split, self._inventory = data, split, inventory
        self.sampling, self._seed = sampling, seed
        self.entries = data.entries(split)
        self.sizes = [Size(entry.frames, entry.phones, entry.syllables) for entry in self.entries]
        weights = _weights(self.entries, sampling)
        self._cumulative = np.cumsum(weights) / weights.sum()
        needs = np.array([self._smallest_bucket(position) for position in range(len(self.entries))])
        self.buckets = sorted(set(needs.tolist()))
        self._openers = {
            b: np.cumsum(weights * (needs == b)) / weights[needs == b].sum() for b in self.buckets
        }
        frames = weights * [size.frame for size in self.sizes]
        self._bucket_shares = (
            np.array([frames[needs == bucket].sum() for bucket in self.buckets]) / frames.sum()
        )
        self._symbols = _renumbering(data.inventory.symbols, inventory.symbols)
        self._tones = _renumbering(data.inventory.tones, inventory.tones)

    def bucket(self, step: int) -> int:
        return int(np.random.default_rng([self._seed, step]).choice(self.buckets, p=self._bucket_shares))

    def row_count(self, bucket: int) -> int:
        return self.sampling.frames // bucket

    def clips(self, step: int, row: int) -> list[int]:
        """The positions in the split of one row's clips."""
        return self._fill(self.bucket(step), self._row_generator(step, row))

    def rows(self, step: int, rows: Sequence[int], bucket: int | None = None) -> Batch:
        """Some rows of a step's global batch, and nothing else is read. Rows past its end are empty."""
        bucket = bucket or self.bucket(step)
        filled, seeds = [], []
        for row in rows:
            rng = self._row_generator(step, row)
            positions = self._fill(bucket, rng) if row < self.row_count(bucket) else []
            filled.append([self.example(position, rng) for position in positions])
            seeds.append(rng.integers(2**32))
        like = next((row[0] for row in filled if row), None) or self.example(0)
        return pack(filled, self.sampling.row(bucket), like) | {"row_seed": np.array(seeds, np.uint32)}

    def example(self, position: int, rng: np.random.Generator | None = None) -> script.Arrays:
        entry, inventory = self.entries[position], self._inventory
        arrays = self._data.arrays(self._split, position)
        labels = arrays["phone_labels"] = arrays["phone_labels"].copy()
        labels[:, script.SYMBOL] = self._symbols[labels[:, script.SYMBOL]]
        labels[:, script.TONE] = self._tones[labels[:, script.TONE]]

        label = -1 if entry.emotion is None else inventory.emotion_index(entry.emotion)
        emotion = np.zeros(len(inventory.emotions))
        if label > 0:
            emotion[label] = 1.0 if entry.intensity is None else entry.intensity
        emotion[0] = 1 - emotion.sum()
        draws = (1.0, 1.0) if rng is None else rng.random(2)
        known = entry.voice in inventory.voice_names and draws[0] > _AVERAGE_EMOTION_VOICE_SHARE
        emotion_voices = np.full(len(emotion), inventory.voice_index(entry.voice) if known else -1)
        arrays |= clip_arrays(inventory, self._data.voices[entry.voice], emotion, emotion_voices)
        # An emotion is learned as a change from the speaker's own neutral prosody, never from the average.
        if label == 0 and draws[1] < _AVERAGE_VOICE_SHARE:
            arrays["clip_prosody_voice"] = np.zeros_like(arrays["clip_voice"])
        return arrays | {"clip_label": np.array([label], np.int32)}

    def _row_generator(self, step: int, row: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, step, row + 1])

    def _fill(self, bucket: int, rng: np.random.Generator) -> list[int]:
        room, chosen = self.sampling.row(bucket), []
        opener = np.searchsorted(self._openers[bucket], rng.random(), "right")
        others = np.searchsorted(self._cumulative, rng.random(_TRIES_PER_CLIP * room.clip), "right")
        for position in np.minimum([opener, *others], len(self.sizes) - 1).tolist():
            if room.holds(self.sizes[position]):
                room = room.without(self.sizes[position])
                chosen.append(position)
        return chosen

    def _smallest_bucket(self, position: int) -> int:
        for bucket in sorted(self.sampling.buckets):
            if self.sampling.row(bucket).holds(self.sizes[position]):
                return bucket
        entry = self.entries[position]
        raise InputError(
            f"The clip {entry.id} has {entry.frames} frames and {entry.phones} phones and pauses, and fits "
            f"none of batches.buckets {self.sampling.buckets}. Add a larger one."
        )


def _weights(entries: Sequence[Entry], sampling: Sampling) -> np.ndarray:
    counts = collections.Counter((entry.voice, entry.emotion) for entry in entries)
    boost = dict(sampling.boost)
    return np.array(
        [boost.get(e.voice, 1.0) * counts[e.voice, e.emotion] ** -sampling.balance for e in entries]
    )


def _renumbering(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    return np.array([0, *(known.index(name) + 1 for name in names)], np.int32)
