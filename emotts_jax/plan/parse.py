"""From a sentence's JSON to its parts, with every value checked and edits by hand noticed."""

import dataclasses
import math
from typing import Any

from emotts_jax.errors import InputError
from emotts_jax.plan import ranges
from emotts_jax.plan.checks import SETTABLE, Part, changed_values, sentence_check
from emotts_jax.plan.edit import apply_controls, check_controls, contour, hz_to_semitones
from emotts_jax.plan.emotion_mix import parse_emotion
from emotts_jax.plan.fields import check_keys, each, get, names, within
from emotts_jax.plan.plan import LEAD_MS, Delivery, Phone, Sentence, Syllable, Word
from emotts_jax.plan.ranges import ReferenceHz
from emotts_jax.text.emotion_words import canonical_emotion
from emotts_jax.text.languages import LANGUAGES, language_code

_PUNCTUATION = ("", *",;:-.!?")
_TONES = range(6)


def _keys(record: type, *extra: str) -> frozenset[str]:
    return frozenset(field.name for field in dataclasses.fields(record)).union(extra) - {"fixed"}


_DELIVERY_KEYS = _keys(Delivery)
_SENTENCE_KEYS = _keys(Sentence, "check")
_WORD_KEYS = _keys(Word, "set", "check")
_SYLLABLE_KEYS = _keys(Syllable, "set", "check", "pitch_hz")
_PHONE_KEYS = _keys(Phone, "set", "check")


def parse_sentence(data: Any, reference_hz: ReferenceHz | None, hand_edited: bool) -> Sentence:
    """With `hand_edited`, a value that its part's check does not vouch for counts as set."""
    check_keys(data, _SENTENCE_KEYS)
    try:
        delivery = _delivery(data.get("delivery", {}))
    except InputError as error:
        raise within("delivery", error) from None
    parser = _Parser(delivery.voice, reference_hz, hand_edited)
    sentence = Sentence(
        get(data, "text", str, ""),
        each(data, "words", parser.word),
        delivery,
        ranges.DURATION_MS.check(data.get("lead_ms", LEAD_MS), "lead_ms"),
        get(data, "ends_paragraph", bool, False),
        get(data, "stale", bool, False) or parser.stale,
    )
    if hand_edited and "check" in data:
        _follow_delivery(sentence, get(data, "check", str))
    return sentence


def _follow_delivery(sentence: Sentence, written: str) -> None:
    """Acts on a changed delivery. `written` is the sentence's check, then the controls in its values."""
    try:
        check, *controls = written.split()
        pitch, energy, rate = map(float, controls)
        check_controls(pitch=pitch, energy=energy, rate=rate)
    except ValueError:
        raise InputError("check is damaged: restore it, or delete it.") from None
    wanted = sentence.delivery
    if check != sentence_check(sentence):
        sentence.stale = True
        wanted.emotion_voices = {k: v for k, v in wanted.emotion_voices.items() if k in wanted.emotion}
    if (pitch, energy, rate) != (wanted.pitch_semitones, wanted.energy_db, wanted.rate):
        sentence.delivery = dataclasses.replace(wanted, pitch_semitones=pitch, energy_db=energy, rate=rate)
        apply_controls(
            sentence,
            pitch=wanted.pitch_semitones - pitch,
            energy=wanted.energy_db - energy,
            rate=wanted.rate / rate,
        )
        sentence.delivery = wanted


def _delivery(data: Any) -> Delivery:
    check_keys(data, _DELIVERY_KEYS)
    voices = get(data, "emotion_voices", dict, {})
    return Delivery(
        get(data, "voice", str, ""),
        _emotion(data.get("emotion")),
        {canonical_emotion(name): get(voices, name, str) for name in voices},
        ranges.INTENSITY.check(data.get("intensity", 1.0), "intensity"),
        ranges.TEMPERATURE.check(data.get("temperature", 0.0), "temperature"),
        get(data, "seed", int, 0),
        ranges.PITCH_CONTROL.check(data.get("pitch_semitones", 0.0), "pitch_semitones"),
        ranges.ENERGY_CONTROL.check(data.get("energy_db", 0.0), "energy_db"),
        ranges.RATE_CONTROL.check(data.get("rate", 1.0), "rate"),
    )


