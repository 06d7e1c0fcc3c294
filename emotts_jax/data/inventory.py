"""What a data set holds and a model knows: audio settings, symbols, emotions and voices."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from emotts_jax.audio.settings import AudioSettings
from emotts_jax.errors import unknown_name


@dataclass(frozen=True)
class Recorded:
    """How much of one emotion a voice recorded, and how strongly: 1 is clearly heard.

    `pitch_range` is how far the pitch moves within a sentence, as a multiple of the voice's neutral speech,
    and `shift_semitones` how far above that speech it lies. `colour` is how the mean envelope differs from
    that speech's, as cepstra from the second on; it is empty where there is no difference to measure.
    """

    clips: int
    seconds: float
    strength: float
    pitch_range: float = 1.0
    shift_semitones: float = 0.0
    colour: tuple[float, ...] = ()


@dataclass(frozen=True)
class Voice:
    """A speaker's neutral speech in a few figures, from which pitch, energy and timbre are counted.

    `envelope` is the mean of the voiced frames', with `level_db` taken out. `adapt` made the `added` ones.
    """

    name: str
    pitch_hz: float
    level_db: float
    envelope: tuple[float, ...]
    corpus: str = ""
    languages: tuple[str, ...] = ()
    emotions: Mapping[str, Recorded] = field(default_factory=dict)
    added: bool = False

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Voice":
        emotions = {
            name: Recorded(**{**recorded, "colour": tuple(recorded["colour"])})
            for name, recorded in data["emotions"].items()
        }
        tuples = {"envelope": tuple(data["envelope"]), "languages": tuple(data["languages"])}
        return cls(**{**data, **tuples, "emotions": emotions})


@dataclass(frozen=True)
class Inventory:
    """Positions in these lists are the model's indices. `emotions[0]` is neutral; a tone reads `zh:3`."""

    audio: AudioSettings
    symbols: tuple[str, ...]
    tones: tuple[str, ...]
    emotions: tuple[str, ...]
    voices: tuple[Voice, ...]

    @functools.cached_property
    def languages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tone.partition(":")[0] for tone in self.tones))

    @functools.cached_property
    def voice_names(self) -> tuple[str, ...]:
        return tuple(voice.name for voice in self.voices)

    def voice_index(self, name: str) -> int:
        return _index("voice", name, self.voice_names)

    def emotion_index(self, name: str) -> int:
        return _index("emotion", name, self.emotions)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Inventory":
        return cls(
            AudioSettings(**data["audio"]),
            tuple(data["symbols"]),
            tuple(data["tones"]),
            tuple(data["emotions"]),
            tuple(Voice.from_dict(voice) for voice in data["voices"]),
        )


def _index(kind: str, name: str, names: tuple[str, ...]) -> int:
    folded = name.strip().casefold()
    if folded not in names:
        raise unknown_name(kind, name, names)
    return names.index(folded)
