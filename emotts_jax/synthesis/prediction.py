"""Writing the predictors' output into a plan."""

import math
import zlib
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from emotts_jax.data import script
from emotts_jax.data.script import Arrays
from emotts_jax.model.prosody_units import SPREAD, share_logits, unstandardise
from emotts_jax.plan import ranges
from emotts_jax.plan.plan import CONTOUR_POINTS, Sentence, Word

# The shortest and longest pause after each break, so that a higher break always pauses longer.
_PAUSES_MS = ((0, 0), (0, 0), (0, 100), (140, 280), (320, 320))
_ASKED_MINOR_PAUSE_MS = 60
_PARAGRAPH_PAUSE_MS = 700
# Half of all words carry an accent, so the learned one is faint. One that is asked for should be heard.
_ASKED_ACCENT_SEMITONES, _ASKED_ACCENT_DB = 1.5, 1.0
# Corpora hold few questions, so a final rise is made to end at least this far over the sentence's median.
_QUESTION_SEMITONES = 5.0
# Where the pitch spells tones, the end is lifted instead.
_TONAL_QUESTION_SEMITONES = 3.0
# A prediction is the mean of many readings, and moves less than any one of them.
_LIVELINESS = 1.15
_MOST_STRETCH = 2.5
# An actor's pitch may rise by more than this, but a voice that follows stops sounding like itself.
_MOST_SHIFT_SEMITONES = 4.0
# The clearest actors are far louder than most, and a shout at their level would meet the limiter.
_LOUDNESS_SHARE = 0.7
# Sampled deviations are smoothed over about this many contour points, as real ones are.
_PITCH_MEMORY_POINTS = 5


class Melody(NamedTuple):
    """`pitch_range` is a multiple of the neutral one. Another language's emotion would bend a tone out of
    shape, so with `keeps_shape` the contour is only moved and stretched."""

    pitch_range: float
    keeps_shape: bool


def write_prediction(
    sentence: Sentence, text: Arrays, outputs: Arrays, melody: Melody, frame_ms: float
) -> None:
    """Fills in every value that is not fixed, with the delivery's controls applied."""
    delivery, spoken = sentence.delivery, script.spoken_syllables(text)
    standard = outputs["syllable_mean"].astype(np.float64)
    contours, neutral = (
        each[spoken, script.CONTOUR] for each in (standard, outputs["syllable_neutral_mean"])
    )
    standard[spoken, script.CONTOUR] = _shaped_pitch(contours, neutral, melody, delivery.intensity)
    louder = (standard - outputs["syllable_neutral_mean"])[spoken, script.ENERGY].mean()
    standard[spoken, script.ENERGY] -= (1 - _LOUDNESS_SHARE) * louder
    if delivery.temperature:
        standard += delivery.temperature * np.exp(outputs["syllable_log_scale"]) * _noise(sentence, spoken)
    values = unstandardise(standard, spoken)
    _raise_asked_accents(sentence, values)
    _raise_questions(sentence, values, spoken)

    owner = text["phone_syllable"]
    odds = np.exp(share_logits(outputs["phone_share"], standard[owner, script.DURATION]))
    lengths = np.expm1(np.clip(values[:, script.DURATION], 0, math.log1p(2000 / frame_ms)))
    frames = lengths[owner] * odds / np.bincount(owner, odds)[owner]
    whole = np.maximum(np.diff(np.round(np.cumsum(frames / delivery.rate)), prepend=0), 1)
    contours = values[:, script.CONTOUR] + delivery.pitch_semitones
    energies = values[:, script.ENERGY] + delivery.energy_db

    phones_ms = iter((whole * frame_ms).tolist()[1:])
    syllables = zip(contours.round(2).tolist()[1:], energies.round(2).tolist()[1:], strict=True)
    pauses_ms = iter((lengths[~spoken] * frame_ms).tolist()[1:])
    for word in sentence.words:
        for syllable in word.syllables:
            contour, energy_db = next(syllables)
            if "pitch_semitones" not in syllable.fixed:
                syllable.pitch_semitones = contour
            if "energy_db" not in syllable.fixed:
                syllable.energy_db = energy_db
            for phone, duration_ms in zip(syllable.phones, phones_ms, strict=False):
                if "duration_ms" not in phone.fixed:
                    phone.duration_ms = duration_ms
        next(syllables), next(phones_ms)
        pause_ms = _pause_ms(word, next(pauses_ms), sentence.ends_paragraph and word is sentence.words[-1])
        if "pause_ms" not in word.fixed:
            word.pause_ms = round(pause_ms / delivery.rate / frame_ms) * frame_ms
    ranges.check_size(sentence)
    sentence.stale = False