def _emotion(value: Any) -> dict[str, float]:
    mix = parse_emotion(value)
    if isinstance(value, dict) and mix.keys() == value.keys() and math.fsum(value.values()) <= 1 + 1e-6:
        # What these weights leave of 1 is neutral's share, which scaling them up would lose.
        return {name: float(weight) for name, weight in value.items()}
    return mix


@dataclasses.dataclass(slots=True)
class _Parser:
    voice: str
    reference_hz: ReferenceHz | None
    hand_edited: bool
    stale: bool = False

    def word(self, data: Any) -> Word:
        check_keys(data, _WORD_KEYS)
        span = get(data, "span", list, [0, 0])
        if len(span) != 2 or not (type(span[0]) is type(span[1]) is int and 0 <= span[0] <= span[1]):
            raise InputError("span must be a start and an end in the text, such as [0, 5].")
        if (punctuation := get(data, "punctuation", str, "")) not in _PUNCTUATION:
            raise InputError(f"punctuation must be empty or one of{' '.join(_PUNCTUATION)}")
        language = get(data, "language", str)
        word = Word(
            get(data, "text", str),
            language if language in LANGUAGES else language_code(language[:40]),
            (span[0], span[1]),
            each(data, "syllables", self.syllable),
            punctuation,
            ranges.check_label("accent", data.get("accent", "none")),
            ranges.check_label("boundary", data.get("boundary", "none")),
            ranges.check_label("break_index", data.get("break_index", 1)),
            ranges.DURATION_MS.check(data.get("pause_ms", 0.0), "pause_ms"),
        )
        self._mark(word, data, SETTABLE[Word])
        return word

    def syllable(self, data: Any) -> Syllable:
        check_keys(data, _SYLLABLE_KEYS)
        if (tone := get(data, "tone", int, 0)) not in _TONES:
            raise InputError("tone must be a whole number from 0 to 5.")
        if "pitch_hz" in data:
            data = data | {"pitch_semitones": self._from_hz(data)}
        syllable = Syllable(
            get(data, "text", str, ""),
            tone,
            each(data, "phones", self.phone),
            contour(data.get("pitch_semitones", 0.0), ranges.PITCH_SEMITONES, "pitch_semitones"),
            ranges.ENERGY_DB.check(data.get("energy_db", 0.0), "energy_db"),
        )
        self._mark(syllable, data, SETTABLE[Syllable])
        if "pitch_hz" in data:
            syllable.fixed.add("pitch_semitones")
        return syllable

    def phone(self, data: Any) -> Phone:
        check_keys(data, _PHONE_KEYS)
        phone = Phone(
            get(data, "symbol", str),
            ranges.DURATION_MS.check(data.get("duration_ms", 0.0), "duration_ms"),
        )
        if "pitch_semitones" in data:
            phone.pitch_semitones = ranges.PITCH_SEMITONES.check(data["pitch_semitones"], "pitch_semitones")
        if "energy_db" in data:
            phone.energy_db = ranges.ENERGY_DB.check(data["energy_db"], "energy_db")
        self._mark(phone, data, ("duration_ms",))
        return phone

    def _from_hz(self, data: dict[str, Any]) -> list[float]:
        """The contour for `pitch_hz`. One number is the mean, and keeps the shape of `pitch_semitones`."""
        if self.reference_hz is None:
            raise InputError("pitch_hz needs a model, which knows the voice's neutral pitch.")
        points = hz_to_semitones(data["pitch_hz"], self.reference_hz(self.voice))
        if isinstance(data["pitch_hz"], list):
            return points
        shape = contour(data.get("pitch_semitones", 0.0), ranges.PITCH_SEMITONES, "pitch_semitones")
        return [round(points[0] + point - sum(shape) / len(shape), 3) for point in shape]

    def _mark(self, part: Part, data: dict[str, Any], predicted: tuple[str, ...]) -> None:
        """Marks what is set. A `predicted` value that was left out is to be predicted again."""
        part.fixed = names(data, "set", SETTABLE[type(part)])
        if not self.hand_edited:
            return
        if missing := set(predicted).difference(data):
            part.fixed -= missing
            self.stale = True
        changed = changed_values(part, get(data, "check", str, "")).intersection(data)
        part.fixed |= changed
        if not changed.isdisjoint(ranges.LABELS):
            self.stale = True
