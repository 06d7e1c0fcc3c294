"""Who speaks: a sentence's delivery as the arrays that the model is conditioned on."""

import dataclasses
import math

import numpy as np

from emotts_jax.data.inventory import Inventory, Voice
from emotts_jax.data.packing import clip_arrays
from emotts_jax.data.script import Arrays
from emotts_jax.plan.plan import NEUTRAL, Sentence
from emotts_jax.plan.ranges import INTENSITY, TEMPERATURE
from emotts_jax.synthesis.library import Library
from emotts_jax.synthesis.prediction import Melody
from emotts_jax.text.intensity import text_intensity

# Training fits weak and doubtful clips too, so its weight of 1 falls this far short of the clear ones.
_CLEAR_WEIGHT = 1.4
# The decoder gives a voice only part of the colour of an emotion that it never recorded. This much is added.
_COLOUR_SHARE = 0.8


class Cast:
    """The model's voices, and those that were taken from clips."""

    def __init__(self, inventory: Inventory, favourite: str) -> None:
        self._inventory, self._favourite = inventory, favourite
        self.library = Library(inventory)
        self._guests: dict[str, tuple[Voice, np.ndarray]] = {}

    def add_guest(self, voice: Voice, likeness: np.ndarray) -> None:
        """`likeness` weighs the model's own voices."""
        self._guests[voice.name] = voice, likeness

    def voice(self, name: str) -> Voice:
        if name in self._guests:
            return self._guests[name][0]
        return self._inventory.voices[self._inventory.voice_index(name)]

    def default_voice(self, language: str) -> str:
        """The config's, if it speaks the language; or else the one with the most neutral speech in it."""

        def merit(voice: Voice) -> tuple[bool, bool, float]:
            seconds = voice.emotions[NEUTRAL].seconds if NEUTRAL in voice.emotions else 0.0
            return voice.languages[:1] == (language,), voice.name == self._favourite, seconds

        return max(self._inventory.voices, key=merit).name

    def settle(self, sentence: Sentence) -> None:
        """Checks the delivery, and fills in the voice and the emotion voices that it leaves open."""
        delivery = sentence.delivery
        INTENSITY.check(delivery.intensity, "intensity")
        TEMPERATURE.check(delivery.temperature, "temperature")
        emotion_voices = {}
        for emotion in delivery.emotion:
            self._inventory.emotion_index(emotion)
            name = delivery.emotion_voices.get(emotion) or self.library.choose(
                emotion, text_intensity(sentence.text)
            )
            self.library.index(emotion, name)
            emotion_voices[emotion] = name.strip().casefold()
        voice = self.voice(delivery.voice or self.default_voice(sentence.words[0].language))
        sentence.delivery = dataclasses.replace(delivery, voice=voice.name, emotion_voices=emotion_voices)

    def melody(self, sentence: Sentence) -> Melody:
        """For a settled sentence."""
        delivery, language = sentence.delivery, sentence.words[0].language
        pitch_range = math.prod(
            self.library.pitch_range(emotion, delivery.emotion_voices[emotion])
            ** (weight * delivery.intensity)
            for emotion, weight in delivery.emotion.items()
        )
        return Melody(pitch_range, any(self.library.is_foreign(each, language) for each in delivery.emotion))

    def arrays(self, sentence: Sentence, for_decoder: bool = False) -> Arrays:
        """For a settled sentence. The weights sum to 1, so neutral's may be negative."""
        delivery, language = sentence.delivery, sentence.words[0].language
        voice, weights = self.voice(delivery.voice), np.zeros(len(self._inventory.emotions))
        envelope = np.array(voice.envelope)
        emotion_voices = np.full(len(weights), -1)
        for emotion, weight in delivery.emotion.items():
            at = self._inventory.emotion_index(emotion)
            gain = self.library.token_gain(emotion, language) if for_decoder else 1.0
            weights[at] = weight * delivery.intensity * _CLEAR_WEIGHT * gain
            emotion_voices[at] = self.library.index(emotion, delivery.emotion_voices[emotion])
            if emotion not in voice.emotions:
                envelope += weight * delivery.intensity * _COLOUR_SHARE * self.library.colours[emotion]
        weights[0] = 1 - weights.sum()
        arrays = clip_arrays(self._inventory, voice, weights, emotion_voices)
        arrays["clip_envelope"][0] = envelope
        if delivery.voice in self._guests:
            arrays["clip_voice"] = self._guests[delivery.voice][1][None]
        return arrays
