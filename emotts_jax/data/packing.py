"""Laying clips end to end in rows of a fixed length, for training and for speaking."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from emotts_jax.data.inventory import Inventory, Voice
from emotts_jax.data.script import Arrays

# Arrays of `[rows, length, ...]`, on the host or on a device.
Batch = dict[str, Any]
# Arrays that point at positions on another axis.
_POINTS_AT = {"phone_syllable": "syllable", "frame_phone": "phone"}
BRISK_PHONES_PER_FRAME = 0.25


class Size(NamedTuple):
    """A length on each axis: of a clip, or of a row."""

    frame: int
    phone: int
    syllable: int
    clip: int = 1

    @classmethod
    def of_row(cls, frames: int, phones_per_frame: float = BRISK_PHONES_PER_FRAME) -> "Size":
        """With room for clips of about a second and a half. Pauses count as phones and as syllables."""
        phones = int(frames * phones_per_frame)
        return cls(frames, phones, phones * 5 // 8, max(frames // 128, 1))

    def holds(self, other: "Size") -> bool:
        return all(map(int.__ge__, self, other))

    def without(self, other: "Size") -> "Size":
        return Size(*map(int.__sub__, self, other))


def clip_arrays(
    inventory: Inventory, voice: Voice, emotion: np.ndarray, emotion_voices: np.ndarray
) -> Arrays:
    """What a clip is spoken with: a voice, and for each emotion a weight and an emotion voice or -1."""
    chosen = np.zeros((1, len(inventory.voices)), np.float32)
    if voice.name in inventory.voice_names:
        chosen[0, inventory.voice_names.index(voice.name)] = 1
    return {
        "clip_voice": chosen,
        "clip_prosody_voice": chosen,
        "clip_pitch_hz": np.array([voice.pitch_hz], np.float32),
        "clip_envelope": np.array([voice.envelope], np.float32),
        "clip_emotion": emotion[None].astype(np.float32),
        "clip_emotion_voices": emotion_voices[None].astype(np.int32),
    }


def pack(rows: Sequence[Sequence[Arrays]], size: Size, like: Mapping[str, np.ndarray]) -> Batch:
    """The clips' arrays, row by row, with `<axis>_clip` added. A row may be empty; `like` is any clip."""
    axes = {name: name.partition("_")[0] for name in like}
    batch = {
        name: np.zeros((len(rows), getattr(size, axes[name]), *array.shape[1:]), array.dtype)
        for name, array in like.items()
    }
    for name in _POINTS_AT.keys() & batch.keys():
        batch[name].fill(-1)
    examples = {axis: name for name, axis in axes.items() if axis != "clip"}
    batch |= {f"{axis}_clip": np.full((len(rows), getattr(size, axis)), -1, np.int32) for axis in examples}
    for row, clips in enumerate(rows):
        starts = dict.fromkeys(Size._fields, 0)
        for number, clip in enumerate(clips):
            starts["clip"] = number
            for name, axis in axes.items():
                array = clip[name] + starts[_POINTS_AT[name]] if name in _POINTS_AT else clip[name]
                batch[name][row, starts[axis] : starts[axis] + len(array)] = array
            for axis, name in examples.items():
                end = starts[axis] + len(clip[name])
                batch[f"{axis}_clip"][row, starts[axis] : end] = number
                starts[axis] = end
    return batch
