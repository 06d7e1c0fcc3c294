"""The emotion-voice library: who recorded each emotion, and how strongly."""

import statistics

import numpy as np
from jaxtyping import Float

from emotts_jax.audio.bands import cosine_basis
from emotts_jax.data.inventory import Inventory, Voice
from emotts_jax.errors import InputError
from emotts_jax.plan.plan import NEUTRAL

AVERAGE = "average"
# The text chooses among this many of the clearest voices: a weak one would lose the emotion.
_CHOICES = 5
# One voice has few clips of an emotion, so only this share of its difference from the average is trusted.
OWN_SHARE = 0.5
_MOST_EXTRA_TOKEN = 0.65
_TELLING_SEMITONES = 7.0
_FOREIGN_TOKEN = 0.4


class Library:
    """`voices[emotion]` has names and strengths, the strongest first.

    `colours[emotion]` is how it changes their mean envelope.
    """

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.voices = {
            emotion: sorted(
                ((v.name, v.emotions[emotion].strength) for v in inventory.voices if emotion in v.emotions),
                key=lambda pair: -pair[1],
            )
            for emotion in inventory.emotions
            if emotion != NEUTRAL
        }
        self._clearest = {emotion: self._lenders(emotion)[:_CHOICES][::-1] for emotion in self.voices}
        self._languages = {
            emotion: {language for voice in self._lenders(emotion) for language in voice.languages}
            for emotion in self.voices
        }
        self.colours = {emotion: self._colour(emotion) for emotion in self.voices}

    def choices(self, emotion: str) -> list[str]:
        """The voices that the text chooses among, from the mildest."""
        return [voice.name for voice in self._clearest[emotion]]

    def choose(self, emotion: str, text_intensity: float) -> str:
        choices = self.choices(emotion)
        return choices[min(int(text_intensity * len(choices)), len(choices) - 1)]

    def pitch_range(self, emotion: str, name: str) -> float:
        """How much wider than neutral the pitch moves."""
        usual = statistics.geometric_mean(v.emotions[emotion].pitch_range for v in self._clearest[emotion])
        index = self.index(emotion, name)
        own = usual if index < 0 else self._inventory.voices[index].emotions[emotion].pitch_range
        return usual * (own / usual) ** OWN_SHARE

    def token_gain(self, emotion: str, language: str) -> float:
        """An emotion that hardly moves the pitch is heard in voice quality, so its token counts more.

        It counts less in a language that it was never recorded in, where it garbles the phones.
        """
        if self.is_foreign(emotion, language):
            return _FOREIGN_TOKEN
        shift = statistics.fmean(voice.emotions[emotion].shift_semitones for voice in self._clearest[emotion])
        return 1 + _MOST_EXTRA_TOKEN * max(1 - abs(shift) / _TELLING_SEMITONES, 0)

    def is_foreign(self, emotion: str, language: str) -> bool:
        return language not in self._languages[emotion]

    def index(self, emotion: str, name: str) -> int:
        """The model's index of an emotion voice, or -1 for the average."""
        if name.strip().casefold() == AVERAGE:
            return -1
        index = self._inventory.voice_index(name)
        if emotion not in self._inventory.voices[index].emotions:
            clearest = ", ".join(reversed(self.choices(emotion)))
            raise InputError(f"{name!r} recorded no {emotion} speech. Try {clearest} or {AVERAGE}.")
        return index

    def _lenders(self, emotion: str) -> list[Voice]:
        """A voice that was added later is left out where it can be, so that adding it changes no other."""
        voices = [
            self._inventory.voices[self._inventory.voice_index(name)] for name, _ in self.voices[emotion]
        ]
        return [voice for voice in voices if not voice.added] or voices

    def _colour(self, emotion: str) -> Float[np.ndarray, " envelope_bands"]:
        basis = cosine_basis(self._inventory.audio.envelope_bands)
        colours = [colour for voice in self._lenders(emotion) if (colour := voice.emotions[emotion].colour)]
        cepstra = np.mean(colours, axis=0) if colours else np.zeros(0)
        return basis[:, 1 : 1 + len(cepstra)] @ cepstra
