"""What a caller asks for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

Path = str | os.PathLike[str]
# Of a text that is planned whole: about nine hours of English.
MOST_CHARACTERS = 500_000


@dataclass(frozen=True)
class Request:
    """A text and how to say it. The fields are also `speak`'s options and `decode`'s columns.

    `emotion` is a name, a mix such as `happy:0.7,sad:0.3`, or a mapping. `pitch` is in semitones, `energy`
    in dB, and a `rate` of 2 is twice as fast. `seconds` fits the speech to a slot. A `seed` picks a take, at
    `temperature` 0.6 unless that is given; with neither, the prosody is the likeliest. A text that opens
    with `<speak` is SSML. The `_from` fields name recordings.
    """

    text: str
    voice: str | None = None
    emotion: str | Mapping[str, float] | None = None
    intensity: float = 1.0
    emotion_voice: str | None = None
    pitch: float = 0.0
    energy: float = 0.0
    rate: float = 1.0
    seconds: float | None = None
    seed: int | None = None
    temperature: float | None = None
    language: str | None = None
    voice_from: Path | None = None
    emotion_from: Path | None = None
    prosody_from: Path | None = None
