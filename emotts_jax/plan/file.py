"""The plan as a JSON file that people can edit by hand."""

import json
import os
from typing import Any

from emotts_jax.errors import InputError, unknown_name
from emotts_jax.files.atomic import write_text
from emotts_jax.files.text import read_text
from emotts_jax.plan import ranges
from emotts_jax.plan.checks import Part, part_check, sentence_check
from emotts_jax.plan.fields import check_keys, each, get
from emotts_jax.plan.parse import parse_sentence
from emotts_jax.plan.plan import Delivery, Phone, Plan, Sentence, Syllable, Word
from emotts_jax.plan.ranges import ReferenceHz
from emotts_jax.text.languages import LANGUAGES, reader
from emotts_jax.text.phones import language_of

FORMAT = "emotts-plan"
VERSION = 1
MOST_BYTES = 128 * 2**20
_KEYS = frozenset({"format", "version", "text", "sentences"})
_CHILDREN = ("sentences", "words", "syllables", "phones")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def save(path: str | os.PathLike[str], plan: Plan) -> None:
    write_text(path, dumps(plan))


def load(path: str | os.PathLike[str], *, reference_hz: ReferenceHz | None = None) -> Plan:
    text = read_text(path, MOST_BYTES)
    try:
        return loads(text, reference_hz=reference_hz)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def dumps(plan: Plan) -> str:
    """JSON with one line for each sentence, word, syllable and phone."""
    return _lay_out(to_dict(plan), "") + "\n"


def loads(text: str, *, reference_hz: ReferenceHz | None = None) -> Plan:
    if len(text) > MOST_BYTES:
        raise InputError(f"The plan has {len(text):,} characters, and the limit is {MOST_BYTES:,}.")
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"The plan is not JSON, at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except RecursionError:
        raise InputError("The plan's brackets are nested too deeply.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("The plan holds a number with too many digits.") from None
    return from_dict(data, reference_hz=reference_hz)


def to_dict(plan: Plan) -> dict[str, Any]:
    sentences = [sentence_to_dict(sentence, checks=True) for sentence in plan.sentences]
    return {"format": FORMAT, "version": VERSION, "text": plan.text, "sentences": sentences}


def from_dict(data: Any, *, reference_hz: ReferenceHz | None = None) -> Plan:
    """The plan in untrusted `data`. A value that differs from the one written counts as set.

    `reference_hz` gives a voice's neutral pitch, and is needed only for `pitch_hz`.
    """
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'This is not a plan: it lacks "format": "{FORMAT}".')
    if (version := get(data, "version", int)) != VERSION:
        advice = " Upgrade emotts-jax." if version > VERSION else ""
        raise InputError(f"The plan has format version {version}, and this release reads {VERSION}.{advice}")
    check_keys(data, _KEYS)
    text = get(data, "text", str)
    phones = 0

    def read_sentence(item: Any) -> Sentence:
        nonlocal phones
        sentence = parse_sentence(item, reference_hz, hand_edited=True)
        phones += ranges.check_size(sentence)
        if phones > ranges.MOST_PLAN_PHONES:
            raise InputError(f"The plan passes the limit of {ranges.MOST_PLAN_PHONES:,} phones here.")
        _check_words(sentence, len(text))
        return sentence

    plan = Plan(text, each(data, "sentences", read_sentence))
    ranges.check_length(plan)
    return plan


def sentence_to_dict(sentence: Sentence, *, checks: bool = False) -> dict[str, Any]:
    """A sentence as JSON values. `checks` are for files that people may edit."""
    delivery = _delivery(sentence.delivery)
    data = {
        "text": sentence.text,
        "lead_ms": float(sentence.lead_ms),
        "ends_paragraph": sentence.ends_paragraph,
        "stale": sentence.stale,
    }
    if checks:
        controls = f"{delivery['pitch_semitones']} {delivery['energy_db']} {delivery['rate']}"
        data["check"] = f"{sentence_check(sentence)} {controls}"
    return data | {"delivery": delivery, "words": [_word(word, checks) for word in sentence.words]}


def sentence_from_dict(data: Any) -> Sentence:
    """A sentence that a program stored: its marks are believed, and it may be of any length."""
    return parse_sentence(data, None, hand_edited=False)


def _check_words(sentence: Sentence, characters: int) -> None:
    for word in sentence.words:
        if word.span[1] > characters:
            raise InputError(f"The span of {word.text[:40]!r} ends after the plan's text does.")
        for syllable in word.syllables:
            for phone in syllable.phones:
                if phone.symbol not in reader(word.language).NEAR and not language_of(phone.symbol):
                    kind = f"{LANGUAGES[word.language].name} phone in {word.text[:40]!r}:"
                    raise unknown_name(kind, phone.symbol, reader(word.language).NEAR)


def _delivery(delivery: Delivery) -> dict[str, Any]:
    return {
        "voice": delivery.voice,
        "emotion": {name: float(weight) for name, weight in delivery.emotion.items()},
        "emotion_voices": dict(delivery.emotion_voices),
        "intensity": float(delivery.intensity),
        "temperature": float(delivery.temperature),
        "seed": int(delivery.seed),
        "pitch_semitones": float(delivery.pitch_semitones),
        "energy_db": float(delivery.energy_db),
        "rate": float(delivery.rate),
    }


def _word(word: Word, checks: bool) -> dict[str, Any]:
    data = {
        "text": word.text,
        "accent": word.accent,
        "boundary": word.boundary,
        "break_index": int(word.break_index),
        "pause_ms": float(word.pause_ms),
        "punctuation": word.punctuation,
        "language": word.language,
        "span": [int(word.span[0]), int(word.span[1])],
    }
    _add_marks(data, word, checks)
    data["syllables"] = [_syllable(syllable, checks) for syllable in word.syllables]
    return data


def _syllable(syllable: Syllable, checks: bool) -> dict[str, Any]:
    data = {
        "text": syllable.text,
        "tone": int(syllable.tone),
        "pitch_semitones": [float(point) for point in syllable.pitch_semitones],
        "energy_db": float(syllable.energy_db),
    }
    _add_marks(data, syllable, checks)
    data["phones"] = [_phone(phone, checks) for phone in syllable.phones]
    return data


def _phone(phone: Phone, checks: bool) -> dict[str, Any]:
    data = {"symbol": phone.symbol, "duration_ms": float(phone.duration_ms)}
    if phone.pitch_semitones:
        data["pitch_semitones"] = float(phone.pitch_semitones)
    if phone.energy_db:
        data["energy_db"] = float(phone.energy_db)
    _add_marks(data, phone, checks)
    return data


def _add_marks(data: dict[str, Any], part: Part, checks: bool) -> None:
    if part.fixed:
        data["set"] = sorted(part.fixed)
    if checks:
        data["check"] = part_check(part)


def _lay_out(data: dict[str, Any], indent: str) -> str:
    key = next(reversed(data))
    if key not in _CHILDREN:
        return indent + _encode(data)
    own = {name: value for name, value in data.items() if name not in (key, "delivery")}
    head = _encode(own)[:-1]
    if "delivery" in data:
        head += f',\n{indent} "delivery": {_encode(data["delivery"])}'
    children = ",\n".join(_lay_out(child, indent + "  ") for child in data[key])
    return f'{indent}{head}, "{key}": [\n{children}\n{indent}]}}'


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"The key {key[:40]!r} stands twice in one object.")
            seen.add(key)
    return data