def _shaped_pitch(contours: np.ndarray, neutral: np.ndarray, melody: Melody, intensity: float) -> np.ndarray:
    """The predicted contours, in standard units, with the emotion's range and with a bounded shift."""
    most = _MOST_SHIFT_SEMITONES * max(intensity, 1.0) / SPREAD[0, script.CONTOUR.start]
    shift = contours.mean() - neutral.mean()
    eased = shift / (1 + (shift / most) ** 4) ** 0.25
    shape = neutral if melody.keeps_shape else contours
    stretch = _LIVELINESS * melody.pitch_range * (neutral.std() + 1e-3) / (shape.std() + 1e-3)
    return neutral.mean() + eased + (shape - shape.mean()) * min(stretch, _MOST_STRETCH)


def _pause_ms(word: Word, predicted_ms: float, ends_paragraph: bool) -> float:
    if ends_paragraph:
        return _PARAGRAPH_PAUSE_MS
    least_ms, most_ms = _PAUSES_MS[word.break_index]
    if word.break_index == 2 and "break_index" in word.fixed:
        least_ms = _ASKED_MINOR_PAUSE_MS
    return min(max(predicted_ms, least_ms), most_ms)


def _raise_asked_accents(sentence: Sentence, values: np.ndarray) -> None:
    first = 1
    for word in sentence.words:
        if "accent" in word.fixed and word.accent not in ("none", "low"):
            stressed = script.main_stress(word)
            own = values[first : first + len(word.syllables)]
            raised = own if stressed is None else own[stressed : stressed + 1]
            raised[:, script.CONTOUR] += _ASKED_ACCENT_SEMITONES
            raised[:, script.ENERGY] += _ASKED_ACCENT_DB
        first += len(word.syllables) + 1


def _raise_questions(sentence: Sentence, values: np.ndarray, spoken: np.ndarray) -> None:
    last = -1
    for word in sentence.words:
        last += len(word.syllables) + 1
        if word.boundary != "rising" or word.break_index < 4:
            continue
        contours = values[:, script.CONTOUR]
        if word.language == "en":
            lift = max(np.median(contours[spoken]) + _QUESTION_SEMITONES - contours[last, -1], 0.0)
        else:
            lift = _TONAL_QUESTION_SEMITONES
        count = min(len(word.syllables), 2)
        ramp = np.linspace(0.15, 1, count * CONTOUR_POINTS).reshape(count, CONTOUR_POINTS)
        contours[last + 1 - count : last + 1] += lift * ramp


def _noise(sentence: Sentence, spoken: np.ndarray) -> Float[np.ndarray, "syllables prosody"]:
    """Unit noise that depends on the seed and the text alone, so not on the batch."""
    words = " ".join(word.text for word in sentence.words)
    rng = np.random.default_rng([sentence.delivery.seed % 2**64, zlib.crc32(words.encode(errors="replace"))])
    noise = rng.standard_normal((len(spoken), script.PROSODY_FEATURES)) * spoken[:, None]
    kernel = np.hanning(2 * _PITCH_MEMORY_POINTS + 1)
    white = rng.standard_normal(spoken.sum() * CONTOUR_POINTS + len(kernel) - 1)
    smooth = np.convolve(white, kernel / np.linalg.norm(kernel), "valid")
    noise[spoken, script.CONTOUR] = smooth.reshape(-1, CONTOUR_POINTS)
    return noise
